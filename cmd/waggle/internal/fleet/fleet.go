// Package fleet takes a hive to a plan: it reads the nodes that a command needs,
// selects and orders them, and evaluates and builds their systems.
package fleet

import (
	"cmp"
	"fmt"
	"os"

	"waggle/cmd/waggle/internal/session"
	"waggle/graph"
	"waggle/hive"
	"waggle/nixeval"
	"waggle/plan"
)

// maxNodes is twice the size at which the compiler and the script are benchmarked.
const maxNodes = 10_000

// A Fleet is a hive on its way to a plan: read, resolved, selected and ordered.
type Fleet struct {
	session *session.Session
	source  nixeval.Source
	// evaluator is the source, unless mkDeploy has done the evaluating.
	evaluator *nixeval.Evaluator
	hive      hive.Hive
	graph     *graph.Graph
	selected  []string
	order     graph.Order
	nodeFlags []NodeFlag
	move      move
	// canary names the selected nodes among those of --canary.
	canary string
	// besideNames are the flake's Macs and homes, once knowsBeside is set.
	besideNames []string
	knowsBeside bool
	// rest is set while the unselected nodes are read beside the evaluation and the build.
	rest *rest
	// warned holds the options that have been warned of.
	warned map[string]bool
	// witnesses and prunes are the request's.
	witnesses, prunes bool
	// local is set when the one selected node is this machine.
	local bool

	systems map[string]hive.System
	failed  map[string]error
	// earlyPush is set if systems are copied while others build.
	earlyPush *earlyPush
	// announced is set once the console has said that systems are evaluated.
	announced bool
}

// open gives a fleet of which only the names are known.
func open(s *session.Session, r Request) (*Fleet, error) {
	f := &Fleet{session: s, systems: map[string]hive.System{}, failed: map[string]error{}, warned: map[string]bool{}}
	var err error
	switch {
	case r.Evaluated != "":
		f.source, err = nixeval.Load(r.Evaluated)
	case r.Revision != "":
		s.Console.Begin("Reading the hive at " + hive.Printable(r.Revision))
		f.evaluator, err = s.OpenRevision(r.Revision)
		f.source = f.evaluator
	default:
		s.Console.Begin("Reading the hive")
		f.evaluator, err = s.OpenHive()
		f.source = f.evaluator
	}
	if err != nil {
		return nil, err
	}
	if r.BuildsHere {
		f.evaluator.FetchWhileEvaluating()
	}
	if f.hive, err = f.source.Outline(s.Ctx); err != nil {
		return nil, err
	}
	if f.hive.Meta.PassesOverDeploy && r.Revision == "" {
		s.Console.Note("the flake's output deploy is not used; to take the nodes and settings of deploy-rs from it, add -f '.#deploy'")
	}
	if len(f.hive.Names) > maxNodes {
		return nil, hive.Problem{
			Message: fmt.Sprintf("the hive has %d nodes, and the most that one may have is %d", len(f.hive.Names), maxNodes),
			Hint:    "split it into several, and pick one with -f '.#NAME'",
		}
	}
	return f, nil
}

// Plan gives the plan for the selected nodes, with the systems that are known by now.
func (f *Fleet) Plan(settings plan.Settings) plan.Plan {
	failures := map[string]string{}
	for name := range f.failed {
		failures[name] = "its system could not be evaluated or built"
	}
	if !settings.Canary.IsZero() && f.canary == "" {
		settings.Waves = cmp.Or(settings.Waves, "1")
	}
	settings.Canary = plan.Selectors{f.canary}
	return plan.New(plan.Input{
		Settings: settings, Hive: f.hive, Graph: f.graph, Order: f.order,
		Systems: f.systems, Failures: failures, Local: f.local, Witnesses: f.witnesses,
	})
}

// Selected gives the sorted names of the selected nodes.
func (f *Fleet) Selected() []string { return f.selected }

// Graph gives the hive's graph, and Order the selected nodes' part of it.
func (f *Fleet) Graph() *graph.Graph { return f.graph }
func (f *Fleet) Order() graph.Order  { return f.order }

// Meta gives the hive's own settings.
func (f *Fleet) Meta() hive.Meta { return f.hive.Meta }

// Dir is the hive's folder. A fleet from mkDeploy has none, and cannot be asked.
func (f *Fleet) Dir() string { return f.evaluator.Dir() }

// Revision gives the hive's commit, if git has it, with -dirty if the hive differs from that.
func (f *Fleet) Revision() string {
	return cmp.Or(os.Getenv("WAGGLE_REVISION"), f.evaluator.Revision())
}

// Nix gives the options with which the hive is built.
func (f *Fleet) Nix() nixeval.Options { return f.evaluator.Options() }
