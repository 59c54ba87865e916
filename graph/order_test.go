package graph

import (
	"fmt"
	"strings"
	"testing"

	"waggle/hive"
)

func chain() hive.Hive { return hiveOf(node("a"), node("b", after("a")), node("c", after("b"))) }

func TestLayers(t *testing.T) {
	for _, c := range []struct {
		name     string
		hive     hive.Hive
		on, want string
	}{
		{"a router and a server", zones(), "@routers,zone-a-server", "zone-a-router | zone-a-server"},
		{"nodes at one depth share a layer", zones(), "@routers,@servers", "zone-a-router | zone-a-server zone-b-server"},
		{"an unselected node is not waited for", zones(), "@routers,site-storage", "zone-a-router | site-storage"},
		{"an unselected node is not pulled in", zones(), "site-storage", "site-storage"},
		{"all matching nodes are waited for", zones(), "*", "zone-a-router | zone-a-server zone-b-server | site-storage"},
		{"names do not decide the order", hiveOf(node("a", after("b")), node("b", after("c")), node("c")), "*", "c | b | a"},
		{"the longest path gives the depth", hiveOf(node("a"), node("b", after("a")), node("c", after("b", "a")), node("d")), "*", "a d | b | c"},
		{"a glob does not match its writer", hiveOf(node("db-1", after("db-*")), node("db-2"), node("web", after("db-*"))), "*", "db-2 | db-1 | web"},
		{"a tag does not match its writer", hiveOf(node("a", tags("x"), after("@x")), node("b", tags("x"))), "*", "b | a"},
		{"a tag that only its writer holds", hiveOf(node("a", tags("x"), after("@x")), node("b", after("@x"))), "*", "a | b"},
		{"a rule written twice", hiveOf(node("a", after("*", "*")), node("b")), "*", "b | a"},
		{"a comma list in one entry", hiveOf(node("a"), node("b", after("a")), node("c", after(" a , b "))), "*", "a | b | c"},
		{"an exclusion applies across entries", hiveOf(node("a", after("!c", "*")), node("b"), node("c", after("a"))), "*", "b | a | c"},
		{"exclusions alone start from every node", hiveOf(node("a", after("!c")), node("b"), node("c")), "*", "b c | a"},
		{"jumpHost orders", hiveOf(node("a", jump("r")), node("r")), "*", "r | a"},
		{"every hop orders", hiveOf(node("a", jump("b")), node("b", jump("c")), node("c")), "a,c", "c | a"},
		{"a hop may ask to go last", hiveOf(node("a", jump("r")), node("b", jump("r")), node("r", after("a"))), "*", "a | r | b"},
		{"a node's own name as jumpHost", hiveOf(node("a", jump("r")), node("r", jump("r"))), "*", "r | a"},
		{"-J with a node's name", hiveOf(node("a", ssh("-J", "me@r:22")), node("r", host("10.0.0.1"))), "*", "r | a"},
		{"ProxyJump with a node's targetHost", hiveOf(node("a", ssh("-o", "ProxyJump=10.0.0.1")), node("r", host("root@10.0.0.1"))), "*", "r | a"},
		{"a hop that is no node", hiveOf(node("a", jump("bastion")), node("b")), "*", "a b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := resolved(t, c.hive).Order(picked(t, c.hive, c.on), false)
			same(t, "layers", c.want, layersText(o.Layers))
			same(t, "warnings", nil, o.Warnings)
		})
	}
}

// The script decides what is done, what is skipped and what --eager may start
// from the groups and waits alone.
func TestGroupsAndWaits(t *testing.T) {
	h := zones()
	same(t, "the order", Order{
		Layers: [][]string{{"zone-a-router"}, {"zone-a-server", "zone-b-server"}, {"site-storage"}},
		Groups: []Group{
			{"@routers", []string{"zone-a-router"}},
			{"jump host zone-a-router", []string{"zone-a-router"}},
			{"zone-a-*", []string{"zone-a-router", "zone-a-server"}},
		},
		Waits: map[string][]string{
			"zone-a-server": {"@routers", "jump host zone-a-router"},
			"zone-b-server": {"@routers", "jump host zone-a-router"},
			"site-storage":  {"@routers", "jump host zone-a-router", "zone-a-*"},
		},
	}, resolved(t, h).Order(h.Names, false))
}

func TestGroupNamesAreUnique(t *testing.T) {
	h := hiveOf(node("r"), node("jump host r", host("j")), node("a", jump("r"), after("jump host r")))
	same(t, "groups", []Group{{"jump host r", []string{"jump host r"}}, {"jump host r (2)", []string{"r"}}}, resolved(t, h).Order(h.Names, false).Groups)
}

func TestOrderThroughAnUnselectedNode(t *testing.T) {
	g := resolved(t, chain())
	same(t, "by default", Order{
		Layers:   [][]string{{"a", "c"}},
		Warnings: []string{"c will not wait for a: that order runs only through unselected b; --transitive keeps it"},
	}, g.Order([]string{"a", "c"}, false))
	same(t, "with --transitive", Order{
		Layers: [][]string{{"a"}, {"c"}},
		Groups: []Group{{"a", []string{"a"}}, {"b", []string{"b"}}},
		Waits:  map[string][]string{"b": {"a"}, "c": {"b"}},
		Relays: []string{"b"},
	}, g.Order([]string{"a", "c"}, true))
	same(t, "with nothing selected", Order{}, g.Order(nil, true))
}

