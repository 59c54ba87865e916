package codegen

import (
	"fmt"
	"strings"
	"testing"
)

// givenHistories makes a script read each node's history from the file of its name, and
// print what a rollback would do in place of doing it.
const givenHistories = `history_node() {
	{ cat "$node_name" && say "${node_may_be_offline:+waggle excused yes}"; } >"$job.facts"
}
reopen_run() {
	echo '{ read_record("aim", $0, aim); print aim["system"], aim["goal"], aim["asked_reboot"], aim["node"] }' >"$work/show.awk"
	run_awk fields records show -- "$work/aims"
	sed -n 's/\(has failed in run [0-9]*\).*/\1/p' "$work/warnings"
	exit 0
}
`

// historyOf gives the facts of a node with those changes, such as "1 /a>/b boot". Each has the
// digit that its run's id repeats, the systems, and any of a goal, "reboots", "keys", "failed", "at:MINUTE",
// and "run:DIGIT" or "to:DIGIT" for a rollback. A run begins in the minute of its digit, whatever its deployer's clock shows.
// A change that is "untimed" has no time by the node's clocks, as in version 1.
func historyOf(changes string) string {
	if changes == "away" {
		return "waggle unreachable no route\n"
	}
	var facts strings.Builder
	var running, profile string
	for change := range strings.SplitSeq(changes, ";") {
		words := strings.Fields(change)
		if words[0] == "cut" {
			facts.WriteString("waggle entry cut\n")
			continue
		}
		from, system, _ := strings.Cut(words[1], ">")
		if running == "" {
			running, profile = from, from
		}
		run, minute, goal, steps, undoes, keys := strings.Repeat(words[0], 16), words[0], "switch", "activate", "", ""
		result, stamp := "done", stampOf(int(words[0][0]-'0'))
		for _, word := range words[2:] {
			switch name, value, _ := strings.Cut(word, ":"); name {
			case "run", "to":
				undoes = name + " " + strings.Repeat(value, 16)
			case "at":
				minute = value
			case "failed":
				result = word
			case "untimed":
				stamp = ""
			case "keys":
				keys = "yes"
			case "reboots":
				steps = "reboot"
			default:
				goal = word
			}
		}
		fmt.Fprintf(&facts, "waggle entry change\trun=%s\tsystem=%s\tfrom=%s\tfrom_profile=%s\tgeneration=1\ttime=2026-01-01T00:0%s:00.000Z\tby=ops\t"+
			"goal=%s\tundoes=%s\taction=%[6]s\tof_a_later_release=1\tsteps=%[8]s\tkeys=%s\t%send\n",
			run, system, running, profile, minute, goal, undoes, steps, keys, stamp)
		if goal != "boot" {
			running = system
		}
		if goal != "test" {
			profile = system
		}
		fmt.Fprintf(&facts, "waggle entry result\trun=%s\tresult=%s\trunning=%s\tprofile=%s\tlast_generation=1\t%send\n", run, result, running, profile, stamp)
	}
	return fmt.Sprintf("%swaggle running %s\nwaggle profile %s\nwaggle boot-id b\nwaggle uptime 900.00\nwaggle clock 900\nwaggle asked-between 0.00 0.01\nwaggle end 0\n",
		&facts, running, profile)
}

func stampOf(minute int) string {
	return fmt.Sprintf("boot_id=b\tuptime=%d.00\tclock=%[1]d\t", 60*minute)
}

