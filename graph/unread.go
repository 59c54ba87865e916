package graph

import (
	"slices"
	"strings"

	"waggle/hive"
)

// Unread gives the sorted nodes that must be read for the sake of those that have been: the
// nodes that their routes, hooks and copyVia name. All are needed when a dependency is none of the known
// names, since it may be a profile. Reading them may bring up more.
func Unread(h hive.Hive) []string {
	needed, needsAll := map[string]bool{}, !h.Whole() && len(unmatchedDependencies(h)) > 0
	for name, n := range h.Nodes {
		// Resolve reports what is wrong with an approach.
		a, _ := readApproach(h, name, n)
		needed[a.jumpNode], needed[n.CopyVia.Node] = true, true
		for _, hook := range n.Hooks.ByOption() {
			owner, _ := hive.NodeAmong(h.Names, hook.Node)
			needed[owner] = true
		}
		for _, hop := range a.hops {
			needed[hop.host] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(h.Names), func(name string) bool {
		_, read := h.Nodes[name]
		_, broken := slices.BinarySearch(h.Broken, name)
		return read || broken || !needsAll && !needed[name]
	})
}

// UnknownDependencies gives the sorted names in any dependsOn that no node has.
func UnknownDependencies(h hive.Hive) (names []string) {
	for _, r := range unmatchedDependencies(h) {
		if r.exact {
			names = append(names, r.prefix)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// unmatchedDependencies gives the names and globs that match no node.
func unmatchedDependencies(h hive.Hive) (rules []rule) {
	x, seen := newIndex(h), map[string]bool{}
	for _, n := range h.Nodes {
		list := strings.Join(n.DependsOn, ",")
		if seen[list] {
			continue
		}
		seen[list] = true
		// Resolve reports what is wrong with a list.
		s, _ := ParseSelector(list)
		for _, r := range slices.Concat(s.includes, s.excludes) {
			if !r.tag && len(x.match(r)) == 0 {
				rules = append(rules, r)
			}
		}
	}
	return rules
}
