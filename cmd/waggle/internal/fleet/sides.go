package fleet

import (
	"maps"
	"slices"

	"waggle/cmd/waggle/internal/problems"
	"waggle/hive"
)

// SelectInEither gives the sorted nodes that --on selects in two whole versions of a hive.
// A name or a tag need be in only one of them.
func SelectInEither(on []string, versions ...*Fleet) ([]string, error) {
	both := hive.Hive{Nodes: map[string]hive.Node{}}
	for _, f := range versions {
		for name, n := range f.hive.Nodes {
			both.Nodes[name] = hive.Node{Name: name, Part: n.Part, Tags: slices.Concat(both.Nodes[name].Tags, n.Tags)}
		}
	}
	both.Names = slices.Sorted(maps.Keys(both.Nodes))
	selector, err := parseSelector("--on", on)
	if err != nil || on == nil {
		return both.Names, err
	}
	names, err := selector.Select(both)
	return names, problems.Placed("--on", err)
}

// Nodes gives the nodes that have been read.
func (f *Fleet) Nodes() map[string]hive.Node { return maps.Clone(f.hive.Nodes) }

// Commit gives the hash of the request's Revision.
func (f *Fleet) Commit() string { return f.evaluator.Commit() }

// SystemsOf evaluates those of these nodes that the hive has, and builds them here if asked
// to. Each is in systems or in failed. They become the selection; the order stays as it was.
func (f *Fleet) SystemsOf(names []string, build bool) (systems map[string]hive.System, failed map[string]error, err error) {
	f.selected = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return f.hive.Nodes[name].Name == "" })
	if len(f.selected) == 0 {
		return nil, nil, nil
	}
	if err = f.evaluate(Building{NoBuildOnTarget: true}); err == nil && build {
		if err = f.buildFloating(); err == nil {
			err = f.build()
		}
	}
	f.session.Console.End()
	return f.systems, f.failed, err
}