func TestTheChoiceOfARollback(t *testing.T) {
	for name, c := range map[string]struct{ x, y, flags, want, refusal string }{
		"only the newest run's nodes":  {x: "1 /a>/b; 2 /b>/c", y: "1 /a>/b", want: "/b switch x"},
		"the newest of the selected":   {x: "1 /a>/b; 2 /b>/c", y: "1 /a>/b", flags: "--on y", want: "/a switch y"},
		"runs that share no node":      {x: "2 /a>/b", y: "1 /a>/b", want: "/a switch x"},
		"a deployer's clock is behind": {x: "1 /a>/b at:9; 2 /b>/c", y: "1 /a>/b at:9", want: "/b switch x"},
		"finishing":                    {x: "1 /a>/b; 2 /b>/a run:1", y: "1 /a>/b", want: "/a switch x /a switch y"},
		"no further back":              {x: "1 /a>/b; 2 /b>/c; 3 /c>/b run:2", y: "1 /a>/b", want: "/b switch x"},
		"finishing --to":               {x: "1 /a>/b; 2 /b>/c; 4 /c>/b to:1", y: "1 /a>/b; 3 /b>/d", want: "/b switch x /b switch y"},
		"--to, on another's node":      {x: "2 /a>/b; 4 /b>/c", y: "1 /a>/b; 3 /b>/d; 4 /d>/e", flags: "--to 2222", want: "/b switch x /b switch y"},
		"--to, with nothing since":     {x: "2 /a>/b; 3 /b>/c", y: "1 /a>/b", flags: "--to 2222", want: "/b switch x"},
		"a staged system":              {x: "1 /a>/b boot", y: "1 /a>/b test", want: "/a boot x /a test y"},
		"one that was booted since":    {x: "1 /a>/b boot; 2 /a>/b reboot reboots", y: "1 /a>/b boot", want: "/a switch if-needed x /a boot y"},
		"without a reboot":             {x: "1 /a>/b reboots", y: "1 /a>/a", flags: "--no-reboot", want: "/a switch x"},
		"what was staged stays gone":   {x: "1 /a>/b boot; 2 /a>/c; 3 /c>/a run:2", y: "1 /a>/a", want: "/a switch x"},
		"staged, and then switched to": {x: "1 /a>/b boot; 2 /a>/b", y: "1 /a>/a", want: "/a switch x"},
		"to a system that has failed":  {x: "1 /a>/b failed; 2 /b>/c", y: "1 /a>/a", want: "/b switch x x: the system that it goes back to has failed in run 11111111"},
		"a run by name":                {x: "1 /a>/b; 2 /b>/b keys", y: "away", flags: "--run 1111", want: "/a switch x"},
		"a node that may be away":      {x: "1 /a>/b", y: "away", flags: "--allow-unreachable y --run 1111", want: "/a switch x"},
		"a rollback that has failed":   {x: "1 /a>/b boot; 2 /a>/a run:1 boot failed", y: "1 /a>/a", want: "/a boot x"},

		"one that may not":         {x: "1 /a>/b", y: "away", refusal: "y cannot be looked at, so the newest run is not known"},
		"a run that may be hidden": {x: "1 /a>/b", y: "away", flags: "--allow-unreachable y", refusal: "offline: y\nhint: no node was changed; if this is the run that you mean, add --run 1111111111111111"},
		"runs in no known order":   {x: "2 /a>/b untimed", y: "1 /a>/b untimed", refusal: "choose one of these:\n  deploy rollback --run 2222222222222222 --on 'x'"},
		"only keys":                {x: "1 /a>/b; 2 /b>/b keys", y: "1 /a>/b", refusal: "changed only keys"},
		"an unknown run":           {x: "1 /a>/b", y: "1 /a>/b", flags: "--to 2222", refusal: "has the run or the commit 2222 in its history"},
		"a short history":          {x: "1 /a>/b", y: "cut; 3 /c>/d", flags: "--to 1111", refusal: "y: its history does not reach back"},
		"an edited history":        {x: "1 /a$(x)>/b", y: "1 /a>/b", refusal: "x: its history is damaged"},
		"not an id":                {x: "1 /a>/b", y: "1 /a>/b", flags: "--to yesterday", refusal: "is not the id of a run"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			awk := awks[len(c.x)%len(awks)]
			files := map[string]string{"x": historyOf(c.x), "y": historyOf(c.y)}
			run := runAltered(t, shells[len(name)%len(shells)], planOf("x y", nil), givenHistories+underAwk(awk), files, append([]string{"rollback"}, strings.Fields(c.flags)...)...)
			if got := strings.Join(strings.Fields(run.stdout), " "); got != c.want || (run.exit == 2) != (c.refusal != "") || !strings.Contains(run.stderr, c.refusal) {
				t.Errorf("under %s: got %q and exit %d, want %q%s\n%s", awk, got, run.exit, c.want, c.refusal, run.stderr)
			}
		})
	}
}
