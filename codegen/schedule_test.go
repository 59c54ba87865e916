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
	for name, c := range map[string]struct {
		nodes, flags string
		limited      []string
		acts         acts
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
		"deferred for good": {nodes: "a b:a", limited: []string{"a"}, acts: acts{"a": "consult turn; outcome=deferred"}, ends: "a skipped, b skipped", exit: 1},
	} {
		underEachShell(t, name, func(t *testing.T, shell string) {
			run := runAltered(t, shell, planOf(c.nodes, c.limited), actOut, c.acts, append(strings.Fields(c.flags), "--report", "report")...)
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
