package codegen

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// kindsTable is described in runtime/node/README.md, as are the programs.
const kindsTable = "node/kinds.txt"

// nodePrograms gives the subfolder, in each folder of node, for each program that a node is sent.
var nodePrograms = []struct{ name, folder string }{
	{"session", "session"}, {"requests", "."}, {"copying", "copying"}, {"seldom", "seldom"}, {"shared", "shared"}, {"detached", "detached"},
}

// A kind of target is made of common, of the folder for one of its platforms, and of its own folders.
type kind struct {
	name               string
	platforms, folders []string
}

func kindsIn(table string) (kinds []kind) {
	for line := range strings.Lines(table) {
		cells := strings.Split(line, "|")
		kinds = append(kinds, kind{cells[0], strings.Fields(cells[1]), strings.Fields(cells[2])})
	}
	return kinds
}

// nodeSide adds each folder's part of each program, and for each kind a function that prints its programs for shrink.awk.
func (r *runtime) nodeSide() {
	printers := map[string]string{}
	printer := func(folder string, program int) string {
		name := folder + "_" + nodePrograms[program].name
		if _, known := printers[name]; !known {
			printers[name] = ":"
			if text := r.readAll(path.Join("node", folder, nodePrograms[program].folder, "*.sh")); text != "" {
				r.shellProgram(name, text)
				printers[name] = printerOf(name)
			}
		}
		return printers[name]
	}
	for _, k := range kindsIn(r.read(kindsTable)) {
		var programs []string
		for program := range nodePrograms {
			parts := []string{printer(k.platforms[0], program)}
			if len(k.platforms) > 1 && parts[0] != ":" {
				parts = []string{`echo "if [ \"\$(uname -s)\" = Linux ]; then"`, parts[0], "echo 'else'", printer(k.platforms[1], program), "echo 'fi'"}
			}
			// The last lines of common's detached program start the activation.
			for _, folder := range append(slices.Clone(k.folders), "common") {
				parts = append(parts, printer(folder, program))
			}
			parts = slices.DeleteFunc(parts, func(part string) bool { return part == ":" })
			programs = append(programs, strings.Join(slices.Insert(parts, 0, "echo '#program "+nodePrograms[program].name+"'"), " && "))
		}
		fmt.Fprintf(r, "\ntext_for_%s() {\n\t%s\n}\n", k.name, strings.Join(programs, "\n\t"))
	}
}
