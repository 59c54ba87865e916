package graph

import (
	"slices"
	"strings"

	"waggle/hive"
)

// A grouper turns dependsOn lists into groups, one for each rule.
type grouper struct {
	graph *Graph
	index *index
	whole bool
	// groups holds the vertex for each rule with its exclusions.
	groups map[string]int
	// excepted holds the groups that one member already waits for.
	excepted map[int]exception
}

// An exception is a copy of a group without the parts of one node.
type exception struct {
	node  string
	group int
}

func (g *Graph) addDependencies(h hive.Hive, x *index) []error {
	r := grouper{graph: g, index: x, whole: h.Whole(), groups: map[string]int{}, excepted: map[int]exception{}}
	var problems []error
	for node, name := range h.Names {
		for _, err := range r.addNode(node, h.Nodes[name].DependsOn) {
			problems = append(problems, placed(err, name, "dependsOn"))
		}
		g.addEarlierParts(h, node)
	}
	return problems
}

// addEarlierParts has a part wait for each one before it, so that a selection may leave some out.
func (g *Graph) addEarlierParts(h hive.Hive, node int) {
	n := h.Nodes[g.names[node]]
	var members []int
	for earlier, follows := g.node(n.Follows); follows; earlier, follows = g.node(h.Nodes[g.names[earlier]].Follows) {
		members = append(members, earlier)
	}
	if members != nil {
		slices.Sort(members)
		g.needs[node] = append(g.needs[node], g.addGroup("parts before "+n.ExactName(), members))
	}
}

func (r *grouper) addNode(node int, dependsOn []string) []error {
	if len(dependsOn) == 0 {
		return nil
	}
	s, err := ParseSelector(strings.Join(dependsOn, ","))
	if err != nil {
		return []error{err}
	}
	problems := r.index.unmatched(s, r.whole)
	// A list in the defaults may leave nothing for the very node that it names.
	meaningful := false
	seen := map[int]bool{}
	for _, rule := range s.sources() {
		group := r.group(rule, s.excludes)
		meaningful = meaningful || len(r.graph.needs[group]) > 0 || holds(r.index.match(rule), node)
		if seen[group] {
			continue
		}
		seen[group] = true
		if !rule.isName() {
			group = r.without(group, node)
		}
		r.graph.needs[node] = append(r.graph.needs[node], group)
	}
	if !meaningful && r.whole && len(problems) == 0 {
		problems = append(problems, s.nothingLeft())
	}
	return problems
}

// group gives the group for a rule. Exclusions that take nothing from it stay
// out of its name, so that more lists share it.
func (r *grouper) group(include rule, excludes []rule) int {
	matched := r.index.match(include)
	name := include.text
	var excluded [][]int
	for _, exclude := range excludes {
		if nodes := r.index.match(exclude); overlap(matched, nodes) {
			name, excluded = name+",!"+exclude.text, append(excluded, nodes)
		}
	}
	if _, made := r.groups[name]; !made {
		r.groups[name] = r.graph.addGroup(name, slices.DeleteFunc(slices.Clone(matched), func(node int) bool {
			return slices.ContainsFunc(excluded, func(nodes []int) bool { return holds(nodes, node) })
		}))
	}
	return r.groups[name]
}

// without gives the group that node waits for in place of one that holds it, with its other parts.
// Only the first such node gets a copy. A second one and the first wait for
// each other, which is refused as a cycle, and copies would be quadratic.
func (r *grouper) without(group, node int) int {
	members, own := r.graph.needs[group], r.index.writtenOn[node]
	if _, made := r.excepted[group]; !made && holds(members, node) {
		others := slices.DeleteFunc(slices.Clone(members), func(member int) bool { return r.index.writtenOn[member] == own })
		r.excepted[group] = exception{own, r.graph.addGroup(r.graph.labels[group]+" except "+own, others)}
	}
	if copied := r.excepted[group]; copied.node == own {
		return copied.group
	}
	return group
}

func overlap(a, b []int) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return slices.ContainsFunc(a, func(node int) bool { return holds(b, node) })
}
