package fleet

import (
	"fmt"
	"slices"

	"waggle/cmd/waggle/internal/console"
	"waggle/graph"
	"waggle/hive"
)

// A move is the value of --target-host, and the node and the machine that it is for.
type move struct {
	to            graph.Address
	node, machine string
}

// beginMove gives the one selected node another address.
func (f *Fleet) beginMove(to graph.Address) error {
	var nodes []string
	for _, name := range f.selected {
		nodes = append(nodes, f.hive.Nodes[name].WrittenOn())
	}
	if nodes = slices.Compact(slices.Sorted(slices.Values(nodes))); len(nodes) != 1 {
		return hive.Problem{Message: fmt.Sprintf("--target-host is for one node, and %s are selected", console.Count(len(nodes), "node")), Hint: "name the node with --on"}
	}
	f.move = move{to, nodes[0], f.graph.Machine(nodes[0])}
	return f.moveMachine()
}

// moveMachine gives that address to each part of the machine that has been read.
func (f *Fleet) moveMachine() error {
	if f.move.to.IsZero() {
		return nil
	}
	for name, n := range f.hive.Nodes {
		if n.WrittenOn() == f.move.node || n.Place() != f.hive.Nodes[f.move.node].Place() && n.TargetHost != "" && f.graph.Machine(name) == f.move.machine {
			f.hive.Nodes[name] = f.move.to.GivenTo(n)
		}
	}
	return f.resolve()
}
