package fleet

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/problems"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/graph"
	"waggle/hive"
	"waggle/nixeval"
)

// evaluate gives each selected node a system, or an entry in failed.
func (f *Fleet) evaluate(flags Building) error {
	if flags.BuildOnTarget || flags.NoBuildOnTarget {
		for _, name := range f.selected {
			n := f.hive.Nodes[name]
			n.BuildOnTarget = flags.BuildOnTarget
			f.hive.Nodes[name] = n
		}
	}
	if err := f.evaluateSystems(f.selected); err != nil {
		return err
	}
	f.addLoginTools()
	return nil
}

// EvaluateOnly is Prepare for a script that is written without building anything.
func (f *Fleet) EvaluateOnly(flags Building) error {
	if err := f.evaluate(flags); err != nil {
		return err
	}
	if err := f.finishRest(); err != nil {
		return err
	}
	f.addLoginTools()
	for _, name := range f.floating() {
		f.failed[name] = floatingProblem(name, "use apply, bundle, or plan -o and then compile --plan")
	}
	return f.settle(flags)
}

// readAhead evaluates the selected systems before their nodes are read, if the
// names alone say which they are. That reads the nodes too.
func (f *Fleet) readAhead(selector graph.Selector, hostless bool) error {
	if f.evaluator == nil || selector.NeedsTags() {
		return nil
	}
	// A rule that matches nothing is told of later, when tags can be suggested too.
	names, _ := selector.Select(f.hive)
	if len(names) == 0 {
		return nil
	}
	f.announceEvaluation(names)
	return f.evaluator.ReadAhead(f.session.Ctx, names, hostless)
}

func (f *Fleet) announceEvaluation(names []string) {
	if f.evaluator != nil && !f.announced {
		f.session.Console.Begin("Evaluating " + console.Count(len(names), "system"))
	}
	f.announced = true
}

func (f *Fleet) evaluateSystems(names []string) (err error) {
	f.announceEvaluation(names)
	f.systems, f.failed, err = f.source.Systems(f.session.Ctx, names)
	return err
}

// PrepareFor is Prepare, or prepareTools for a script that holds no systems.
func (f *Fleet) PrepareFor(options codegen.Options, flags Building) error {
	if !options.NoSystems {
		return f.Prepare(flags)
	}
	if err := f.prepareTools(flags); err != nil || !f.prunes {
		return err
	}
	return f.addPaths()
}

// Prepare evaluates and builds all that the deployer needs. It builds even after
// an evaluation has failed, so that all errors are listed together.
func (f *Fleet) Prepare(flags Building) error {
	if err := f.evaluate(flags); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(f.failed)) {
		f.session.Console.Note(hive.Printable(name) + " does not evaluate; its error follows the build")
	}
	if err := f.buildFloating(); err != nil {
		return err
	}
	if err := f.build(); err != nil {
		return err
	}
	if err := f.buildForRest(); err != nil {
		return err
	}
	if flags.KeepResult {
		if err := f.keepResults(); err != nil {
			return err
		}
	}
	return f.settle(flags)
}

// buildForRest finishes the rest of the hive, and builds what ssh needs on the way to the peers that it brings.
func (f *Fleet) buildForRest() error {
	if f.rest == nil {
		return nil
	}
	before := maps.Clone(f.systems)
	if err := f.finishRest(); err != nil {
		return err
	}
	f.addLoginTools()
	if maps.EqualFunc(before, f.systems, func(a, b hive.System) bool { return slices.Equal(a.Tools, b.Tools) }) {
		return nil
	}
	return f.build()
}

// wanted gives the paths that a node needs built on the deployer.
func (f *Fleet) wanted(name string) []hive.StorePath {
	system := f.systems[name]
	if system.Path == "" || f.hive.Nodes[name].BuildOnTarget && system.Derivation != "" {
		return system.Tools
	}
	return append([]hive.StorePath{system.StorePath}, system.Tools...)
}

