package graph

import (
	"slices"
	"strings"
)

// Order is the order of a selection of nodes.
type Order struct {
	// Layers holds the nodes at each depth, sorted.
	Layers [][]string
	// Groups is sorted by name. Each has members, and something waits for it.
	Groups []Group
	// Waits gives the sorted names of the groups that a node or relay waits
	// for. One that waits for nothing has no entry.
	Waits map[string][]string
	// Relays are the unselected nodes that pass order on between selected ones.
	// They stand in Groups and Waits, are never deployed, and add no depth.
	Relays []string
	// Waves, if the caller sets them, are the batches in which the nodes are deployed. Render shows them.
	Waves [][]string
	// Warnings tell of order that is lost with the unselected nodes.
	Warnings []string
}

// Group is the nodes that one rule makes others wait for.
type Group struct {
	// Name is unique, and reads as the rule.
	Name string `json:"name"`
	// Members holds selected nodes and relays, sorted.
	Members []string `json:"members"`
}

// Order puts the selected nodes in layers. Order that passes through an
// unselected node is kept when transitive is set, and else warned of.
func (g *Graph) Order(selected []string, transitive bool) Order {
	chosen := make([]bool, len(g.needs))
	for _, name := range selected {
		if node, known := g.node(name); known {
			chosen[node] = true
		}
	}
	o := Order{Waits: map[string][]string{}}
	present := slices.Clone(chosen)
	if between := g.between(chosen); transitive {
		for _, node := range between {
			present[node] = true
			o.Relays = append(o.Relays, g.names[node])
		}
	} else if len(between) > 0 {
		o.Warnings = g.lostOrder(chosen)
	}

	// after is the first layer that may follow a vertex.
	after := make([]int, len(g.needs))
	for _, vertex := range g.sorted {
		if g.isNode(vertex) && !present[vertex] {
			continue
		}
		for _, needed := range g.needs[vertex] {
			after[vertex] = max(after[vertex], after[needed])
			present[vertex] = present[vertex] || present[needed]
		}
		if chosen[vertex] {
			after[vertex]++
		}
	}

	o.Layers = make([][]string, slices.Max(append(after, 0)))
	listed := make([]bool, len(g.needs))
	for node, name := range g.names {
		if chosen[node] {
			o.Layers[after[node]-1] = append(o.Layers[after[node]-1], name)
		}
		for _, group := range g.needs[node] {
			if !present[node] || !present[group] {
				continue
			}
			o.Waits[name] = append(o.Waits[name], g.labels[group])
			if !listed[group] {
				listed[group] = true
				o.Groups = append(o.Groups, Group{Name: g.labels[group], Members: g.members(group, present)})
			}
		}
		slices.Sort(o.Waits[name])
	}
	slices.SortFunc(o.Groups, func(a, b Group) int { return strings.Compare(a.Name, b.Name) })
	return o
}

func (g *Graph) members(group int, present []bool) []string {
	var names []string
	for _, node := range g.needs[group] {
		if present[node] {
			names = append(names, g.names[node])
		}
	}
	return names
}

// between gives the unchosen nodes that lie on a path from one chosen node to another.
func (g *Graph) between(chosen []bool) []int {
	follows, precedes := slices.Clone(chosen), slices.Clone(chosen)
	for _, vertex := range g.sorted {
		for _, needed := range g.needs[vertex] {
			follows[vertex] = follows[vertex] || follows[needed]
		}
	}
	for _, vertex := range slices.Backward(g.sorted) {
		for _, needed := range g.needs[vertex] {
			precedes[needed] = precedes[needed] || precedes[vertex]
		}
	}
	var nodes []int
	for node := range g.names {
		if !chosen[node] && follows[node] && precedes[node] {
			nodes = append(nodes, node)
		}
	}
	return nodes
}
