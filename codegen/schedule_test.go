package codegen

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"waggle/graph"
	"waggle/plan"
)

// actOut takes the place of a node's job. It notes +NAME and -NAME in the file trace,
// and between the two runs the shell commands in the file NAME.
const actOut = `deploy_node() {
	begin_job
	say "+$node_name" >>trace
	outcome=done
	[ ! -e "$node_name" ] || eval "$(cat "$node_name"); :"
	say "-$node_name" >>trace
	end_job "$outcome" ''
}
size_waves() { :; }
await() {
	for _ in $(seq 600); do grep -qx -- "$1" trace && return; sleep 0.05; done
	outcome=failed
}
`

// planOf reads nodes such as "a b c:a,b", of which c waits for a and b.
func planOf(nodes string, limited []string) plan.Plan {
	p := plan.Plan{Nodes: map[string]plan.Node{}, Layers: make([][]string, 1)}
	for node := range strings.FieldsSeq(nodes) {
		name, after, _ := strings.Cut(node, ":")
		n := plan.Node{System: newSystem, ActivationTimeout: 1, After: strings.Fields(strings.ReplaceAll(after, ",", " "))}
		p.Nodes[name], p.Layers[0] = n, append(p.Layers[0], name)
		p.Groups = append(p.Groups, graph.Group{Name: name, Members: []string{name}})
		p.Logins = append(p.Logins, graph.Login{ID: plan.LoginID(name), Node: name, Host: "node.invalid"})
	}
	if limited != nil {
		p.Limits = []graph.Limit{{Name: "limited", Max: 1, Members: limited}}
	}
	return p
}

