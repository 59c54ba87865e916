package fleet

import (
	"cmp"
	"regexp"
	"slices"

	"waggle/hive"
	"waggle/plan"
)

var storePaths = regexp.MustCompile(`/[0-9a-df-np-sv-z]{32}-[\w+.?=-]+`)

// prepareTools is Prepare for a run that moves no system. A system is evaluated
// only to learn the store paths that a node's commands name.
func (f *Fleet) prepareTools(flags Building) error {
	names := slices.DeleteFunc(slices.Clone(f.selected), func(name string) bool { return !namesStorePath(f.hive.Nodes[name]) })
	if len(names) > 0 {
		if err := f.evaluateSystems(names); err != nil {
			return err
		}
	}
	for name, system := range f.systems {
		f.systems[name] = hive.System{Tools: system.Tools}
	}
	return f.PrepareLogins(flags)
}

// PrepareLogins builds the store paths that ssh needs on the way to the nodes,
// and any other tools that are known by now.
func (f *Fleet) PrepareLogins(flags Building) error {
	f.addLoginTools()
	if err := f.build(); err != nil {
		return err
	}
	return f.settle(flags)
}

// PrepareToCompare gives the nodes the paths of their systems, and builds only what PrepareLogins does.
func (f *Fleet) PrepareToCompare() error {
	if err := f.PrepareLogins(Building{}); err != nil {
		return err
	}
	return f.addPaths()
}

// addPaths gives the nodes the paths of their systems, once all that they need has been built.
func (f *Fleet) addPaths() error {
	built := f.systems
	if err := f.evaluateSystems(f.selected); err != nil {
		return err
	}
	for name, system := range f.systems {
		f.systems[name] = hive.System{StorePath: system.StorePath, Tools: built[name].Tools}
	}
	return f.settle(Building{})
}

func namesStorePath(n hive.Node) bool {
	words := []hive.Arg{{n.Target.Activate}}
	for _, key := range n.Keys {
		words = append(append(words, key.File), key.Command...)
	}
	for _, check := range n.HealthChecks {
		words = append(words, check.Command...)
	}
	for _, hook := range n.Hooks.ByOption() {
		words = append(words, hook.Command...)
	}
	return slices.ContainsFunc(words, func(word hive.Arg) bool { return storePaths.MatchString(word.String()) })
}

// addLoginTools gives each selected node the store paths in the sshOptions of all
// that its job logs in to: itself, its jump hosts, its site, its mates, the nodes of its hooks, and the members of its limits.
func (f *Fleet) addLoginTools() {
	if f.graph == nil {
		return
	}
	onRoute := func(name string) (tools []hive.StorePath) {
		for _, login := range f.graph.Route(name) {
			if login.ID == plan.LoginID(login.Node) {
				tools = append(tools, f.hive.Nodes[login.Node].SSHTools...)
			}
		}
		return tools
	}
	forLimits := map[string][]hive.StorePath{}
	for _, limit := range f.graph.Limits(f.selected) {
		var tools []hive.StorePath
		for _, member := range limit.Members {
			tools = append(tools, onRoute(member)...)
		}
		tools = distinct(tools)
		for _, member := range limit.Members {
			for _, name := range append(f.graph.Mates(member), member) {
				forLimits[name] = append(forLimits[name], tools...)
			}
		}
	}
	for _, name := range f.selected {
		tools := slices.Concat(onRoute(name), onRoute(f.graph.Site(name)), forLimits[name])
		for _, mate := range f.graph.Mates(name) {
			tools = append(tools, onRoute(mate)...)
		}
		for _, hook := range f.hive.Nodes[name].Hooks.ByOption() {
			tools = append(tools, onRoute(hook.Node)...)
		}
		if len(tools) > 0 && f.failed[name] == nil {
			system := f.systems[name]
			system.Tools = distinct(append(tools, system.Tools...))
			f.systems[name] = system
		}
	}
}

func distinct(tools []hive.StorePath) []hive.StorePath {
	slices.SortFunc(tools, func(a, b hive.StorePath) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Compact(tools)
}
