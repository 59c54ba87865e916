package codegen

import (
	_ "embed"
	"strings"
)

// Utilities are the programs that every run needs on the deployer.
var Utilities = strings.Fields("awk cat chmod cut date dd dirname du env find grep head id ln mkdir mkfifo mv od paste printf rm sed sleep sort tee tr uname wc xargs")

//go:embed preflight.sh
var toolCheck string

// ToolCheck gives shell commands that exit 2, and say why, unless the programs are on PATH.
// They clear the trap that would call a script damaged.
func ToolCheck(programs []string) string {
	_, function, _ := strings.Cut(toolCheck, "\n")
	return function + "has_tools " + strings.Join(programs, " ") + " ||\n\t{ trap - EXIT && exit 2; }\n"
}

// preflight readies the deployer for a script. It comes before the runtime, since
// loading that from a second file takes utilities and a temporary folder already.
func preflight(o Options) string {
	var searchPath string
	if o.Path != "" {
		searchPath = "export PATH=" + string(Quote(o.Path)) + `"${PATH:+:$PATH}"` + "\n"
	}
	// Nix, sort and the user's hooks fail on a TMPDIR that is gone, and take /tmp without one.
	return searchPath + `[ -d "${TMPDIR-}" ] || unset TMPDIR` + "\n" + ToolCheck(Utilities)
}
