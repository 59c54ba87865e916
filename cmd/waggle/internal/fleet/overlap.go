package fleet

import (
	"os"
	"slices"
	"strings"
	"time"

	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/script"
	"waggle/graph"
	"waggle/hive"
	"waggle/nixeval"
	"waggle/plan"
)

// mostPushedAtOnce keeps their names within the size of one argument.
const mostPushedAtOnce = 200

// An earlyPush is how systems are copied while others still build.
type earlyPush struct {
	settings plan.Settings
	args     script.Arguments
}

// PushWhileBuilding has Prepare copy each system to its node once it is built. The run that
// follows copies whatever is left, so a push that fails is no error.
func (f *Fleet) PushWhileBuilding(settings plan.Settings, args script.Arguments) {
	f.earlyPush = &earlyPush{plan.Settings{Goal: "push", Parallel: settings.Parallel, Eager: true, TakeOver: settings.TakeOver}, args}
}

// pushAsBuilt starts to do that. Until stop has returned, the fleet must not be changed.
func (f *Fleet) pushAsBuilt() (stop func()) {
	if f.earlyPush == nil {
		return func() {}
	}
	p := f.Plan(f.earlyPush.settings)
	unbuilt := slices.DeleteFunc(slices.Clone(f.selected), func(name string) bool { return f.failed[name] != nil || p.Nodes[name].Derivation != "" })
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(500 * time.Millisecond):
			}
			built := f.builtOf(unbuilt)
			if len(built) == len(unbuilt) {
				return
			} else if len(built) > 0 {
				built = built[:min(len(built), mostPushedAtOnce)]
				unbuilt = slices.DeleteFunc(unbuilt, func(name string) bool { return slices.Contains(built, name) })
				f.push(p, built)
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// builtOf gives those of the nodes that have all they need. A path may exist while it is
// being built, so Nix is asked about those that do.
func (f *Fleet) builtOf(names []string) []string {
	var paths []string
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, err := os.Lstat(f.systems[name].Path)
		return err != nil
	})
	for _, name := range names {
		for _, path := range f.wanted(name) {
			paths = append(paths, path.Path)
		}
	}
	missing, err := nixeval.Missing(f.session.Ctx, paths, f.evaluator.Options())
	return slices.DeleteFunc(names, func(name string) bool {
		return err != nil || slices.ContainsFunc(f.wanted(name), func(path hive.StorePath) bool { return missing[path.Path] })
	})
}

func (f *Fleet) push(p plan.Plan, names []string) {
	rules := make([]string, len(names))
	for at, name := range names {
		rules[at] = graph.Literal(f.hive.Nodes[name].ExactName())
	}
	f.session.Console.Note("copying to " + console.Count(len(names), "node") + " while other systems build")
	script.RunInBackground(f.session, p, append(slices.Clone(f.earlyPush.args), "--on="+strings.Join(rules, ",")))
}
