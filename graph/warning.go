package graph

import (
	"fmt"
	"math/big"
	"strings"

	"waggle/hive"
)

const (
	maxWarnings = 5
	maxListed   = 3
)

// lostOrder words a warning for each rule behind which chosen nodes are ordered
// only through unchosen ones. Sets of nodes are the bits of a big.Int, since
// there is one for every vertex.
func (g *Graph) lostOrder(chosen []bool) []string {
	// Of the chosen nodes, all holds those that a vertex is or waits for; kept,
	// those reached through chosen nodes alone; and indirect, for a group, those
	// behind its unchosen members.
	all, kept, indirect := make([]big.Int, len(g.needs)), make([]big.Int, len(g.needs)), make([]big.Int, len(g.needs))
	for _, vertex := range g.sorted {
		for _, needed := range g.needs[vertex] {
			all[vertex].Or(&all[vertex], &all[needed])
			if g.isNode(needed) && !chosen[needed] {
				indirect[vertex].Or(&indirect[vertex], &all[needed])
			} else {
				kept[vertex].Or(&kept[vertex], &kept[needed])
			}
		}
		if chosen[vertex] {
			all[vertex].SetBit(&all[vertex], vertex, 1)
			kept[vertex].SetBit(&kept[vertex], vertex, 1)
		}
	}

	lost, waiters := make([]big.Int, len(g.needs)), make([][]string, len(g.needs))
	var scratch big.Int
	for node, name := range g.names {
		for _, group := range g.needs[node] {
			if chosen[node] && scratch.AndNot(&indirect[group], &kept[node]).Sign() != 0 {
				lost[group].Or(&lost[group], &scratch)
				waiters[group] = append(waiters[group], name)
			}
		}
	}

	var warnings []string
	more := 0
	for group := range waiters {
		if len(waiters[group]) == 0 {
			continue
		}
		if len(warnings) == maxWarnings {
			more++
			continue
		}
		var earlier, links []string
		for node, name := range g.names {
			if lost[group].Bit(node) == 1 {
				earlier = append(earlier, name)
			}
			if !chosen[node] && holds(g.needs[group], node) && scratch.And(&all[node], &lost[group]).Sign() != 0 {
				links = append(links, name)
			}
		}
		warnings = append(warnings, fmt.Sprintf("%s will not wait for %s: that order runs only through unselected %s; --transitive keeps it",
			listed(waiters[group]), listed(earlier), listed(links)))
	}
	if more > 0 {
		warnings = append(warnings, fmt.Sprintf("order is lost through unselected nodes in %s too", counted(more, "other rule")))
	}
	return warnings
}

// listed names the first few, and counts the rest.
func listed(names []string) string { return listedWith(names, "and") }

func listedWith(names []string, conjunction string) string {
	var words []string
	for i, name := range names {
		if i == maxListed && len(names) > maxListed+1 {
			words = append(words, fmt.Sprintf("%d more", len(names)-i))
			break
		}
		words = append(words, hive.Printable(name))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
