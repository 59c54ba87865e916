package codegen

import (
	"strings"
	"testing"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

// chooseSteps takes the place of a run's pool. It prints what the floor "decide" makes of the file facts.
const chooseSteps = `run_pool() {
	load_node 1
	sed 's/^/waggle /' facts >"$job.facts"
	decide
	chosen_action=''
	! has_step activate || chosen_action=" for $action"
	say "$verdict [$steps]$chosen_action${owed:+, owes $owed}${disturbs:+, disturbs}${problem:+: $problem}${pending:+: $pending}"
	exit 0
}
`

func TestTheChoiceOfSteps(t *testing.T) {
	const (
		old       = "running /old; booted /old; profile /old"
		copied    = old + "; present yes"
		same      = "running NEW; booted NEW; profile NEW; present yes"
		kernel    = "; booted.kernel /a; target.kernel /b"
		inhibited = `; running.inhibitors {"dbus":"a"}; target.inhibitors {"dbus":"b"}`
		triable   = "; fallback 1 /old; target.systemd /systemd-260.1"
		trial     = "; trial.system NEW; trial.fallback /old; trial.profile /old; trial.boot /old; trial "
		switched  = "change [profile activate verify] for switch, owes system, disturbs"
		rebooted  = "change [profile activate reboot verify] for boot, owes system, disturbs"
	)
	command := []hive.Arg{{"true"}}
	guarded := plan.Node{RollbackTimeout: 60}
	full := plan.Node{
		Checks: []plan.Check{{Command: command}},
		Keys:   []hive.Key{{Name: "key", Command: command, UploadAt: "pre-activation"}},
		Hooks:  []plan.Hook{{When: "before", On: "target", Command: command}, {When: "after", On: "target", Command: command}},
	}
	for name, c := range map[string]struct {
		flags, facts, want string
		node               plan.Node
	}{
		"a new system":            {facts: old, want: "change [copy profile activate verify] for switch, owes system, disturbs"},
		"one that was copied":     {facts: copied, want: switched},
		"the same system":         {facts: same, want: "unchanged []"},
		"forced":                  {flags: "--force", facts: same, want: "change [activate verify] for switch, owes system, disturbs"},
		"a switch after test":     {facts: "running NEW; booted /old; profile /old; present yes", want: switched},
		"a switch after boot":     {facts: "running /old; booted /old; profile NEW; present yes", want: "change [activate verify] for switch, owes system, disturbs"},
		"test":                    {flags: "test", facts: copied, want: "change [activate verify] for test, owes system, disturbs"},
		"boot":                    {flags: "boot", facts: copied, want: "change [profile activate verify] for boot, owes system, disturbs"},
		"boot twice":              {flags: "boot", facts: "running /old; booted /old; profile NEW; present yes", want: "unchanged []"},
		"push":                    {flags: "push", facts: old, want: "change [copy]"},
		"push twice":              {flags: "push", facts: copied, want: "unchanged []"},
		"a rehearsal":             {flags: "dry-activate", facts: copied, node: full, want: "change [activate] for dry-activate"},
		"a kernel, no policy":     {facts: copied + kernel, want: switched + ": reboot pending: kernel changed"},
		"a kernel, if needed":     {flags: "--reboot-if-needed", facts: copied + kernel, want: rebooted},
		"no need to reboot":       {flags: "--reboot-if-needed", facts: copied, want: switched},
		"a reboot all over":       {flags: "--reboot", facts: same, want: "change [reboot verify], owes system, disturbs"},
		"never rebooted":          {flags: "--reboot", facts: copied, node: plan.Node{Reboot: hive.RebootNever}, want: switched},
		"always rebooted":         {facts: copied, node: plan.Node{Reboot: hive.RebootAlways}, want: rebooted},
		"always, if changed":      {facts: same, node: plan.Node{Reboot: hive.RebootAlways}, want: "unchanged []"},
		"an inhibitor":            {facts: copied + inhibited, want: "conflict []: the change cannot be made live: switch inhibitor dbus a -> b"},
		"past it by force":        {flags: "--force", facts: copied + inhibited, want: switched},
		"past it by a reboot":     {flags: "--reboot-if-needed", facts: copied + inhibited, want: rebooted},
		"another platform":        {facts: copied + "; machine Linux aarch64; target.platform x86_64-linux", want: "conflict []: the system is built for x86_64-linux, but the node is aarch64"},
		"another deploy":          {facts: copied + "; holder someone", want: "conflict []: another deploy holds this node: someone"},
		"another's machine":       {facts: copied + "; name db; other-name in-hive", want: "conflict []: this machine is the node db of the hive"},
		"taking it over":          {flags: "--take-over", facts: copied + "; name db; other-name in-hive", want: switched},
		"a rename":                {facts: copied + "; name www; other-name gone", want: switched},
		"no answer":               {facts: "unreachable no route", want: "undecided []"},
		"built on the node":       {facts: old, node: plan.Node{Derivation: newSystem + ".drv"}, want: "undecided [build]"},
		"a failed activation":     {facts: same + "; unfinished-live yes", want: "change [activate verify] for switch, owes system, disturbs"},
		"an unfinished change":    {facts: same + "; owed system", want: "change [verify], owes system"},
		"a trial boot":            {flags: "--reboot", facts: copied + triable, node: guarded, want: "change [arm reboot verify confirm], owes system, disturbs"},
		"one after a switch":      {flags: "switch --reboot", facts: copied + triable, node: guarded, want: "change [activate arm reboot verify confirm] for test, owes system, disturbs"},
		"none on that loader":     {flags: "--reboot", facts: copied + triable + "; unprotected why", node: guarded, want: rebooted},
		"none of the same system": {flags: "--reboot", facts: same + triable, node: guarded, want: "change [reboot verify], owes system, disturbs"},
		"one that is under way":   {facts: "running NEW; booted NEW; profile /old; present yes" + trial + "running", want: "change [verify confirm], owes system, disturbs"},
		"one that has failed":     {flags: "test", facts: copied + trial + "failed", want: "change [activate next-boot verify] for test, owes system, disturbs"},
		"no room in the store":    {facts: old + "; store-free 1024; store-needs 2048", want: "conflict []: the system does not fit into /nix: it needs 2.0 MiB, and has 1.0 MiB"},
		"it may compress":         {facts: old + "; store-free 1024; store-needs 2048; store-gives why", want: "change [copy profile activate verify] for switch, owes system, disturbs"},
		"room once it is freed":   {facts: copied + "; boot-free 10; boot-freed 90; boot-needs 100", want: switched},
		"every step": {
			facts: old, node: full,
			want: "change [copy before early-keys profile activate verify keys health after] for switch, owes system after drained, disturbs",
		},
		"nothing new runs no hooks": {facts: same, node: full, want: "unchanged [keys health]"},
		"owed hooks":                {facts: same + "; owed after drained", node: full, want: "change [verify keys health after], owes after drained"},
		"a changed key":             {facts: same + "; new-keys yes", node: full, want: "change [keys health], owes keys, disturbs"},
		"an upload of it":           {flags: "keys", facts: old + "; new-keys yes", node: full, want: "change [keys health], owes keys, disturbs"},
		"no keys":                   {flags: "--no-keys", facts: same, node: full, want: "unchanged [health]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.node.System = newSystem
			p := plan.Plan{
				Layers: [][]string{{"web"}}, Nodes: map[string]plan.Node{"web": c.node}, Others: []string{"db"},
				Logins: []graph.Login{{ID: plan.LoginID("web"), Node: "web", Host: "node.invalid"}},
			}
			facts := strings.NewReplacer("; ", "\n", "NEW", newSystem).Replace("boot-id 1; described yes; " + c.facts + "; ")
			if run := runAltered(t, shells[len(name)%len(shells)], p, chooseSteps, map[string]string{"facts": facts}, strings.Fields(c.flags)...); run.stdout != c.want+"\n" {
				t.Errorf("got %q, want %q\n%s", run.stdout, c.want, run.stderr)
			}
		})
	}
}