// floating gives the selected nodes whose system's path only a build will tell.
func (f *Fleet) floating() []string {
	return slices.DeleteFunc(slices.Clone(f.selected), func(name string) bool { return f.failed[name] != nil || f.systems[name].Path != "" })
}

func floatingProblem(node, hint string) hive.Problem {
	return hive.Problem{Node: node, Message: "its system depends on a content-addressed derivation, so its path is not known until it is built here", Hint: hint}
}

// buildFloating gives those nodes their paths, or an entry in failed.
func (f *Fleet) buildFloating() error {
	var derivations []string
	for _, name := range f.floating() {
		if f.hive.Nodes[name].BuildOnTarget {
			f.failed[name] = floatingProblem(name, "add --no-build-on-target; a remote builder can still build it")
		} else {
			derivations = append(derivations, f.systems[name].Derivation)
		}
	}
	if len(derivations) == 0 {
		return nil
	}
	roots, err := f.session.TempDir("")
	if err != nil {
		return err
	}
	f.session.Console.Begin("Building content-addressed systems")
	paths, broken, err := nixeval.BuildFloating(f.session.Ctx, derivations, roots, f.hive.Meta.MachinesFile, f.evaluator.Options())
	for _, name := range f.floating() {
		system := f.systems[name]
		if why := broken[system.Derivation]; why != nil {
			f.failed[name] = buildProblem(name, why)
		}
		system.StorePath = hive.StorePath{Path: paths[system.Derivation]}
		f.systems[name] = system
	}
	return err
}

func buildProblem(node string, why error) hive.Problem {
	return hive.Problem{Node: node, Message: "the build failed: " + why.Error()}
}

func (f *Fleet) build() error {
	var paths []hive.StorePath
	for _, name := range f.selected {
		paths = append(paths, f.wanted(name)...)
	}
	if len(paths) == 0 {
		return nil
	}
	roots, err := f.session.TempDir("")
	if err != nil {
		return err
	}
	f.session.Console.Begin("Building")
	stopPushing := f.pushAsBuilt()
	broken, err := nixeval.Build(f.session.Ctx, paths, roots, f.hive.Meta.MachinesFile, f.evaluator.Options())
	stopPushing()
	for _, name := range f.selected {
		for _, path := range f.wanted(name) {
			if why := broken[path.Path]; why != nil {
				f.failed[name] = errors.Join(f.failed[name], buildProblem(name, why))
			}
		}
	}
	return err
}

// settle refuses to go on with failed nodes, unless --keep-going says to.
func (f *Fleet) settle(flags Building) error {
	f.session.Console.End()
	err := problems.ByName(f.failed)
	if err != nil && flags.KeepGoing && len(f.failed) < len(f.selected) {
		f.session.Console.Fail(err)
		return nil
	}
	return err
}

// keepResults roots each built system where Colmena does.
func (f *Fleet) keepResults() error {
	dir := filepath.Join(f.evaluator.Dir(), ".gcroots")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("--keep-result: %w", err)
	}
	for _, name := range f.selected {
		if paths := f.wanted(name); f.failed[name] == nil && len(paths) > 0 && paths[0] == f.systems[name].StorePath {
			link := filepath.Join(dir, "node-"+strings.NewReplacer("%", "%25", "/", "%2F").Replace(name))
			if err := nixeval.Keep(f.session.Ctx, paths[0].Path, link, f.evaluator.Options()); err != nil {
				return fmt.Errorf("--keep-result: %w", err)
			}
		}
	}
	return nil
}

// PrintSystems prints the name and the system of each node that has one.
func (f *Fleet) PrintSystems() error {
	var b strings.Builder
	for _, name := range f.selected {
		if f.failed[name] == nil {
			fmt.Fprintf(&b, "%s\t%s\n", hive.Printable(name), f.systems[name].Path)
		}
	}
	if err := files.Write("-", []byte(b.String()), 0); err != nil || len(f.failed) == 0 {
		return err
	}
	return session.ExitCode(1)
}
