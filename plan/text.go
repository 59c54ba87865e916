package plan

import (
	"fmt"
	"slices"
	"strings"

	"waggle/hive"
)

const (
	widestName = 32
	// widestTitle is for the names of several nodes, which are otherwise listed below their count.
	widestTitle = 20
)

// An entry is all that a plan shows of a node but its name. Like nodes share one.
type entry struct {
	layer int
	outcome
	why, steps, protection, holdUp, hint string
}

// A gathering keeps the names under each key, and the keys in the order in which they came.
type gathering[Key comparable] struct {
	keys  []Key
	names map[Key][]string
}

func (g *gathering[Key]) add(key Key, name string) {
	if g.names == nil {
		g.names = map[Key][]string{}
	}
	if g.names[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.names[key] = append(g.names[key], name)
}

func (p Plan) entries(isVerbose bool) (all gathering[entry]) {
	waits := p.waits()
	for index, layer := range p.Layers {
		for _, name := range layer {
			l := p.lookOf(p.Nodes[name])
			e := entry{layer: index + 1, outcome: outcomeOf(l), why: p.why(p.Nodes[name], waits), protection: hive.Printable(l.Protection), holdUp: l.holdUp()}
			if isVerbose || hasUnusualSteps(l) {
				e.steps = hive.Printable(l.Outline)
			}
			if l.Hint != "" {
				e.hint = "hint: " + hive.Printable(l.Hint)
			}
			all.add(e, name)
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

// titleOf gives what stands in the column of names, and whether that is only a count.
func titleOf(names []string) (title string, isCount bool) {
	if title = list(names); len(names) == 1 || widthOf(title) <= widestTitle {
		return title, false
	}
	return fmt.Sprintf("%d nodes", len(names)), true
}

// Text shows the plan layer by layer. If it is verbose, it has every node's name and steps.
func (p Plan) Text(isVerbose bool) string {
	all, width := p.entries(isVerbose), 0
	for _, names := range all.names {
		if title, _ := titleOf(names); widthOf(title) <= widestName {
			width = max(width, widthOf(title))
		}
	}
	var b strings.Builder
	indent, layer := width+6, 0
	for _, e := range all.keys {
		if e.layer != layer {
			layer = e.layer
			fmt.Fprintf(&b, "Layer %d\n", layer)
		}
		title, isCount := titleOf(all.names[e])
		b.WriteString(fold(fmt.Sprintf("  %s %-*s  %-9s ", e.mark, width, title, e.word), e.why, indent+10))
		names := ""
		if isCount {
			names = roster(all.names[e], isVerbose)
		}
		for _, line := range []string{names, e.steps, e.protection, e.hint, e.holdUp} {
			if line != "" {
				b.WriteString(fold(strings.Repeat(" ", indent), line, indent))
			}
		}
	}
	for _, line := range p.waveLines() {
		b.WriteString(fold("", line, 2))
	}
	for _, warning := range p.warnings(isVerbose) {
		b.WriteString(fold("warning: ", warning, 2))
	}
	return b.String() + p.total() + "\n"
}

// warnings gives each once, after the nodes that it is about.
func (p Plan) warnings(namesAll bool) (warnings []string) {
	var all gathering[string]
	for _, name := range slices.Concat(p.Layers...) {
		if warning := p.lookOf(p.Nodes[name]).Warning; warning != "" {
			all.add(warning, name)
		}
	}
	for _, warning := range all.keys {
		warnings = append(warnings, roster(all.names[warning], namesAll)+": "+hive.Printable(warning))
	}
	return warnings
}
