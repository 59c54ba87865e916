package plan

import (
	"fmt"
	"slices"
	"strings"

	"waggle/hive"
)

const widestName = 32

// An entry is all that a plan shows of a node but its name. Like nodes share one.
type entry struct {
	layer int
	outcome
	why, steps, protection, holdUp, hint string
}

func (p Plan) entries(isVerbose bool) (all hive.Gathering[entry]) {
	waits := p.waits()
	for index, layer := range p.Layers {
		for _, name := range layer {
			l := p.lookOf(p.Nodes[name])
			e := entry{layer: index + 1, outcome: outcomeOf(l), why: p.why(p.Nodes[name], waits), protection: hive.Printable(l.Protection), holdUp: l.holdUp()}
			if len(p.Nodes) > hive.MostRows && !isVerbose {
				e.why = hive.WithoutAddress(e.why)
			}
			if isVerbose || hasUnusualSteps(l) {
				e.steps = hive.Printable(l.Outline)
			}
			if l.Hint != "" {
				e.hint = "hint: " + hive.Printable(l.Hint)
			}
			all.Add(e, name)
		}
	}
	return all
}

// hasUnusualSteps reports whether the steps are not those that a reader takes the outcome to mean.
func hasUnusualSteps(l Look) bool {
	if slices.Contains([]string{"switch", "boot", "test"}, outcomeOf(l).word) && !slices.Contains(l.Steps, "activate") {
		return true
	}
	return slices.ContainsFunc([]string{"hold", "old-keys", "next-boot", "parts", "prune-keys"}, func(step string) bool { return slices.Contains(l.Steps, step) })
}

// Text shows the plan layer by layer. If it is verbose, it has every node's name and steps.
func (p Plan) Text(isVerbose bool) string {
	all, width := p.entries(isVerbose), 0
	for _, names := range all.Names {
		if title, _ := hive.Title(names); hive.WidthOf(title) <= widestName {
			width = max(width, hive.WidthOf(title))
		}
	}
	var b strings.Builder
	indent, layer := width+6, 0
	for _, e := range all.Keys {
		if e.layer != layer {
			layer = e.layer
			fmt.Fprintf(&b, "Layer %d\n", layer)
		}
		title, isCount := hive.Title(all.Names[e])
		b.WriteString(hive.Fold(fmt.Sprintf("  %s %-*s  %-9s  ", e.mark, width, title, e.word), e.why, indent+11))
		names := ""
		if isCount {
			names = hive.Roster(all.Names[e], isVerbose)
		}
		for _, line := range []string{names, e.steps, e.protection, e.hint, e.holdUp} {
			if line != "" {
				b.WriteString(hive.Fold(strings.Repeat(" ", indent), line, indent))
			}
		}
	}
	for _, line := range p.waveLines(isVerbose) {
		b.WriteString(hive.Fold("", line, 2))
	}
	for _, warning := range p.warnings(isVerbose) {
		b.WriteString(hive.Fold("warning: ", warning, 2))
	}
	return b.String() + p.total() + "\n"
}

// warnings gives each once, after the nodes that it is about.
func (p Plan) warnings(namesAll bool) (warnings []string) {
	var all hive.Gathering[string]
	for _, name := range slices.Concat(p.Layers...) {
		if warning := p.lookOf(p.Nodes[name]).Warning; warning != "" {
			all.Add(warning, name)
		}
	}
	for _, warning := range all.Keys {
		warnings = append(warnings, hive.Roster(all.Names[warning], namesAll)+": "+hive.Printable(warning))
	}
	return warnings
}
