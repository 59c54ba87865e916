package graph

import (
	"slices"

	"waggle/hive"
)

// Unread gives the sorted nodes that must be read for the sake of those that
// have been: the nodes that their routes and copyVia name or, when one sets a limit, all of
// them, since any may be a member. Reading them may bring up more.
func Unread(h hive.Hive) []string {
	needed, limited := map[string]bool{}, false
	for name, n := range h.Nodes {
		limited = limited || len(n.MaxUnavailable) > 0
		// Resolve reports what is wrong with an approach.
		a, _ := readApproach(h, name, n)
		needed[a.jumpNode], needed[n.CopyVia.Node] = true, true
		for _, hop := range a.hops {
			needed[hop.host] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(h.Names), func(name string) bool {
		_, read := h.Nodes[name]
		_, broken := slices.BinarySearch(h.Broken, name)
		return read || broken || !limited && !needed[name]
	})
}