func TestTheScheduler(t *testing.T) {
	type acts = map[string]string
	const fails = "outcome=failed"
	// The node b has the vertex 2.
	const heldBy2 = `consult turn; say "holders $node 2" >&3; grep -qx -- -b trace || outcome=deferred`
	for name, c := range map[string]struct {
		nodes, flags string
		limited      []string
		// spares is that field of the run, which only a way back sets.
		spares string
		acts   acts
		// trace lists events in the order in which they must come, and ends the nodes that are not done.
		trace, ends string
		exit        int
	}{
		"a chain":                  {nodes: "c b:c a:b", trace: "+c -c +b -b +a -a"},
		"one at a time":            {nodes: "a b c", flags: "-p 1", trace: "+a -a +b -b +c -c"},
		"a layer at once":          {nodes: "a b", acts: acts{"a": "await -b"}, trace: "+b -b -a"},
		"a layer waits for all":    {nodes: "a b c:a", acts: acts{"b": "await -a"}, trace: "-a -b +c"},
		"eager":                    {nodes: "a b c:a", flags: "--eager", acts: acts{"b": "await -c"}, trace: "-a +c -c -b"},
		"the longest chain first":  {nodes: "a b c:b d:c", flags: "--eager -p 1", trace: "+b +c +a +d"},
		"a failure blocks its own": {nodes: "a b c:a d:b e:c,d", acts: acts{"a": fails}, trace: "-a +d", ends: "a failed, c skipped, e skipped", exit: 1},
		"unchanged releases":       {nodes: "a b:a", acts: acts{"a": "outcome=unchanged"}, trace: "-a +b", ends: "a unchanged"},
		"rolled back does not":     {nodes: "a b:a", acts: acts{"a": "outcome=rolled-back"}, ends: "a rolled-back, b skipped", exit: 1},
		"a worker with no result":  {nodes: "a b:a", acts: acts{"a": "exit 0"}, ends: "a unknown, b skipped", exit: 1},
		"halt":                     {nodes: "a b c", flags: "-p 1 --halt soon,fail=2", acts: acts{"a": fails, "b": fails}, ends: "a failed, b failed, c skipped", exit: 1},
		"halt at a share":          {nodes: "a b c d", flags: "-p 1 --halt soon,fail=25%", acts: acts{"b": fails}, ends: "b failed, c skipped, d skipped", exit: 1},
		"allowed to be offline":    {nodes: "a b:a c", flags: "--allow-unreachable a", acts: acts{"a": "outcome=unreachable"}, ends: "a unreachable, b skipped"},
		"not allowed to be":        {nodes: "a b:a", acts: acts{"a": "outcome=unreachable"}, ends: "a unreachable, b skipped", exit: 1},
		"an interrupt":             {nodes: "a b:a", acts: acts{"a": `kill -TERM "$$"`}, trace: "+a -a", ends: "b skipped", exit: 143},
		"a result after a signal": {
			nodes: "a", exit: 143,
			acts: acts{"a": `consult turn; sleep 0.2; kill -TERM "$$"; sleep 0.2; tell_result done '' 1.000; exit`},
		},
		"a job that is left": {nodes: "a b:a", acts: acts{"a": `leave_job "cannot write"`}, ends: "a failed, b skipped", exit: 1},
		"a limit":            {nodes: "a b z", limited: []string{"a", "b"}, acts: acts{"a": "await -z"}, trace: "-z -a +b"},
		"deferred until a repair": {
			nodes: "a b", limited: []string{"a", "b"}, trace: "+a -a +b -b +a -a",
			acts: acts{"a": "consult turn; grep -qx -- -b trace || outcome=deferred"},
		},
		"an offline node is spared": {
			nodes: "a b:a c d:c", spares: "offline", flags: "--allow-unreachable a", acts: acts{"a": "outcome=unreachable", "c": fails},
			trace: "-a +b", ends: "a unreachable, c failed, d skipped", exit: 1,
		},
		"but not a member that it holds back": {
			nodes: "a b c:a,b d:c", limited: []string{"a", "b"}, spares: "offline", flags: "--allow-unreachable a",
			acts: acts{"a": "outcome=unreachable", "b": "consult turn; set_result blocker=1; outcome=deferred"},
			ends: "a unreachable, b skipped, c skipped, d skipped", exit: 1,
		},
		"all are spared": {nodes: "a b:a", spares: "all", acts: acts{"a": fails}, trace: "-a +b", ends: "a failed", exit: 1},
		"a holder goes ahead": {
			nodes: "a b:a c:b", limited: []string{"a", "b"}, spares: "offline", acts: acts{"a": heldBy2}, trace: "+a -a +b -b +a -a +c",
		},
		"and its own waiters keep their order": {
			nodes: "a b:a c:b", limited: []string{"a", "b"}, spares: "offline", flags: "--eager", acts: acts{"a": heldBy2}, trace: "+a -a +b -b +a -a +c",
		},
		"a holder that fails ahead": {
			nodes: "a b:a c:b", limited: []string{"a", "b"}, spares: "offline", acts: acts{"a": heldBy2, "b": fails}, ends: "b failed, c skipped", exit: 1,
		},
		"a held node that fails after it": {
			nodes: "a b:a c:b", limited: []string{"a", "b"}, spares: "offline", acts: acts{"a": fails + ";" + heldBy2}, ends: "a failed, c skipped", exit: 1,
		},
		"a holder that repairs nothing": {
			nodes: "a b:a c:b", limited: []string{"a", "b"}, spares: "all", acts: acts{"a": heldBy2 + "; outcome=deferred"}, trace: "-b +a +c", ends: "a skipped", exit: 1,
		},
		"a layer gives way to a repair": {
			nodes: "a b:z z c:a", limited: []string{"a", "b"}, acts: acts{"a": `consult turn; say "holders $node 3" >&3; grep -qx -- -b trace || outcome=deferred`},
			trace: "+a -a +b -b +a -a +c",
		},
		"no holder goes ahead in a deploy": {nodes: "a b:a", limited: []string{"a", "b"}, acts: acts{"a": heldBy2}, ends: "a skipped, b skipped", exit: 1},
		"an offline canary":                {nodes: "a b:a c", flags: "--canary b --allow-unreachable b", acts: acts{"b": "outcome=unreachable"}, ends: "b unreachable, c skipped", exit: 1},
		"a canary behind an offline node":  {nodes: "a b c:a,b d", flags: "--canary c --allow-unreachable b", acts: acts{"b": "outcome=unreachable"}, ends: "b unreachable, c skipped, d skipped", exit: 1},
		"one of two canaries is offline":   {nodes: "a b c", flags: "--canary a,b --allow-unreachable b", acts: acts{"b": "outcome=unreachable"}, trace: "-a +c", ends: "b unreachable"},
		"deferred for good":                {nodes: "a b:a", limited: []string{"a"}, acts: acts{"a": "consult turn; outcome=deferred"}, ends: "a skipped, b skipped", exit: 1},
	} {
		underEachShell(t, name, func(t *testing.T, shell string) {
			sparing := "push_ahead() { set_run spares=" + c.spares + "; }\n"
			run := runAltered(t, shell, planOf(c.nodes, c.limited), actOut+sparing, c.acts, append(strings.Fields(c.flags), "--report", "report")...)
			var report struct {
				Nodes map[string]struct{ Status string }
			}
			if err := json.Unmarshal(run.file(t, "report"), &report); err != nil || len(report.Nodes) != len(strings.Fields(c.nodes)) {
				t.Fatalf("%v in: %s", err, run.file(t, "report"))
			}
			var ends []string
			for name, node := range report.Nodes {
				if node.Status != "done" {
					ends = append(ends, name+" "+node.Status)
				}
			}
			if slices.Sort(ends); strings.Join(ends, ", ") != c.ends || run.exit != c.exit {
				t.Errorf("got %q and exit %d, want %q and %d\n%s", ends, run.exit, c.ends, c.exit, run.stderr)
			}
			trace := strings.Fields(string(run.file(t, "trace")))
			rest := trace
			for event := range strings.FieldsSeq(c.trace) {
				at := slices.Index(rest, event)
				if at < 0 {
					t.Fatalf("got the events %q, want among them %q", trace, c.trace)
				}
				rest = rest[at+1:]
			}
		})
	}
}

func TestASignalThatKillsAJobAtItsStartEndsTheRun(t *testing.T) {
	// The job meets the signal before it can ignore it, as the script does.
	const struck = `ignore_signals() {
	[ -z "$run_pool" ] || { kill -TERM $$; sh -c 'kill -TERM $PPID'; sleep 5; }
}
`
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			run := runAltered(t, shell, planOf("a b:a", nil), actOut+struck, nil)
			if run.exit != 143 || !strings.Contains(run.stdout, "1 skipped") {
				t.Errorf("got exit %d, want 143 and a summary:\n%s%s", run.exit, run.stdout, run.stderr)
			}
		})
	}
}