func TestWarningsAreFew(t *testing.T) {
	var nodes []hive.Node
	for i := range 7 {
		link := fmt.Sprint("link", i)
		nodes = append(nodes, node(fmt.Sprint("a", i)), node(link, after("a*")), node(fmt.Sprint("c", i), after(link)))
	}
	h := hiveOf(nodes...)
	warnings := resolved(t, h).Order(picked(t, h, "!link*"), false).Warnings
	same(t, "the last warnings", []string{
		"c4 will not wait for a0, a1, a2 and 4 more: that order runs only through unselected link4; --transitive keeps it",
		"order is lost through unselected nodes in 2 other rules too",
	}, warnings[4:])
}

func TestBadDependenciesAreListedTogether(t *testing.T) {
	_, err := Resolve(hiveOf(
		node("router", tags("routers")),
		node("a", after("@rooters", "Router")),
		node("b", after("router", "")),
		node("c", after("router", "!@routers")),
		node("d", port(-1)),
	))
	refused(t, err,
		"d: deployment.targetPort: -1 is not a port", "hint: write a number from 1 to 65535, or null to leave it to your ssh config",
		`a: deployment.dependsOn: "@rooters" matches no node`, `hint: did you mean "@routers"?`,
		`a: deployment.dependsOn: "Router" matches no node`, `hint: did you mean "router"? Names differ by letter case.`,
		`b: deployment.dependsOn: "router," has an empty rule`, "hint: remove the extra comma",
		`c: deployment.dependsOn: "router,!@routers" selects no node`, "hint: an exclusion applies to the whole list")
}

func TestCycles(t *testing.T) {
	const hint = `hint: remove one of these rules from deployment.dependsOn, or narrow it with "!NAME"`
	for _, c := range []struct {
		name string
		hive hive.Hive
		want []string
	}{
		{"oneself", hiveOf(node("a", after("a"))), []string{
			"dependency cycle: a -> a", "  a waits for a (a)",
			"hint: a node cannot wait for itself: remove its name from its deployment.dependsOn",
		}},
		{"by tag, glob and route", hiveOf(node("a", after("@x")), node("b", tags("x"), after("c*")), node("c", jump("a")), node("d", after("a"))), []string{
			"dependency cycle: a -> b -> c -> a", "  a waits for b (@x)", "  b waits for c (c*)", "  c waits for a (jump host a)", hint,
		}},
		{"a tag that its holders share", hiveOf(node("a", tags("x"), after("@x")), node("b", tags("x"), after("@x"))), []string{
			"dependency cycle: a -> b -> a", "  a waits for b (@x except a)", "  b waits for a (@x)", hint,
		}},
		{"two apart", hiveOf(node("a", after("b")), node("b", after("a")), node("c", after("d\ne")), node("d\ne", host("d"), after("c"))), []string{
			"dependency cycle: a -> b -> a", "  a waits for b (b)", "  b waits for a (a)", hint,
			`dependency cycle: c -> "d\ne" -> c`, `  c waits for "d\ne" ("d\ne")`, `  "d\ne" waits for c (c)`, hint,
		}},
		{"5,000 that all wait for each other", halves(5000, after("*")), []string{
			"dependency cycle: db-0000 -> db-0001 -> db-0000", "  db-0000 waits for db-0001 (* except db-0000)", "  db-0001 waits for db-0000 (*)", hint,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Resolve(c.hive)
			refused(t, err, c.want...)
		})
	}
}

func TestOneNodeNeedsOnlyItsRouteRead(t *testing.T) {
	h := hiveOf(
		node("web", after("@db", "broken"), jump("inner")), node("inner", ssh("-J", "outer")), node("outer"),
		node("db", tags("db")), node("broken", after("broken")),
	)
	same(t, "first", []string{"inner"}, Unread(onlyRead(h, "web")))
	same(t, "then", []string{"outer"}, Unread(onlyRead(h, "web", "inner")))
	part := onlyRead(h, "web", "inner", "outer")
	same(t, "at last", nil, Unread(part))
	same(t, "the order", Order{Layers: [][]string{{"web"}}}, resolved(t, part).Order([]string{"web"}, true))

	// Names are known without reading.
	_, err := Resolve(onlyRead(hiveOf(node("web", after("bd")), node("db")), "web"))
	refused(t, err, `web: deployment.dependsOn: "bd" matches no node`, `hint: did you mean "db"?`)
}

func TestASharedRuleIsOneGroup(t *testing.T) {
	h := halves(5000)
	o := resolved(t, h).Order(h.Names, false)
	same(t, "layers", [][]string{h.Names[:2500], h.Names[2500:]}, o.Layers)
	same(t, "groups", []Group{{"@db", h.Names[:2500]}}, o.Groups)
	same(t, "waits", []string{"@db"}, o.Waits["web-2499"])
}

func BenchmarkFiveThousandNodes(b *testing.B) {
	for _, c := range []struct {
		name string
		hive hive.Hive
	}{
		{"tag", halves(5000)},
		{"tag and limit", halves(5000, atMost("@db", 1))},
		{"tag and jump host", halves(5000, jump("db-0000"))},
	} {
		b.Run(c.name, func(b *testing.B) {
			on := strings.Join(c.hive.Names, ",")
			b.ReportAllocs()
			for b.Loop() {
				g, selected := resolved(b, c.hive), picked(b, c.hive, on)
				g.Limits(selected)
				layers := g.Order(selected, false).Layers
				same(b, "nodes in the last layer", 2500, len(layers[len(layers)-1]))
			}
		})
	}
}
