package deploy

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waggle/codegen"
	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
	"waggle/tests/awktest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

var names = []string{"a1", "a2", "a3", "b1", "b2", "c1"}

// A scenario is a hive, a run of it, and what the Go code makes of both.
type scenario struct {
	hive       hive.Hive
	graph      *graph.Graph
	transitive bool
	flags      []string
	failing    string
	order      graph.Order
}

var scenarios = rapid.Custom(func(t *rapid.T) scenario {
	s := scenario{hive: hive.Hive{Names: names, Nodes: map[string]hive.Node{}}, transitive: rapid.Bool().Draw(t, "transitive")}
	var rules []string
	for i, name := range rapid.Permutation(names).Draw(t, "names") {
		n := hive.Node{
			Name: name, TargetHost: name, Tags: []string{fmt.Sprint("t", i/2)},
			RebootTimeout: 1, ActivationTimeout: 1, HealthTimeout: 1, Rollback: hive.Rollback{Timeout: 1},
		}
		if i > 0 {
			n.DependsOn = rapid.SliceOfN(rapid.SampledFrom(rules), 0, 2).Draw(t, "dependsOn")
		}
		s.hive.Nodes[name], rules = n, append(rules, name)
		if i%2 == 1 {
			rules = append(rules, "@"+n.Tags[0])
		}
	}
	on := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(rules, "*", "[ab]?", "?1", "@t*", "!a1", "!@t1")), 1, 4).Draw(t, "on"), ", ")
	s.flags = append([]string{"--on", on}, rapid.SampledFrom([][]string{nil, {"--eager"}, {"-p", "1"}, {"--eager", "-p", "2"}}).Draw(t, "pace")...)
	s.failing = rapid.SampledFrom(append([]string{""}, names...)).Draw(t, "failing")

	selector, err := graph.ParseSelector(on)
	if err == nil {
		s.graph, err = graph.Resolve(s.hive)
	}
	if err != nil {
		t.Fatal(err)
	}
	selected, err := selector.Select(s.hive)
	if err != nil {
		t.Skip(err)
	}
	s.order = s.graph.Order(selected, s.transitive)
	return s
})

// awaited gives the selected nodes that a node waits for, through relays too.
func (s scenario) awaited(name string) []string {
	var all []string
	for _, group := range s.order.Groups {
		for _, member := range group.Members {
			if !slices.Contains(s.order.Waits[name], group.Name) {
				break
			} else if slices.Contains(s.order.Relays, member) {
				all = append(all, s.awaited(member)...)
			} else {
				all = append(all, member)
			}
		}
	}
	return all
}

// check compares a run with the scenario. events lists "start NAME" and "end NAME".
func (s scenario) check(t lab.T, output string, events []string) {
	t.Helper()
	blocked := map[string]bool{}
	for index, layer := range s.order.Layers {
		fixture.AssertContains(t, output, fmt.Sprintf("Layer %d: %s\n", index+1, strings.Join(layer, ", ")))
		for _, name := range layer {
			start := slices.Index(events, "start "+name)
			for _, other := range s.awaited(name) {
				blocked[name] = blocked[name] || blocked[other] || other == s.failing
				if start >= 0 && !slices.Contains(events[:start], "end "+other) {
					t.Errorf("%s started before %s had ended: %q", name, other, events)
				}
			}
			fixture.AssertEqual(t, name+" was skipped", start < 0, blocked[name])
		}
	}
	for _, name := range names {
		if slices.Contains(events, "start "+name) && !slices.Contains(slices.Concat(s.order.Layers...), name) {
			t.Errorf("%s is not selected, but was started", name)
		}
	}
}

// noteJobs keeps a script's selection and scheduling, and has its jobs only say
// when they run.
const noteJobs = `secure_store() { :; }
deploy_node() {
	begin_job
	say "start $node_name" >>"$EVENTS"
	sleep "0.0$((node % 3))"
	say "end $node_name" >>"$EVENTS"
	[ "$node_name" != "$FAILING" ] || end_job failed "on purpose"
	end_job done ''
}
main "$@"
`

func TestScriptOrdersAsGoDoes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		s := scenarios.Draw(t, "scenario")
		script, err := codegen.Script(plan.New(plan.Input{
			Settings: plan.Settings{Transitive: s.transitive}, Hive: s.hive, Graph: s.graph, Order: s.graph.Order(names, s.transitive),
		}), codegen.Options{})
		if err != nil {
			t.Fatal(err)
		}
		awk := rapid.SampledFrom(awktest.Commands()).Draw(t, "awk")
		shell := lab.Shells[rapid.SampledFrom(slices.Sorted(maps.Keys(lab.Shells))).Draw(t, "shell")]
		write("deploy", strings.TrimSuffix(string(script), "main \"$@\"\n")+"awk() { command "+awk+" \"$@\"; }\n"+noteJobs)
		write("events", "")

		args := shell.Args(filepath.Join(dir, "deploy"), s.flags...)
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+dir, "FAILING="+s.failing, "EVENTS="+filepath.Join(dir, "events"))
		output, err := cmd.CombinedOutput()
		events, readErr := os.ReadFile(filepath.Join(dir, "events"))
		if readErr != nil || (err != nil) != strings.Contains(string(events), "start "+s.failing+"\n") {
			t.Fatalf("%v, %v\n%s", err, readErr, output)
		}
		s.check(t, string(output), strings.Split(string(events), "\n"))
	})
}

// A saved plan's layers are worked out again from its groups when it is read.
func TestAPlanOrdersAsTheGraphDoes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := scenarios.Draw(t, "scenario")
		p := plan.New(plan.Input{Settings: plan.Settings{Goal: "keys", Transitive: s.transitive}, Hive: s.hive, Graph: s.graph, Order: s.order})
		if err := p.Validate(); err != nil {
			t.Fatal(err)
		}
		if slices.Reverse(p.Layers); len(p.Layers) > 1 && p.Validate() == nil {
			t.Fatalf("the layers pass in the wrong order too: %q", p.Layers)
		}
	})
}

func TestRandomHivesOnRealHosts(t *testing.T) {
	f := fixture.New(t)
	hosts := map[string]*lab.Host{}
	for _, name := range names {
		hosts[name] = f.Node(name, "")
	}
	for seed := range 6 {
		s := scenarios.Example(seed)
		for name, n := range s.hive.Nodes {
			var rules string
			for _, rule := range n.DependsOn {
				rules += lab.Quote(rule) + " "
			}
			f.Declare(name, fmt.Sprintf("tags = [ %q ]; dependsOn = [ %s];", n.Tags[0], rules))
			hosts[name].OnActivate(lab.Activation{Exit: map[bool]int{true: 1}[name == s.failing]})
		}
		compileFlags := map[bool][]string{true: {"--transitive"}}[s.transitive]
		f.ClearEvents()
		result := f.StartScript(lab.Shells["dash"], f.Compile(compileFlags...), append(s.flags, "--force")...).Wait()
		var events []string
		for _, e := range f.Events() {
			events = append(events, map[lab.Kind]string{lab.LoggedIn: "start ", lab.ActivationEnded: "end "}[e.Kind]+e.Host)
		}
		s.check(t, result.Stderr, events)
	}
}
