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
	names []string
	tags  shelf
	keys  map[hive.Reach]*shelf
	// writtenOn holds, for each node, the name that it shares with its other parts.
	writtenOn  []string
	byNameOnly []string
	matched    map[string][]int
	hints      map[string]string
}

// A shelf files nodes under texts.
type shelf struct {
	// texts is sorted, once the index is made.
	texts []string
	nodes map[string][]int
}

func (s *shelf) file(text string, node int) {
	if s.nodes == nil {
		s.nodes = map[string][]int{}
	}
	if s.nodes[text] == nil {
		s.texts = append(s.texts, text)
	}
	s.nodes[text] = append(s.nodes[text], node)
}

// maxHints bounds the search for near names, which reads the whole hive for each.
const maxHints = 20

func newIndex(h hive.Hive) *index {
	x := &index{names: h.Names, keys: map[hive.Reach]*shelf{}, byNameOnly: h.ByNameOnly, matched: map[string][]int{}, hints: map[string]string{}}
	for _, reach := range hive.Reaches {
		x.keys[reach] = &shelf{}
	}
	for node, name := range h.Names {
		n := h.Nodes[name]
		// Of a node that has not been read, only this is known.
		n.Name = name
		x.writtenOn = append(x.writtenOn, n.WrittenOn())
		for _, tag := range n.Tags {
			x.tags.file(tag, node)
		}
		for _, key := range n.SelectorKeys() {
			x.keys[key.Reach].file(key.Text, node)
		}
	}
	slices.Sort(x.tags.texts)
	for _, keys := range x.keys {
		slices.Sort(keys.texts)
	}
	return x
}

// match gives the sorted nodes that r matches, in a slice that is shared.
func (x *index) match(r rule) []int {
	nodes, known := x.matched[r.text]
	if known {
		return nodes
	}
	if r.tag {
		nodes = r.gather(&x.tags)
	} else {
		nodes = x.matchKeys(r)
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	if !r.isName() {
		nodes = slices.DeleteFunc(nodes, func(node int) bool { return slices.Contains(x.byNameOnly, x.names[node]) })
	}
	x.matched[r.text] = nodes
	return nodes
}

func (x *index) matchKeys(r rule) (nodes []int) {
	isMatched := false
	for _, reach := range hive.Reaches {
		if reach.Admits(r.text) && (!reach.IsFallback || !isMatched) {
			nodes = append(nodes, r.gather(x.keys[reach])...)
		}
		if reach == hive.EveryRule {
			isMatched = len(nodes) > 0
		}
	}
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
func (r rule) gather(s *shelf) (nodes []int) {
	for _, at := range r.search(s.texts) {
		nodes = append(nodes, s.nodes[s.texts[at]]...)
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
	for _, reach := range hive.Reaches {
		if reach.IsFallback {
			continue
		}
		for _, name := range x.keys[reach].texts {
			candidates = append(candidates, Literal(name))
		}
	}
	for _, tag := range x.tags.texts {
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
