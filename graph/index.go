package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"waggle/hive"
)

// An index answers which nodes a rule matches, working each answer out once.
// A node is known by its position in the hive's sorted names.
type index struct {
	names   []string
	tags    []string
	tagged  map[string][]int
	matched map[string][]int
	hints   map[string]string
}

// maxHints bounds the search for near names, which reads the whole hive for each.
const maxHints = 20

func newIndex(h hive.Hive) *index {
	x := &index{names: h.Names, tagged: map[string][]int{}, matched: map[string][]int{}, hints: map[string]string{}}
	for node, name := range h.Names {
		for _, tag := range h.Nodes[name].Tags {
			x.tagged[tag] = append(x.tagged[tag], node)
		}
	}
	x.tags = slices.Sorted(maps.Keys(x.tagged))
	return x
}

// match gives the sorted nodes that r matches, in a slice that is shared.
func (x *index) match(r rule) []int {
	nodes, known := x.matched[r.text]
	if known {
		return nodes
	}
	if r.tag {
		for _, tag := range r.search(x.tags) {
			nodes = append(nodes, x.tagged[x.tags[tag]]...)
		}
		slices.Sort(nodes)
		nodes = slices.Compact(nodes)
	} else {
		nodes = r.search(x.names)
	}
	x.matched[r.text] = nodes
	return nodes
}

// search gives the positions of the texts that r matches.
func (r rule) search(sorted []string) []int {
	var found []int
	first, present := slices.BinarySearch(sorted, r.prefix)
	if r.exact && present {
		return []int{first}
	}
	for i := first; !r.exact && i < len(sorted) && strings.HasPrefix(sorted[i], r.prefix); i++ {
		if r.glob.matches(sorted[i]) {
			found = append(found, i)
		}
	}
	return found
}

// noMatch draws its hint from names and tags alike, since a forgotten "@" is
// as common as a misspelling.
func (x *index) noMatch(r rule) hive.Problem {
	if _, known := x.hints[r.text]; !known && len(x.hints) < maxHints {
		var candidates []string
		for _, name := range x.names {
			candidates = append(candidates, Literal(name))
		}
		for _, tag := range x.tags {
			candidates = append(candidates, "@"+Literal(tag))
		}
		x.hints[r.text] = hive.DidYouMean(r.text, candidates)
	}
	return hive.Problem{Message: fmt.Sprintf("%q matches no node", r.text), Hint: x.hints[r.text]}
}

func holds(sorted []int, node int) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
