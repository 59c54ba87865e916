package codegen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

// givenFacts makes a script reach no node, and take what each is like from a file that
// is named after its state.
const givenFacts = `connect() { :; }
leave_node() { :; }
list_closures() { :; }
look_at_node() { seen_running='' && cat "${node_name%%.*}" >"$job.facts"; }
find_held_nodes() { say "another member is down" >"$work/$(head -n 1 "$work/selected").held"; }
`

const newSystem = "/nix/store/00000000000000000000000000000000-new"

func factsOf(system string, more ...string) string {
	return "waggle " + strings.Join(append(more, "boot-id 1", "described yes", "running "+system, "booted "+system, "profile "+system), "\nwaggle ") + "\n"
}

var states = map[string]string{
	"same":    factsOf(newSystem, "present yes"),
	"changed": factsOf("/old"),
	"kernel":  factsOf("/old", "booted.kernel /a", "target.kernel /b"),
	"away":    "waggle unreachable no route\n",
	"wrong":   "waggle broken it is not NixOS\nwaggle advice install it\n",
}

// everyKindOfNode has a node STATE.REBOOT for each state and each deployment.reboot,
// with all that can give it a step. Those with a new kernel wait for others.
func everyKindOfNode(settings plan.Settings) plan.Plan {
	p := plan.Plan{Settings: settings, Nodes: map[string]plan.Node{}, Layers: make([][]string, 2)}
	command := []hive.Arg{{"true"}}
	for _, state := range slices.Sorted(maps.Keys(states)) {
		for _, reboot := range []hive.Reboot{hive.RebootUnset, hive.RebootAlways, hive.RebootIfNeeded, hive.RebootNever} {
			name, layer := state+"."+string(reboot), 0
			n := plan.Node{
				System: newSystem, Reboot: reboot, Checks: []plan.Check{{Command: command}},
				Keys:  []hive.Key{{Name: "key", Command: command, UploadAt: "pre-activation"}},
				Hooks: []plan.Hook{{When: "before", On: "target", Command: command}, {When: "after", On: "target", Command: command}},
			}
			if state == "kernel" {
				n.After, layer = []string{"away.never", "jump host away.never", "same.*"}, 1
			}
			p.Nodes[name], p.Layers[layer] = n, append(p.Layers[layer], name)
			p.Logins = append(p.Logins, graph.Login{ID: plan.LoginID(name), Node: name, Host: "node.invalid"})
		}
	}
	p.Groups = []graph.Group{
		{Name: "away.never", Members: []string{"away.never"}}, {Name: "jump host away.never", Members: []string{"away.never"}},
		{Name: "same.*", Members: []string{"same.", "same.always", "same.if-needed", "same.never"}},
	}
	return p
}

// dryRun gives what the script prints for a plan, and the looks in its events.
func dryRun(t *testing.T, p plan.Plan, facts map[string]string, flags ...string) (string, map[string]plan.Look) {
	t.Helper()
	run := runAltered(t, "sh", p, givenFacts, facts, append(flags, "--dry-run", "--events", "events")...)
	if run.exit != 0 {
		t.Fatalf("exit %d:\n%s", run.exit, run.stderr)
	}
	looks := map[string]plan.Look{}
	for line := range bytes.Lines(run.file(t, "events")) {
		var e struct {
			Event, Node string
			Look        plan.Look
		}
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		if e.Event == "look" {
			looks[e.Node] = e.Look
		}
	}
	return run.stdout, looks
}

// TestGoAndTheRuntimeAgree holds together what each of them works out for itself:
// the reboot policy, the order of steps, and the rendering of a plan.
func TestGoAndTheRuntimeAgree(t *testing.T) {
	for _, goal := range append([]string{""}, plan.Goals...) {
		for _, reboot := range []string{"", plan.RebootAll, plan.RebootIfNeeded} {
			settings := plan.Settings{Goal: goal, Reboot: reboot}
			if settings.Validate() != nil {
				continue
			}
			t.Run(goal+","+reboot, func(t *testing.T) {
				p := everyKindOfNode(settings)
				shown, looks := dryRun(t, p, states)
				agreeOnReboots(t, p, looks)
				agreeOnSteps(t, p, looks)
				p.SetLooks(looks)
				if diff := cmp.Diff(p.Text(false), shown); diff != "" {
					t.Errorf("(-plan +dry run):\n%s", diff)
				}
			})
		}
	}
}

// agreeOnReboots requires the policy in the opening comment to be the one that the script follows.
func agreeOnReboots(t *testing.T, p plan.Plan, looks map[string]plan.Look) {
	policies := map[string]string{
		"no no no no": "never", "no no yes maybe": "if needed", "no yes yes maybe": "with every change", "yes yes yes maybe": "even if unchanged",
	}
	synopsis := strings.Join(p.Synopsis(nil), "\n") + "\n"
	for name := range p.Nodes {
		if own, isSame := strings.CutPrefix(name, "same."); isSame {
			seen := fmt.Sprint(looks[name].Reboots, " ", looks["changed."+own].Reboots, " ", looks["kernel."+own].Reboots, " ", looks["away."+own].Reboots)
			if !strings.Contains(synopsis, name+" at node.invalid\n    reboots: "+policies[seen]+"\n") {
				t.Errorf("with deployment.reboot %q the script reboots: %s, but the comment says:\n%s", own, seen, synopsis)
			}
		}
	}
}

var explainedStep = regexp.MustCompile(`(?m)^  ([a-z-]+) +\[`)

// agreeOnSteps requires the script's steps to be among those that explain gives a
// node that has not been looked at, and in their order.
func agreeOnSteps(t *testing.T, p plan.Plan, looks map[string]plan.Look) {
	for name := range p.Nodes {
		text, err := p.Explain(name)
		if err != nil {
			t.Fatal(err)
		}
		var possible []string
		for _, match := range explainedStep.FindAllStringSubmatch(text, -1) {
			possible = append(possible, match[1])
		}
		taken := looks[name].Steps
		explained := slices.DeleteFunc(slices.Compact(possible), func(step string) bool { return !slices.Contains(taken, step) })
		if !slices.Equal(explained, taken) || strings.HasPrefix(name, "changed.") && len(taken) == 0 {
			t.Errorf("the script gives %s the steps %q, but explain says:\n%s", name, taken, text)
		}
	}
}
