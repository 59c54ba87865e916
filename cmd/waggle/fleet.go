package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"waggle/graph"
	"waggle/hive"
	"waggle/nixeval"
	"waggle/plan"
)

// maxNodes is twice the size at which the compiler and the script are benchmarked.
const maxNodes = 10_000

// A fleet is a hive on its way to a plan: read, resolved, selected and ordered.
type fleet struct {
	*session
	source nixeval.Source
	// evaluator is the source, unless mkDeploy has done the evaluating.
	evaluator *nixeval.Evaluator
	hive      hive.Hive
	graph     *graph.Graph
	selected  []string
	order     graph.Order

	systems map[string]hive.System
	failed  map[string]error
	// announced is set once the console has said that systems are evaluated.
	announced bool
}

func (s *session) openHive() (*nixeval.Evaluator, error) {
	e, err := nixeval.Open(s.ctx, s.globals.Config, s.nixOptions())
	if err == nil {
		s.cleanups = append(s.cleanups, e.Close)
	}
	return e, err
}

// openFleet gives a fleet of which only the names are known. If evaluated is
// set, it is the file that mkDeploy wrote.
func (s *session) openFleet(evaluated string) (*fleet, error) {
	f := &fleet{session: s, systems: map[string]hive.System{}, failed: map[string]error{}}
	var err error
	if evaluated != "" {
		f.source, err = nixeval.Load(evaluated)
	} else {
		s.console.begin("Reading the hive")
		f.evaluator, err = s.openHive()
		f.source = f.evaluator
	}
	if err != nil {
		return nil, err
	}
	if f.hive, err = f.source.Outline(s.ctx); err != nil {
		return nil, err
	}
	if len(f.hive.Names) == 0 {
		return nil, hive.Problem{Message: "the hive has no nodes", Hint: "add one, or name another hive with -f"}
	}
	if len(f.hive.Names) > maxNodes {
		return nil, hive.Problem{
			Message: fmt.Sprintf("the hive has %d nodes, and the most that one may have is %d", len(f.hive.Names), maxNodes),
			Hint:    "split it into several, and pick one with -f '.#NAME'",
		}
	}
	return f, nil
}

// A request says which nodes a command wants.
type request struct {
	selectFlags
	evaluated string
	// guarded commands obey meta.allowApplyAll.
	guarded bool
	// hostless nodes are selected too, by a command that reaches no node.
	hostless bool
	// whole reads every node, also when one is selected by name.
	whole bool
	// unordered commands are not warned of order that is lost.
	unordered bool
	// deploys refuses nodes that are one machine, as each would undo the other.
	deploys bool
	// systems says that the selected nodes' systems will be asked for next.
	systems bool
}

func (s *session) selectFleet(r request) (*fleet, error) {
	selector, err := parseSelector("--on", r.On)
	if err != nil {
		return nil, err
	}
	f, err := s.openFleet(r.evaluated)
	if err != nil {
		return nil, err
	}
	if r.guarded && r.On == nil && !f.hive.Meta.AllowApplyAll {
		return nil, hive.Problem{Message: "this hive sets meta.allowApplyAll = false", Hint: "pick the nodes with --on"}
	}
	if r.systems {
		if err := f.readAhead(selector, r.hostless); err != nil {
			return nil, err
		}
	}
	wanted := f.hive.Names
	if name, single := selector.SingleName(); single && !r.whole && !r.WholeHive && slices.Contains(wanted, name) {
		wanted = []string{name}
	}
	// Without a node's options, nobody can tell its tags, or the order that runs through it.
	var needed []string
	if r.On != nil && !selector.NeedsTags() && !r.Transitive {
		needed, _ = selector.Select(f.hive) // Its error comes below.
	}
	if err := f.read(wanted, needed); err != nil {
		return nil, err
	}

	var unmatched error
	if f.selected = slices.Clone(f.hive.Names); r.On != nil {
		f.selected, unmatched = selector.Select(f.hive)
	}
	if err := errors.Join(f.resolve(), placed("--on", unmatched)); err != nil {
		return nil, err
	}
	if !r.hostless {
		if err := f.dropHostless(); err != nil {
			return nil, err
		}
	}
	if r.deploys {
		if err := errors.Join(f.graph.SharedMachines(f.selected)...); err != nil {
			return nil, err
		}
	}
	f.order = f.graph.Order(f.selected, r.Transitive)
	for _, warning := range f.order.Warnings {
		if !r.unordered {
			s.console.warn(warning)
		}
	}
	return f, nil
}

func (f *fleet) dropHostless() error {
	f.selected = slices.DeleteFunc(f.selected, func(name string) bool {
		hostless := f.hive.Nodes[name].TargetHost == ""
		if hostless {
			f.console.note(hive.Printable(name) + " is left out, since its deployment.targetHost is null")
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
	return selector, placed(flag, err)
}

// placed puts the place in front of each of the problems in err.
func placed(place string, err error) error {
	var all []error
	for _, problem := range problemsIn(err) {
		all = append(all, fmt.Errorf("%s: %w", place, problem))
	}
	return errors.Join(all...)
}

// namesPerFlag keeps a list of names far below the 128 KiB that Linux allows one argument.
const namesPerFlag = 500

// scriptFlags gives the script the run's flags. A script knows only the nodes
// that it holds, so a flag's selector reaches it as their names.
func (f *fleet) scriptFlags(flags runFlags) (arguments, error) {
	args := flags.args()
	var problems []error
	for _, flag := range flags.nodeFlags() {
		rules, err := f.selectedAmong(flag)
		problems = append(problems, err)
		for part := range slices.Chunk(rules, namesPerFlag) {
			args = args.value(flag.name, strings.Join(part, ","))
		}
	}
	return args, errors.Join(problems...)
}

// selectedAmong gives a rule for each selected node that the flag holds for.
func (f *fleet) selectedAmong(flag nodeFlag) ([]string, error) {
	selector, err := parseSelector(flag.name, flag.selectors)
	if err != nil || flag.selectors == nil {
		return nil, err
	}
	names, err := selector.Select(f.hive)
	var rules []string
	for _, name := range names {
		if _, isSelected := slices.BinarySearch(f.selected, name); isSelected {
			rules = append(rules, graph.Literal(name))
		}
	}
	return rules, placed(flag.name, err)
}

func (f *fleet) plan(settings plan.Settings, local bool) plan.Plan {
	failures := map[string]string{}
	for name := range f.failed {
		failures[name] = "its system could not be evaluated or built"
	}
	return plan.New(plan.Input{
		Settings: settings, Hive: f.hive, Graph: f.graph, Order: f.order,
		Systems: f.systems, Failures: failures, Local: local,
	})
}
