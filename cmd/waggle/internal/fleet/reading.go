package fleet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/problems"
	"waggle/graph"
	"waggle/hive"
)

// read adds these nodes to the hive, and those that they need in turn. If needed is
// set, only the faults of those nodes and of their routes are errors, and any other
// node with one is noted as broken.
func (f *Fleet) read(names, needed []string) error {
	var faults []error
	names = slices.DeleteFunc(slices.Clone(names), f.hasTried)
	for len(names) > 0 {
		nodes, err := f.source.Nodes(f.session.Ctx, names)
		if err != nil && (needed == nil || f.session.Ctx.Err() != nil) {
			return err
		}
		faults = append(faults, problems.In(err)...)
		f.keep(nodes)
		for _, name := range names {
			if _, isRead := nodes[name]; !isRead {
				f.hive.Broken = append(f.hive.Broken, name)
			}
		}
		slices.Sort(f.hive.Broken)
		if names = graph.Unread(f.hive); len(names) == 0 {
			// If the other outputs are broken, resolve reports that the name matches no node.
			names, _ = f.admit(graph.UnknownDependencies(f.hive))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return f.doWithoutBroken(f.withRoutes(needed), faults)
}

// hasTried reports whether a node has been read, or found to be broken.
func (f *Fleet) hasTried(name string) bool {
	_, isRead := f.hive.Nodes[name]
	return isRead || slices.Contains(f.hive.Broken, name)
}

// doWithoutBroken warns of the broken nodes, unless one of them is needed.
func (f *Fleet) doWithoutBroken(needed map[string]bool, faults []error) error {
	if slices.ContainsFunc(f.hive.Broken, func(name string) bool { return needed[name] }) {
		return errors.Join(slices.DeleteFunc(faults, func(fault error) bool {
			var problem hive.Problem
			return errors.As(fault, &problem) && problem.Node != "" && !needed[problem.Node]
		})...)
	}
	f.setAside(f.hive.Broken)
	return nil
}

// setAside warns of nodes that cannot be read, and notes them as broken.
func (f *Fleet) setAside(broken []string) {
	if len(broken) == 0 {
		return
	}
	var names []string
	for _, name := range broken {
		names = append(names, hive.Printable(name))
		delete(f.hive.Nodes, name)
		f.hive.Broken = withName(f.hive.Broken, name)
	}
	f.session.Console.Warn(hive.Problem{
		Message: fmt.Sprintf("cannot read the unselected %s: such a node counts as down in every limit that could match it", strings.Join(names, ", ")),
		Hint:    "waggle check shows what is wrong",
	}.Error())
	// A node behind a broken jump host has no route either.
	for before := 0; before < len(f.hive.Broken); {
		before = len(f.hive.Broken)
		for name, n := range f.hive.Nodes {
			if slices.Contains(f.hive.Broken, n.JumpHost) {
				delete(f.hive.Nodes, name)
				f.hive.Broken = withName(f.hive.Broken, name)
			}
		}
	}
}

// withRoutes gives these nodes, and those that their routes name.
func (f *Fleet) withRoutes(names []string) map[string]bool {
	found, part := map[string]bool{}, hive.Hive{Names: f.hive.Names, Nodes: map[string]hive.Node{}}
	for ; len(names) > 0; names = graph.Unread(part) {
		for _, name := range names {
			n := f.hive.Nodes[name]
			// These could bring up every node.
			n.DependsOn = nil
			found[name], part.Nodes[name] = true, n
		}
	}
	return found
}

// resolve works out the graph. An option that the hive declares itself need not
// mean what Waggle's does, so a value there that makes no sense is only warned of.
func (f *Fleet) resolve() (err error) {
	for again := true; again; {
		f.graph, err = graph.Resolve(f.hive)
		again = false
		for _, fault := range problems.In(err) {
			var problem hive.Problem
			if errors.As(fault, &problem) && f.ignoreOwn(problem) {
				again = true
			}
		}
	}
	// A module in the defaults gives every node the same.
	warnOnce := func(problem hive.Problem) {
		if !f.warned[problem.Option] {
			f.session.Console.Warn(problem.Error())
		}
		f.warned[problem.Option] = true
	}
	for _, name := range f.hive.Names {
		for _, problem := range f.hive.Nodes[name].Ignored {
			problem.Hint = "the hive declares this option itself, and Waggle goes on without it on every node where it cannot use the value"
			warnOnce(problem)
		}
		for _, problem := range f.hive.Nodes[name].Unknown {
			warnOnce(problem)
		}
	}
	return err
}

// ignoreOwn unsets the option that a problem lies in, if the hive declares it.
func (f *Fleet) ignoreOwn(problem hive.Problem) bool {
	n := f.hive.Nodes[problem.Node]
	option := strings.TrimPrefix(problem.Option, "deployment.")
	if option == "copyVia.node" {
		option = "copyVia"
	} else if strings.HasPrefix(option, "hooks.") && strings.HasSuffix(option, ".on") {
		option = "hooks"
	}
	switch {
	case !slices.Contains(n.OwnOptions, option):
		return false
	case option == "dependsOn" && n.DependsOn != nil:
		n.DependsOn = nil
	case option == "jumpHost" && n.JumpHost != "":
		n.JumpHost = ""
	case option == "copyVia" && n.CopyVia.Node != "":
		n.CopyVia = hive.CopyVia{}
	case option == "hooks":
		n.Hooks = hive.Hooks{}
	case option == "maxUnavailable" && n.MaxUnavailable != nil:
		n.MaxUnavailable = nil
	default:
		return false
	}
	n.Ignored = append(n.Ignored, problem)
	f.hive.Nodes[problem.Node] = n
	return true
}
