package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"waggle/cmd/waggle/internal/problems"
	"waggle/hive"
)

// A rest is the reading of the nodes that a run on one name does not need for its route. Any of
// them may declare a limit on that node, or be on its machine.
type rest struct {
	names []string
	read  func() (map[string]hive.Node, error)
}

// beginRest starts to read all nodes but these. Under --eval-node-limit it only notes them.
func (f *Fleet) beginRest(wanted []string) {
	names := slices.DeleteFunc(slices.Clone(f.hive.Names), func(name string) bool {
		_, isWanted := slices.BinarySearch(wanted, name)
		return isWanted || f.hasTried(name)
	})
	if f.rest != nil || len(names) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(f.session.Ctx)
	read := sync.OnceValues(func() (map[string]hive.Node, error) { return f.source.Nodes(ctx, names) })
	f.rest = &rest{names, read}
	var reading sync.WaitGroup
	if f.session.Nix.EvalNodeLimit == 0 {
		reading.Go(func() { _, _ = read() }) // finishRest takes the result.
	}
	f.session.BeforeClosing(func() {
		cancel()
		reading.Wait()
	})
}

func (f *Fleet) hasLimits() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.hive.Nodes)), func(n hive.Node) bool { return len(n.MaxUnavailable) > 0 })
}

// finishRest adds those nodes to the graph. Whatever is wrong with one of them only makes it a broken node.
func (f *Fleet) finishRest() error {
	if f.rest == nil {
		return nil
	}
	r := f.rest
	f.rest = nil
	nodes, _ := r.read() // A node that is missing is broken, and check says why.
	if err := f.session.Ctx.Err(); err != nil {
		return err
	}
	late := slices.DeleteFunc(slices.Clone(r.names), f.hasTried)
	maps.DeleteFunc(nodes, func(name string, _ hive.Node) bool { return f.hasTried(name) })
	for name, n := range nodes {
		// No order of this run goes through them.
		n.DependsOn = nil
		nodes[name] = n
	}
	f.keep(nodes)
	broken := slices.DeleteFunc(late, f.hasTried)
	for {
		f.setAside(broken)
		err := f.resolve()
		if err == nil {
			return f.moveMachine()
		}
		if broken = faultyAmong(nodes, err); len(broken) == 0 {
			return err
		}
		maps.DeleteFunc(nodes, func(name string, _ hive.Node) bool { return slices.Contains(broken, name) })
	}
}

// faultyAmong gives those of the nodes in which the error's problems lie.
func faultyAmong(nodes map[string]hive.Node, err error) (names []string) {
	for _, fault := range problems.In(err) {
		var problem hive.Problem
		if errors.As(fault, &problem) && nodes[problem.Node].Name != "" && !slices.Contains(names, problem.Node) {
			names = append(names, problem.Node)
		}
	}
	return names
}
