package codegen

import (
	"slices"
	"strings"
	"testing"

	"waggle/plan"
)

// A misspelled word would make a rule hold never, or always.
func TestRulesAndTheHelpNameOnlyFlagsAndGoals(t *testing.T) {
	words := slices.Clone(helpOrder)
	for _, rule := range plan.Rules {
		words = append(words, strings.Fields(rule.If+" "+rule.And+" "+rule.Unless)...)
	}
	for _, word := range words {
		_, isFlag := plan.FlagNamed(word)
		if !isFlag && !slices.ContainsFunc(plan.GoalTable, func(g plan.Goal) bool { return g.Name == word }) {
			t.Errorf("%q is neither a flag nor a goal", word)
		}
	}
}

// showSettings takes the place of a script's main.
const showSettings = `main() {
	trap - EXIT
	set -fu
	take_environment
	set_constants
	reset_workspace
	reset_messages
	read_settings "$@"
	eval "say \"$(cat shown)\""
}
`

func TestTheScriptReadsItsSettings(t *testing.T) {
	compiled := plan.Settings{
		Goal: "boot", Force: true, PruneKeys: true, InstallBootloader: true, Soak: "2m",
		WaveFlags: plan.WaveFlags{Canary: plan.Selectors{"a"}},
	}
	const steps = "$goal/$spelled_goal/$force/$prune/$installs_loader/$canary/$soak_seconds/$halt"
	for at, c := range []struct{ flags, shown, want string }{
		{"", steps, "boot/boot/yes/yes/yes/a/120/first"},
		{"--canary b --canary=c --no-force --soak 1h --halt soon,fail=5%", steps, "boot/boot//yes/yes/b,c/3600/5%"},
		{"--halt 1", "$halt", "1"},
		{"--halt 10%", "$halt", "10%"},
		{"--halt 0", "", "error: --halt: cannot use \"0\"\nhint: write N or N%, which mean soon,fail=N and soon,fail=N%, or never; a change under way is never cut short"},
		{"rollback", steps, "rollback/rollback/////0/never"},
		{"--rollback r", steps, "switch//yes////0/never"},
		{"exec --rolling -- true", steps + "/$parallel", "rolling/exec/////0/first/1"},
		{"switch -p3 --on a -mwhy --resume r --no-substitutes", "${retry_base#* }", "switch -p 3 -m why --no-substitutes"},
		{"test", "", "error: --install-bootloader goes only with switch or boot"},
		{"--no-waves --soak 1s", "", "error: --soak is the time between two waves\nhint: add --waves or --canary"},
		{"-p x", "", "error: -p: \"x\" is not a number of nodes\nhint: 0 means no limit"},
		{"--frce", "", "error: unknown flag --frce\nhint: did you mean \"--force\"?"},
		{"rollbak", "", "error: unknown goal \"rollbak\"\nhint: did you mean \"rollback\"?"},
		{"web", "", "error: unknown goal \"web\"\nhint: --help lists the goals; nodes are picked with --on"},
		{"--since", "", "error: unknown flag --since\nhint: --help lists the flags"},
	} {
		p := layered("a b c")
		p.Settings = compiled
		run := runAltered(t, shells[at%len(shells)], p, showSettings, map[string]string{"shown": c.shown}, strings.Fields(c.flags)...)
		if got := run.stdout + run.stderr; got != c.want+"\n" {
			t.Errorf("%q gives %q, want %q", c.flags, got, c.want)
		}
	}
}
