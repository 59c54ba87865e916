package codegen

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
)

const (
	// ShellCheck sees one file at a time, so the test of the runtime's structure checks what these two would.
	lintDirective = "# shellcheck shell=sh disable=SC2034,SC2154"
	// sourceDirective opens each runtime file, and also allows "local".
	sourceDirective = lintDirective + ",SC3043\n"
)

// floors are the folders of the deployer's side. Each calls only those after it.
var floors = []string{"commands", "phases", "aims", "report", "schedule", "job", "decide", "hive", "transport", "base"}

// sharedRuntime is the part of a script that is the same for every hive.
var sharedRuntime = sync.OnceValues(func() (string, error) {
	var r runtime
	for _, floor := range floors {
		for _, file := range r.glob(floor + "/*.sh") {
			r.WriteString("\n# ---- " + file + "\n" + r.read(file))
		}
	}

	r.WriteString("\n# ---- The programs that run on the nodes\n")
	r.nodeSide()

	r.WriteString("\n# ---- The awk programs, and the table of kinds\n")
	var unpack []string
	pack := func(name, text string) {
		r.program(name, text)
		unpack = append(unpack, fmt.Sprintf(`%s >"$1/%s"`, printerOf(name), name))
	}
	for _, file := range r.glob("*/*.awk") {
		pack(path.Base(file), r.read(file))
	}
	for _, file := range r.glob("node/*/*.awk") {
		pack(path.Base(path.Dir(file))+"-"+path.Base(file), r.read(file))
	}
	pack("kinds.txt", r.read(kindsTable))
	r.WriteString("\n# unpack_programs FOLDER: writes those there.\nunpack_programs() {\n\t")
	r.WriteString(strings.Join(unpack, " &&\n\t\t") + "\n}\n")

	return r.String(), errors.Join(r.err, Validate("the runtime", r.String()))
})

// Prepare assembles the runtime ahead of its use, as while Nix evaluates. Script reports any error.
func Prepare() { _, _ = sharedRuntime() }

type runtime struct {
	strings.Builder
	err error
}

func (r *runtime) read(file string) string {
	all, err := sources()
	if _, exists := all[file]; !exists {
		err = errors.Join(err, fmt.Errorf("the runtime has no %s", file))
	}
	r.err = errors.Join(r.err, err)
	return strings.TrimPrefix(all[file], sourceDirective)
}

func (r *runtime) readAll(pattern string) (text string) {
	for _, file := range r.glob(pattern) {
		text += r.read(file)
	}
	return text
}

func (r *runtime) glob(pattern string) []string {
	files, err := sourcesLike(pattern)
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

func printerOf(name string) string {
	return "text_of_" + strings.NewReplacer(".", "_", "-", "_").Replace(name)
}
