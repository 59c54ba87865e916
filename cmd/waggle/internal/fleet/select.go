package fleet

import (
	"errors"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/problems"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/graph"
	"waggle/hive"
	"waggle/nixeval"
)

// Select reads as much of the hive as the request needs, and selects and orders its nodes.
func Select(s *session.Session, r Request) (*Fleet, error) {
	f, err := selectNodes(s, r)
	// A command that works from the nodes' own records needs only the way to them, which the last commit has too.
	if errors.As(err, new(unreadable)) && (r.Purpose == ToVisit || r.Purpose == ToVisitInOrder) && r.Needs == Deployments && s.Ctx.Err() == nil {
		if config, before := nixeval.LastCommit(s.Ctx, s.Hive); config != "" {
			hint := "add -f " + string(codegen.Quote(config))
			if before != nil {
				hint = "run " + spell(before) + ", and then " + hint
			}
			return nil, errors.Join(err, hive.Problem{Message: "the working tree does not evaluate", Hint: "to read its last commit, " + hint})
		}
	}
	return f, err
}

// unreadable marks an error in the hive itself.
type unreadable struct{ error }

func (u unreadable) Unwrap() []error { return problems.In(u.error) }

func selectNodes(s *session.Session, r Request) (*Fleet, error) {
	selector, err := parseSelector("--on", r.On)
	if err != nil {
		return nil, err
	}
	go codegen.Prepare()
	f, err := open(s, r)
	if err != nil {
		return nil, unreadable{err}
	}
	if r.Perhaps != "" && slices.Contains(f.hive.Names, r.Perhaps) {
		r.On = append(r.On, r.Perhaps)
		if selector, err = parseSelector("--on", r.On); err != nil {
			return nil, err
		}
	}
	f.nodeFlags, f.witnesses, f.prunes = r.NodeFlags, r.Witnesses, r.Prunes
	if r.Purpose == ToDeploy && r.On == nil && !f.hive.Meta.AllowApplyAll {
		return nil, hive.Problem{Message: "this hive sets meta.allowApplyAll = false", Hint: "pick the nodes with --on"}
	}
	named, err := f.admit(selector.Names())
	if err != nil {
		return nil, err
	}
	if len(f.hive.Names) == 0 {
		return nil, f.withoutNodes()
	}
	if err := f.read(named, named); err != nil {
		return nil, unreadable{err}
	}
	wanted := f.hive.Names
	if name, single := selector.SingleName(); single && !r.readsEveryNode() {
		if node, found := hive.NodeAmong(wanted, name); found {
			wanted = []string{node}
		}
	}
	if r.Purpose.obeysLimits() && (!r.NoWholeHive || r.Prunes) {
		f.beginRest(wanted)
	}
	if r.Needs == Systems {
		if err := f.readAhead(selector, !r.Purpose.reachesNodes()); err != nil {
			return nil, err
		}
	}
	// Without a node's options, nobody can tell its tags, or the order that runs through it.
	var needed []string
	if r.On != nil && !selector.NeedsTags() && !r.Transitive {
		needed, _ = selector.Select(f.hive) // Its error comes below.
	}
	if err := f.read(wanted, needed); err != nil {
		return nil, unreadable{err}
	}

	if r.Purpose.obeysLimits() && f.hasLimits() {
		// Whom a limit counts is known only from every node's tags.
		f.beginRest(wanted)
	}

	var unmatched error
	f.selected = slices.DeleteFunc(slices.Clone(f.hive.Names), func(name string) bool { return slices.Contains(f.hive.ByNameOnly, name) })
	if r.On != nil {
		f.selected, unmatched = selector.Select(f.hive)
	}
	if err := errors.Join(f.resolve(), problems.Placed("--on", unmatched)); err != nil {
		return nil, err
	}
	if !r.TargetHost.IsZero() {
		if err := f.beginMove(r.TargetHost); err != nil {
			return nil, err
		}
	}
	if r.Purpose.reachesNodes() {
		if err := f.dropHostless(); err != nil {
			return nil, err
		}
	}
	if r.Purpose.ownsMachines() {
		if err := errors.Join(f.graph.SharedMachines(f.selected)...); err != nil {
			return nil, err
		}
	}
	if err := f.findCanary(r.Canary); err != nil {
		return nil, err
	}
	f.order = f.graph.Order(f.selected, r.Transitive)
	for _, warning := range f.order.Warnings {
		if r.Purpose.keepsOrder() {
			s.Console.Warn(warning)
		}
	}
	if r.Needs == Deployments {
		return f, f.finishRest()
	}
	return f, nil
}

func (f *Fleet) dropHostless() error {
	f.selected = slices.DeleteFunc(f.selected, func(name string) bool {
		hostless := f.hive.Nodes[name].TargetHost == ""
		if hostless {
			f.session.Console.Note(hive.Printable(name) + " is left out, since its deployment.targetHost is null")
		}
		return hostless
	})
	if len(f.selected) == 0 {
		return hive.Problem{Message: "no selected node has a deployment.targetHost", Hint: "such a node is deployed on itself, with waggle apply-local"}
	}
	return nil
}

// parseSelector reads a flag that may be repeated. Without it, the selector is zero.
func parseSelector(flag string, texts []string) (graph.Selector, error) {
	if texts == nil {
		return graph.Selector{}, nil
	}
	selector, err := graph.ParseSelector(strings.Join(texts, ","))
	return selector, problems.Placed(flag, err)
}

func spell(command []string) string {
	var words []string
	for _, word := range command {
		words = append(words, string(codegen.Quote(word)))
	}
	return strings.Join(words, " ")
}
