package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"waggle/hive"
)

// An outcome is one kind of line in a rendered plan. codegen/runtime/report/preview.awk
// shows a script's --dry-run in the same words.
type outcome struct{ word, mark, phrase string }

var outcomes = func() []outcome {
	list := []outcome{{"reboot", "!", "to reboot"}}
	for _, goal := range Goals {
		list = append(list, outcome{goal, "~", goalNamed(goal).Phrase})
	}
	return append(list, outcome{"unchanged", "=", "unchanged"}, outcome{"undecided", "?", "undecided"}, outcome{"held", "|", "held"}, outcome{"conflict", "x", "in conflict"})
}()

const membersShown = 3

func outcomeOf(l Look) outcome {
	word := l.Verdict
	switch {
	case word == "change" && l.Reboots == "yes":
		word = "reboot"
	case word == "change":
		word = l.Action
	}
	return outcomes[max(0, slices.IndexFunc(outcomes, func(o outcome) bool { return o.word == word }))]
}

// holdUp tells of the limit that holds a node back, if one does.
func (l Look) holdUp() string {
	if l.Held == "" {
		return ""
	}
	return "held back: " + hive.Printable(l.Held)
}

// A wait is a group's rule, and its selected nodes.
type wait struct {
	rule    string
	members []string
}

func (p Plan) waits() map[string]wait {
	waits := make(map[string]wait, len(p.Groups))
	for _, group := range p.Groups {
		waits[group.Name] = wait{hive.Printable(group.Name), slices.DeleteFunc(slices.Clone(group.Members), func(name string) bool {
			_, isRelay := p.Relays[name]
			return isRelay
		})}
	}
	return waits
}

// describe gives its first few nodes, and its rule. Of a small group it leaves out those that have
// been named, as a tag and a jump host often name the same, and gives nothing if that leaves none.
func (w wait) describe(named map[string]bool) string {
	members := w.members
	if len(members) > 0 && len(members) <= membersShown {
		if members = slices.DeleteFunc(slices.Clone(members), func(name string) bool { return named[name] }); len(members) == 0 {
			return ""
		}
		for _, name := range members {
			named[name] = true
		}
	}
	if text := firstFew(members); text != "" && text != w.rule {
		return inUsersWords(text + " (" + w.rule + ")")
	}
	return inUsersWords(w.rule)
}

// The rules that Waggle adds by itself name their node again, which has just been said.
var (
	addedRule = regexp.MustCompile(` \((jump host|copy via|parts before) [^()]*\)`)
	roles     = map[string]string{"jump host": " (its jump host)", "copy via": " (its copyVia)"}
)

func inUsersWords(wait string) string {
	return addedRule.ReplaceAllStringFunc(wait, func(rule string) string { return roles[addedRule.FindStringSubmatch(rule)[1]] })
}

func firstFew(names []string) string {
	text := hive.List(names[:min(len(names), membersShown)])
	if more := len(names) - membersShown; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// why gives the reasons for a node's steps, and what it waits for.
func (p Plan) why(n Node, waits map[string]wait) string {
	var parts, groups []string
	if reason := p.lookOf(n).Reason; reason != "" {
		// The outcome "held" stands just before it.
		parts = append(parts, strings.TrimPrefix(hive.Printable(reason), "held "))
	}
	named := map[string]bool{}
	for _, group := range n.After {
		if text := waits[group].describe(named); text != "" {
			groups = append(groups, text)
		}
	}
	if len(groups) > 0 {
		parts = append(parts, "after "+strings.Join(groups, ", "))
	}
	return strings.Join(parts, "; ")
}

func (p Plan) total() string {
	counts, held := map[outcome]int{}, 0
	for _, n := range p.Nodes {
		l := p.lookOf(n)
		counts[outcomeOf(l)]++
		if l.Held != "" {
			held++
		}
	}
	var parts []string
	for _, o := range outcomes {
		if counts[o] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[o], o.phrase))
		}
	}
	total := "Plan: " + strings.Join(parts, ", ")
	if held > 0 {
		total += fmt.Sprintf("; %d held back", held)
	}
	return total + "."
}
