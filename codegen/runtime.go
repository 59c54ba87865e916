package codegen

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
)

//go:embed runtime
var runtimeFiles embed.FS

// lintDirective opens each runtime file, since its variables are set in others.
const lintDirective = "# shellcheck shell=sh disable=SC2034,SC2154"

// shellFiles is the order in which a reviewer meets the runtime: from the whole
// run down to its details.
var shellFiles = strings.Fields(`main arguments hive schedule limits messages job converge decide standing record steps copy activation
	reboot lock health hooks rollback keys survey self report store bundle remote session route approval hops confighops trust
	bounded signals workspace environment text`)

// sharedRuntime is the part of a script that is the same for every hive.
var sharedRuntime = sync.OnceValues(func() (string, error) {
	var r runtime
	for _, name := range shellFiles {
		r.WriteString("\n# ---- " + name + ".sh\n" + r.read("runtime/"+name+".sh"))
	}

	r.WriteString("\n# ---- The programs that run on the nodes\n")
	r.shellProgram("serve.sh", r.read("runtime/serve.sh"))
	r.shellProgram("shared.sh", r.readAll("runtime/node/shared/*.sh"))
	r.shellProgram("requests.sh", r.readAll("runtime/node/*.sh"))
	r.shellProgram("detached.sh", r.read("runtime/detached.sh"))

	r.WriteString("\n# ---- The awk programs\n")
	var unpack []string
	for _, file := range r.glob("runtime/*.awk") {
		name := path.Base(file)
		r.program(name, r.read(file))
		unpack = append(unpack, fmt.Sprintf(`%s >"$1/%s"`, printerOf(name), name))
	}
	r.WriteString("\n# unpack_programs FOLDER: writes the awk programs there.\nunpack_programs() {\n\t")
	r.WriteString(strings.Join(unpack, " &&\n\t\t") + "\n}\n")

	return r.String(), errors.Join(r.err, Validate("the runtime", r.String()))
})

type runtime struct {
	strings.Builder
	err error
}

func (r *runtime) read(file string) string {
	text, err := runtimeFiles.ReadFile(file)
	r.err = errors.Join(r.err, err)
	return strings.TrimPrefix(string(text), lintDirective+"\n")
}

func (r *runtime) readAll(pattern string) (text string) {
	for _, file := range r.glob(pattern) {
		text += r.read(file)
	}
	return text
}

func (r *runtime) glob(pattern string) []string {
	files, err := fs.Glob(runtimeFiles, pattern)
	r.err = errors.Join(r.err, err)
	return files
}

func (r *runtime) shellProgram(name, text string) {
	r.err = errors.Join(r.err, Validate(name, text))
	r.program(name, text)
}

// program adds a function that prints text.
func (r *runtime) program(name, text string) {
	fmt.Fprintf(r, "\n%s() {\n\tcat <<'END-OF-PROGRAM'\n%sEND-OF-PROGRAM\n}\n", printerOf(name), text)
}

func printerOf(name string) string { return "text_of_" + strings.ReplaceAll(name, ".", "_") }
