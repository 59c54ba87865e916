package graph

import (
	"fmt"
	"strings"
	"testing"

	"waggle/hive"
)

// withParts gives a node that has a system, and then each of the profiles.
func withParts(n hive.Node, profiles ...string) []hive.Node {
	parts := []hive.Node{n}
	parts[0].Part = hive.Part{Node: n.Name, Profile: "system", FullName: n.Name + ".system", HasSiblings: len(profiles) > 0}
	for _, profile := range profiles {
		part := n
		part.Name, part.Follows = n.Name+"."+profile, parts[len(parts)-1].Name
		part.Part = hive.Part{Node: n.Name, Profile: profile, Kind: hive.Profile, FullName: part.Name, HasSiblings: true}
		parts = append(parts, part)
	}
	return parts
}

func TestSelectingParts(t *testing.T) {
	h := hiveOf(append(withParts(node("web"), "app", "home"), append(withParts(node("test")), node("db.eu"))...)...)
	eachAwk(t, func(t *testing.T, ask func(tester, hive.Hive, string) awkAnswer) {
		for selector, want := range map[string]string{
			"web":           "web web.app web.home",
			"w*":            "web web.app web.home",
			"web.system":    "web",
			"web,!web.home": "web web.app",
			"*.system":      "db.eu test web",
			"db.eu.system":  "db.eu",
			"!*.system":     "web.app web.home",
			"*.[ae]*":       "db.eu web.app",
			"*st*":          "test",
			"!web":          "db.eu test",
			"*pp":           "",
			"db.eu.sys*":    "",
			"test.sys*":     "test",
		} {
			names, _ := pick(h, selector)
			same(t, selector, want, strings.Join(names, " "))
			same(t, selector+" in the script", want, strings.Join(ask(t, h, selector).selected, " "))
		}
	})
}

func TestANodeWhoseNameEndsInSystemKeepsItsRules(t *testing.T) {
	h := hiveOf(node("db"), node("db.system"), node("web"))
	eachAwk(t, func(t *testing.T, ask func(tester, hive.Hive, string) awkAnswer) {
		for _, selector := range []string{"db.system", "*.system", "*.*"} {
			same(t, selector, []string{"db.system"}, picked(t, h, selector))
			same(t, selector+" in the script", []string{"db.system"}, ask(t, h, selector).selected)
		}
	})
}

func TestAHintOffersOnlyNames(t *testing.T) {
	h := hiveOf(append(withParts(node("web"), "app"), node("db"))...)
	eachAwk(t, func(t *testing.T, ask func(tester, hive.Hive, string) awkAnswer) {
		for selector, want := range map[string]string{"web.ap": "web.app", "db.systen": "web.system"} {
			answer := ask(t, h, selector)
			agree(t, h, selector, answer)
			same(t, selector, fmt.Sprintf("%q matches no node\nhint: did you mean %q?", selector, want), answer.problem)
		}
	})
}

func TestOrderingParts(t *testing.T) {
	h := hiveOf(append(withParts(node("web", after("*", "!lb")), "app", "home"), node("db"), node("lb", after("web.app")))...)
	g, err := Resolve(h)
	same(t, "the error", nil, err)
	same(t, "the layers", [][]string{{"db"}, {"web"}, {"web.app"}, {"lb", "web.home"}}, g.Order(h.Names, false).Layers)
	same(t, "the layers around a gap", [][]string{{"web"}, {"web.home"}}, g.Order([]string{"web", "web.home"}, false).Layers)
	same(t, "the shared machines", 0, len(g.SharedMachines(h.Names)))
}

func TestADependencyMayBeAProfileOfAnUnreadNode(t *testing.T) {
	h := onlyRead(hiveOf(node("db"), node("web", after("db.app"))), "web")
	same(t, "the unread nodes", []string{"db"}, Unread(h))
	same(t, "the unknown names", []string{"db.app"}, UnknownDependencies(h))
}
