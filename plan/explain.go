package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"waggle/graph"
	"waggle/hive"
)

// Explain tells all that the plan holds for one node.
func (p Plan) Explain(name string) (string, error) {
	n, found := p.Nodes[name]
	if !found {
		return "", hive.Problem{Message: fmt.Sprintf("the plan has no node %q", name), Hint: hive.DidYouMean(name, slices.Sorted(maps.Keys(p.Nodes)))}
	}
	var b strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) == 0 {
			lines = []string{"nothing"}
		}
		b.WriteString("\n" + title + "\n")
		for _, line := range lines {
			b.WriteString("  " + line + "\n")
		}
	}
	l := p.lookOf(n)
	layer := slices.IndexFunc(p.Layers, func(names []string) bool { return slices.Contains(names, name) })
	fmt.Fprintf(&b, "%s: %s, in layer %d", hive.Printable(name), outcomeOf(l).word, layer+1)
	if wave := slices.IndexFunc(p.Waves(), func(names []string) bool { return slices.Contains(names, name) }); wave >= 0 {
		fmt.Fprintf(&b, " and wave %d", wave+1)
	}
	b.WriteString("\n")
	for _, line := range []string{l.Reason, l.holdUp(), l.Hint, l.Warning} {
		if line != "" {
			b.WriteString("  " + hive.Printable(line) + "\n")
		}
	}
	section("Selected", p.selection(n))
	section("Waits for", p.awaited(n)...)
	section("Waited for by", p.waiters(name)...)
	if limits := p.limitsOn(name); len(limits) > 0 {
		section("Limits", limits...)
	}
	section("Route", p.route(name)...)
	if n.System != "" {
		section("Systems", systems(n, l)...)
	}
	if len(l.Packages) > 0 {
		section("Packages", strings.Split(hive.List(l.Packages), ", ")...)
	}
	section("Commands", p.commands(name, n, l)...)
	return b.String(), nil
}

func (p Plan) selection(n Node) string {
	switch {
	case p.Settings.On == "":
		return "as every node is without --on"
	case n.SelectedBy == "":
		return "since --on " + spellWord(p.Settings.On) + " does not exclude it"
	}
	return "by the rule " + hive.Printable(n.SelectedBy) + " of --on " + spellWord(p.Settings.On)
}

func (p Plan) awaited(n Node) []string {
	var lines []string
	for _, group := range p.Groups {
		if slices.Contains(n.After, group.Name) {
			line := byRule(group.Members, group)
			if rule := " (" + hive.Printable(group.Name) + ")"; addedRule.MatchString(rule) {
				line = hive.List(group.Members) + inUsersWords(rule)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (p Plan) waiters(name string) []string {
	var lines []string
	for _, group := range p.Groups {
		if !slices.Contains(group.Members, name) {
			continue
		}
		var waiters []string
		for other, n := range p.Nodes {
			if slices.Contains(n.After, group.Name) {
				waiters = append(waiters, other)
			}
		}
		for relay, after := range p.Relays {
			if slices.Contains(after, group.Name) {
				waiters = append(waiters, relay)
			}
		}
		slices.Sort(waiters)
		lines = append(lines, byRule(waiters, group))
	}
	return lines
}

func byRule(names []string, group graph.Group) string {
	return hive.List(names) + ", by the rule " + hive.Printable(group.Name)
}

func (p Plan) limitsOn(name string) []string {
	var lines []string
	for _, limit := range p.Limits {
		if slices.Contains(limit.Members, name) {
			lines = append(lines, fmt.Sprintf("at most %d of %s down or changing: %s", limit.Max, hive.Printable(limit.Name), hive.List(limit.Members)))
		}
	}
	return lines
}

func (p Plan) route(name string) []string {
	var lines []string
	logins := p.LoginsByID()
	for l, found := logins[LoginID(name)]; found; l, found = logins[l.Via] {
		command := []hive.Arg{{"ssh"}}
		if l.User != "" {
			command = append(command, hive.Arg{"-l"}, hive.Arg{l.User})
		}
		if l.Port != 0 {
			command = append(command, hive.Arg{"-p"}, hive.Arg{fmt.Sprint(l.Port)})
		}
		line := spell(append(append(command, l.Options...), hive.Arg{l.Host}))
		if l.Via != "" {
			line = "then " + line
		}
		if l.Node != "" && l.Node != name {
			line += "  (the node " + hive.Printable(l.Node) + ")"
		}
		if l.HostKey != "" {
			line += "  (only with the host key " + hive.Printable(l.HostKey) + ")"
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return lines
}

func systems(n Node, l Look) []string {
	lines := []string{"planned  " + hive.Printable(n.System)}
	if s := l.State; s != nil {
		lines = append(lines, "running  "+hive.Printable(s.Running), "booted   "+hive.Printable(s.Booted), "profile  "+hive.Printable(s.Profile))
	}
	return lines
}
