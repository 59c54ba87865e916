package graph

import (
	"flag"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waggle/hive"
	"waggle/tests/awktest"
)

// TestMain fixes the seed of the property tests. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	awktest.PutOnPath()
	os.Exit(m.Run())
}

// drawHive gives a hive whose rules all match. Most lead to nodes drawn
// earlier, or nearly every hive would hold a cycle.
func drawHive(t *rapid.T) hive.Hive {
	names := rapid.Permutation([]string{"a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2", "d1", "e1"}).Draw(t, "names")
	names = names[:len(names)-rapid.IntRange(0, 8).Draw(t, "left out")]
	var nodes []hive.Node
	for i, name := range names {
		n := node(name, tags(fmt.Sprint("t", i/2), fmt.Sprint("u", i/3)))
		for range min(i, rapid.IntRange(0, 3).Draw(t, "rules")) {
			earlier := nodes[i-1-rapid.IntRange(0, i-1).Draw(t, "back")]
			rules := []string{earlier.Name, "@" + earlier.Tags[0], earlier.Name, "@" + earlier.Tags[1], earlier.Name[:1] + "*"}
			n.DependsOn = append(n.DependsOn, rapid.SampledFrom(rules).Draw(t, "rule"))
		}
		switch extra := rapid.IntRange(0, 20).Draw(t, "extra"); {
		case extra == 20:
			n.DependsOn = append(n.DependsOn, rapid.SampledFrom(names).Draw(t, "any node"))
		case extra > 15 && len(n.DependsOn) > 0:
			n.DependsOn = append(n.DependsOn, "!"+rapid.SampledFrom(names).Draw(t, "exclusion"))
		case extra > 8:
			n.JumpHost = rapid.SampledFrom(names[:i+1]).Draw(t, "jump host")
		}
		nodes = append(nodes, n)
	}
	return hiveOf(nodes...)
}

func drawSelection(t *rapid.T, h hive.Hive) []string {
	return slices.DeleteFunc(slices.Clone(h.Names), func(name string) bool { return rapid.IntRange(0, 2).Draw(t, name) == 2 })
}

// A relation holds the pairs of a node and one that it waits for.
type relation map[[2]string]bool

// modelMatches works for the rules of drawHive, which path.Match reads alike.
func modelMatches(rule string, n hive.Node) bool {
	if tag, isTag := strings.CutPrefix(rule, "@"); isTag {
		return slices.Contains(n.Tags, tag)
	}
	matches, _ := path.Match(rule, n.Name)
	return matches
}

func modelDepends(n, other hive.Node) bool {
	included, excluded := false, false
	for _, rule := range n.DependsOn {
		if rule, exclusion := strings.CutPrefix(rule, "!"); exclusion {
			excluded = excluded || modelMatches(rule, other)
		} else if modelMatches(rule, other) && (n.Name != other.Name || rule == n.Name) {
			included = true
		}
	}
	return included && !excluded
}

// model gives the waits of a hive pair by pair, straight from the rules of order.
func model(h hive.Hive) relation {
	waits := relation{}
	for _, n := range h.Nodes {
		for _, other := range h.Nodes {
			if modelDepends(n, other) {
				waits[[2]string{n.Name, other.Name}] = true
			}
		}
		for hop := n; hop.JumpHost != "" && hop.JumpHost != hop.Name; {
			if hop = h.Nodes[hop.JumpHost]; !modelDepends(hop, n) {
				waits[[2]string{n.Name, hop.Name}] = true
			}
		}
	}
	return waits
}

func (r relation) among(names []string) relation {
	kept := relation{}
	for pair := range r {
		if slices.Contains(names, pair[0]) && slices.Contains(names, pair[1]) {
			kept[pair] = true
		}
	}
	return kept
}

func (r relation) closure() relation {
	closed := relation{}
	var walk func(start, from string)
	walk = func(start, from string) {
		for pair := range r {
			if reached := [2]string{start, pair[1]}; pair[0] == from && !closed[reached] {
				closed[reached] = true
				walk(start, pair[1])
			}
		}
	}
	for pair := range r {
		walk(pair[0], pair[0])
	}
	return closed
}

// layers peels off, again and again, the nodes that wait for none of the rest.
func (r relation) layers(names []string) [][]string {
	var layers [][]string
	for len(names) > 0 {
		var ready, rest []string
		for _, name := range names {
			if slices.ContainsFunc(names, func(other string) bool { return r[[2]string{name, other}] }) {
				rest = append(rest, name)
			} else {
				ready = append(ready, name)
			}
		}
		layers, names = append(layers, ready), rest
	}
	return layers
}

func relationOf(o Order) relation {
	waits := relation{}
	for name, groups := range o.Waits {
		for _, group := range o.Groups {
			for _, member := range group.Members {
				if slices.Contains(groups, group.Name) {
					waits[[2]string{name, member}] = true
				}
			}
		}
	}
	return waits
}

var cycleEdge = regexp.MustCompile(`(\w+) waits for (\w+)`)

func TestOrderAgreesWithANaiveModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			checkAgainstModel(t, drawHive(t))
		}
	})
}

func checkAgainstModel(t *rapid.T, h hive.Hive) {
	waits := model(h)
	closed := waits.closure()
	g, err := Resolve(h)
	if slices.ContainsFunc(h.Names, func(name string) bool { return closed[[2]string{name, name}] }) {
		edges := cycleEdge.FindAllStringSubmatch(fmt.Sprint(err), -1)
		same(t, "a cycle is printed", true, len(edges) > 0)
		for _, edge := range edges {
			same(t, edge[0], true, waits[[2]string{edge[1], edge[2]}])
		}
		return
	}
	if err != nil {
		// An exclusion may leave a list with nothing, and no other fault is drawn.
		same(t, err.Error(), strings.Count(err.Error(), "hint:"), strings.Count(err.Error(), "selects no node"))
		return
	}
	selected := drawSelection(t, h)
	direct, kept := waits.among(selected), closed.among(selected)

	o := g.Order(selected, false)
	same(t, "waits", direct, relationOf(o))
	same(t, "layers", direct.layers(selected), o.Layers)
	same(t, "lost order is warned of", len(direct.closure()) < len(kept), len(o.Warnings) > 0)

	o = g.Order(selected, true)
	same(t, "waits with --transitive", kept, relationOf(o).closure().among(selected))
	same(t, "layers with --transitive", kept.layers(selected), o.Layers)
}
