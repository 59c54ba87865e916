package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"waggle/hive"
)

// An index answers which nodes a rule matches, working each answer out once.
// A node is known by its position in the hive's sorted names.
type index struct {
	names  []string
	tags   []string
	tagged map[string][]int
	// A part goes by two names: that of the node which it is
	// written on, and NODE.PROFILE. The lists hold each kind of name, sorted.
	nodeNames, partNames []string
	// writtenOn and hasTarget hold, for each node, the first of those names and whether it has the second.
	writtenOn []string
	hasTarget []bool
	named     map[string][]int
	aside     []string
	matched   map[string][]int
	hints     map[string]string
}

// maxHints bounds the search for near names, which reads the whole hive for each.
const maxHints = 20

func newIndex(h hive.Hive) *index {
	x := &index{names: h.Names, tagged: map[string][]int{}, matched: map[string][]int{}, hints: map[string]string{}}
	x.named, x.aside = make(map[string][]int, len(h.Names)), h.Aside
	for node, name := range h.Names {
		n := h.Nodes[name]
		for _, tag := range n.Tags {
			x.tagged[tag] = append(x.tagged[tag], node)
		}
		nodeName := cmp.Or(n.WrittenOn(), name)
		part := n.PartName()
		x.writtenOn, x.hasTarget = append(x.writtenOn, nodeName), append(x.hasTarget, part != "")
		x.named[nodeName] = append(x.named[nodeName], node)
		if part != "" {
			x.partNames, x.named[part] = append(x.partNames, part), append(x.named[part], node)
		}
	}
	slices.Sort(x.partNames)
	x.tags, x.nodeNames = slices.Sorted(maps.Keys(x.tagged)), slices.Compact(slices.Sorted(slices.Values(x.writtenOn)))
	return x
}

// match gives the sorted nodes that r matches, in a slice that is shared.
func (x *index) match(r rule) []int {
	nodes, known := x.matched[r.text]
	if known {
		return nodes
	}
	if r.tag {
		nodes = r.gather(x.tags, x.tagged)
	} else {
		nodes = r.gather(x.nodeNames, x.named)
		if system, ok := r.withoutSystem(); ok && len(nodes) == 0 {
			nodes = slices.DeleteFunc(system.gather(x.nodeNames, x.named), func(node int) bool { return x.hasTarget[node] })
		}
		if r.mayNamePart() {
			nodes = append(nodes, r.gather(x.partNames, x.named)...)
		}
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	if !r.isName() {
		nodes = slices.DeleteFunc(nodes, func(node int) bool { return slices.Contains(x.aside, x.names[node]) })
	}
	x.matched[r.text] = nodes
	return nodes
}

// selects gives the sorted nodes that s selects.
func (x *index) selects(s Selector) []int {
	chosen := map[int]bool{}
	for _, r := range s.sources() {
		for _, node := range x.match(r) {
			chosen[node] = true
		}
	}
	for _, r := range s.excludes {
		for _, node := range x.match(r) {
			delete(chosen, node)
		}
	}
	return slices.Sorted(maps.Keys(chosen))
}

// unmatched gives a problem for each rule that matches no node. A tag is judged
// only when all tags are known, since an unread node may hold it.
func (x *index) unmatched(s Selector, tagsKnown bool) []error {
	var problems []error
	for _, r := range slices.Concat(s.includes, s.excludes) {
		if len(x.match(r)) == 0 && (tagsKnown || !r.tag) {
			problems = append(problems, x.noMatch(r))
		}
	}
	return problems
}

// gather gives, in a new slice, the nodes that are filed under the texts that r matches.
func (r rule) gather(sorted []string, filed map[string][]int) (nodes []int) {
	for _, at := range r.search(sorted) {
		nodes = append(nodes, filed[sorted[at]]...)
	}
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

func (x *index) noMatch(r rule) hive.Problem {
	if _, known := x.hints[r.text]; !known && len(x.hints) < maxHints {
		x.hints[r.text] = hive.DidYouMean(r.text, x.candidatesFor(r))
	}
	return hive.Problem{Message: fmt.Sprintf("%q matches no node", r.text), Hint: x.hints[r.text]}
}

// candidatesFor gives the rules that r may have been meant as. A missing or extra "@"
// is likelier than any misspelling, so a rule that differs only by that stands alone.
func (x *index) candidatesFor(r rule) []string {
	var candidates []string
	for _, name := range slices.Concat(x.nodeNames, x.partNames) {
		candidates = append(candidates, Literal(name))
	}
	for _, tag := range x.tags {
		candidates = append(candidates, "@"+Literal(tag))
	}
	otherKind, wasTag := strings.CutPrefix(r.text, "@")
	if !wasTag {
		otherKind = "@" + r.text
	}
	if slices.Contains(candidates, otherKind) {
		return []string{otherKind}
	}
	return candidates
}

func holds(sorted []int, node int) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
