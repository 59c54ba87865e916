package codegen

import (
	"fmt"
	"strings"

	"waggle/plan"
)

// release is the version that a script names. It stands in the source, unlike the
// one that the linker or git gives a binary, so that every build of one source
// writes the same bytes. Between releases, the runtime's checksum tells them apart.
const release = "0.1.0"

// lintExceptions is the last comment before the first command, of a script and of
// a runtime file.
const lintExceptions = "# Workers are called by name, subshells keep their variables to themselves, and a\n" +
	"# script's first command tests its own text, all on purpose.\n" +
	lintDirective + ",SC2030,SC2031,SC2194,SC2317,SC2329\n"

// header is the opening comment, which tells a reviewer what the script will do.
func header(p plan.Plan, o Options, runtimeSum string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "#!/bin/sh\n# A NixOS deploy, compiled by Waggle %s (runtime %.12s).\n", release, runtimeSum)
	b.WriteString("# Change the hive and compile it again, rather than editing this file.\n")
	b.WriteString("# --help lists its flags, which can change what follows, and --dry-run its steps.\n#\n")
	if o.NeedsSelector {
		b.WriteString("# It runs only with --on, since the hive sets meta.allowApplyAll = false.\n")
	}
	for _, line := range p.Synopsis(o.Flags) {
		b.WriteString(comment(line))
	}
	return b.String() + "#\n" + lintExceptions
}
