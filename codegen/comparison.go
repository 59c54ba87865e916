package codegen

import (
	_ "embed"
	"errors"
	"strings"
)

var (
	//go:embed comparison.sh
	comparisonShell string
	//go:embed comparison.awk
	comparisonAwk string
)

// ComparisonUtilities are the programs that a comparison needs. Without one, it would miss differences.
var ComparisonUtilities = append(strings.Fields("cksum ls readlink"), Utilities...)

// Comparison gives a shell program that compares two built NixOS systems on this machine.
// It is made of the runtime's own rules, so it finds what a plan would on a node that has
// booted the older system. comparison.sh describes its input and output.
func Comparison() (string, error) {
	var r runtime
	awk := ""
	for _, file := range []string{"base/text.awk", "decide/sort.awk", "decide/packages.awk", "decide/facts.awk", "node/nixos/reasons.awk", "decide/contents.awk"} {
		awk += r.read(file)
	}
	r.program("comparison.awk", awk+comparisonAwk)
	for _, file := range []string{"common/session/serve.sh", "common/session/links.sh", "common/shared/wrapper.sh", "common/seldom/contents.sh", "nixos/look.sh", "nixos/seldom/contents.sh"} {
		r.WriteString(r.read("node/" + file))
	}
	r.WriteString(strings.TrimPrefix(comparisonShell, sourceDirective))
	return r.String(), errors.Join(r.err, Validate("the comparison", r.String()))
}
