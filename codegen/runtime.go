package codegen

import (
	"errors"
	"fmt"
	"path"
	"slices"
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

	r.awkSide()

	return r.String(), errors.Join(r.err, Validate("the runtime", r.String()))
})

// earlyPrograms are run before there is a workspace, so each has a function that prints it.
var earlyPrograms = []string{"base/text.awk", "base/environment.awk", "base/suggest.awk"}

// unpacker has one process write all the other files, as a process for each would delay every run.
const unpacker = `
# unpack_programs FOLDER: writes the awk programs there, and the table of kinds.
unpack_programs() {
	text_of_text_awk >"$1/text.awk" || return
	awk -v folder="$1" '
		$1 $2 == "#----" { if (file != "" && close(file)) exit 1; file = folder "/" $3; next }
		{ print >file }
		END { exit close(file) != 0 }' <<'END-OF-PROGRAMS'
%sEND-OF-PROGRAMS
}
`

// awkSide adds the awk programs. In the workspace, a kind's are named after their folder too.
func (r *runtime) awkSide() {
	r.WriteString("\n# ---- The awk programs, and the table of kinds\n")
	var files strings.Builder
	add := func(name, file string) { files.WriteString("# ---- " + name + "\n" + r.read(file)) }
	for _, file := range r.glob("*/*.awk") {
		if slices.Contains(earlyPrograms, file) {
			r.program(path.Base(file), r.read(file))
		} else {
			add(path.Base(file), file)
		}
	}
	for _, file := range r.glob("node/*/*.awk") {
		add(path.Base(path.Dir(file))+"-"+path.Base(file), file)
	}
	add("kinds.txt", kindsTable)
	fmt.Fprintf(r, unpacker, &files)
}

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
