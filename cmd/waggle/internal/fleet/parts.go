package fleet

import (
	"fmt"
	"slices"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

// keep adds nodes that have been read. Reading a node is what brings up its other parts.
func (f *Fleet) keep(nodes map[string]hive.Node) {
	for name, n := range nodes {
		f.hive.Nodes[name] = n
		if !n.IsMain() {
			f.hive.Names = withName(f.hive.Names, name)
			if slices.Contains(f.hive.ByNameOnly, n.WrittenOn()) {
				f.hive.ByNameOnly = withName(f.hive.ByNameOnly, name)
			}
		}
	}
}

func withName(sorted []string, name string) []string {
	at, found := slices.BinarySearch(sorted, name)
	if found {
		return sorted
	}
	return slices.Insert(slices.Clone(sorted), at, name)
}

// admit gives the nodes that have to be read to know what these names mean. A Mac or a
// home beside the flake's hive joins it, if one of the names is its own.
func (f *Fleet) admit(names []string) (nodes []string, err error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, isNode := slices.BinarySearch(f.hive.Names, name)
		return isNode
	})
	if len(names) == 0 {
		return nil, nil
	}
	beside, err := f.beside()
	for _, name := range names {
		node, found := hive.NodeAmong(beside, name)
		if found {
			f.hive.Names, f.hive.ByNameOnly = withName(f.hive.Names, node), withName(f.hive.ByNameOnly, node)
		} else {
			node, found = hive.NodeAmong(f.hive.Names, name)
		}
		if found && !f.hasTried(node) {
			nodes = append(nodes, node)
		}
	}
	return nodes, err
}

func (f *Fleet) beside() (_ []string, err error) {
	if f.evaluator != nil && !f.knowsBeside {
		f.besideNames, err = f.evaluator.Beside(f.session.Ctx)
		f.knowsBeside = true
	}
	return f.besideNames, err
}

// withoutNodes is the error for a hive that is empty.
func (f *Fleet) withoutNodes() error {
	problem := hive.Problem{Message: "the hive has no nodes", Hint: "add one, or name another hive with -f"}
	if beside, err := f.beside(); err == nil && len(beside) > 0 {
		problem.Hint = fmt.Sprintf("name a Mac or a home, as in --on %q, or take all of them with -f '.#darwinConfigurations' or -f '.#homeConfigurations'", graph.Literal(beside[0]))
	}
	return problem
}

// AskPassword asks for the password that a selected node's interactiveSudo wants.
func (f *Fleet) AskPassword() error {
	if !slices.ContainsFunc(f.selected, func(name string) bool { return f.hive.Nodes[name].Target.AsksPassword }) {
		return nil
	}
	return f.session.AskPasswordFor(f.Plan(plan.Settings{}))
}
