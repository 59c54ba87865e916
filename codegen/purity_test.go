package codegen

import (
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// decideProgram gives the awk program that decides for a NixOS node.
func decideProgram(t testing.TB) string {
	var r runtime
	program := r.read("base/text.awk") + r.read("base/fields.awk") + r.read("base/records.awk") + r.read("base/goals.awk") + r.read("base/variants.awk") + r.read("node/nixos/reasons.awk")
	for _, file := range r.glob("decide/*.awk") {
		if file != "decide/findings.awk" {
			program += r.read(file)
		}
	}
	if r.err != nil {
		t.Fatal(r.err)
	}
	return program
}

// decideAll has one process of an awk decide every case, and gives a line for each.
func decideAll(t testing.TB, awk string, cases ...string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "env", slices.Concat([]string{"LC_ALL=C"}, strings.Fields(awk), []string{decideProgram(t)})...)
	cmd.Stdin = strings.NewReader(strings.Join(cases, ""))
	output, err := cmd.CombinedOutput()
	decisions := slices.Collect(strings.Lines(string(output)))
	if err != nil || len(decisions) != len(cases) {
		t.Fatalf("%s: %v, and %d lines for %d cases: %.1000s", awk, err, len(decisions), len(cases), output)
	}
	return decisions
}

// drawCase gives a node's facts, perhaps an earlier decision, and an aim.
func drawCase(dice *rand.Rand) string {
	oneOf := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	someOf := func(odds int, before, after string, choices ...string) (text string) {
		for _, choice := range choices {
			if dice.IntN(odds) == 0 {
				text += before + choice + after
			}
		}
		return text
	}
	facts := "waggle boot-id 1\nwaggle running " + oneOf("/old", "/new", "/odd") + "\nwaggle profile " + oneOf("/old", "/new") + "\nwaggle installed /new\nwaggle booted " + oneOf("/old", "/new") + "\n" +
		someOf(2, "waggle ", "\n", "present yes", "described yes", "booted.kernel /a", "old /s/1-jq-1", "new /s/2-jq-2", "lacks /s/2-jq-2", "size 9", "mounted /",
			"running.fstab / a ext4 x", "running.contents /etc/a -> 1", "target.contents /etc/a -> 2", "generation system-3-link") +
		someOf(6, "waggle ", "\n", "target.fstab / b ext4 x", "owed system after drained", "owed keys", "leftover /run/a", "new-keys yes", "specialisation gpu", "held-by system-2-link",
			"next-boot /old", "dormant yes", "kept-keys yes", "key-fault 1 differs", "unfinished-live yes", "unfinished-boot yes", "staged yes", "check 1 1 a", "rebooted-for P", "deployer yes",
			"entry change\trun=1\tsystem=/old\tfrom=/new\ttime=2026-01-01T00:00:00.000Z\tundoes=report\tend") +
		someOf(25, "waggle ", "\n", "holder ops", "unreachable no route", "broken no", "other-name in-hive", "other-name gone", "unknown-profile yes")
	expected := someOf(6, "decision\t", "\n", "verdict=change\tsteps=profile activate verify\taction=switch\treboots=no\thas_state=yes\tstate_running=/old\tstate_booted=/old\tstate_profile=/old")
	return facts + expected + "aim\t" + oneOf(
		"goal=switch\tcopies=yes\tsystem=/new\truns=/new\tboots=/new\tprofile=/new", "goal=boot\tcopies=yes\tsystem=/new\tboots=/new\tprofile=/new",
		"goal=test\tcopies=yes\tsystem=/new\truns=/new", "goal=switch\tcopies=yes\tsystem=/new\truns=/new\tboots=/new\tprofile=/new\treturns=yes\treplaces=/old",
		"goal=push\tcopies=yes\tsystem=/new", "goal=keys", "goal=reboot\tboots=installed", "goal=rolling\tcommand=locked",
	) + "\treboot=" + oneOf("never", "never", "if-needed", "always", "all") +
		someOf(5, "\t", "", "force=yes", "prunes=yes", "specialisation=gpu", "installs_loader=yes", "awaited=yes", "plan=P", "finished=done", "extras=before early-keys keys health after") + "\n"
}

func drawCases(count int) (cases []string) {
	dice := rand.New(rand.NewPCG(1, 0))
	for range count {
		cases = append(cases, drawCase(dice))
	}
	return cases
}

func TestDecideReadsOnlyItsInput(t *testing.T) {
	tokens := awkTokens(decideProgram(t))
	for _, word := range []string{"getline", "system(", "ARGV", "FILENAME", "rand("} {
		if slices.Contains(tokens, word) {
			t.Errorf("decide has %s", word)
		}
	}
	// These two are in text.awk for other programs.
	for _, file := range slices.DeleteFunc(runtimeSources(t, ".awk"), func(file string) bool {
		return !strings.HasPrefix(file, "decide/") && !strings.HasPrefix(file, "node/") || file == "decide/findings.awk"
	}) {
		if found := regexp.MustCompile(`ENVIRON|\b(save|decode)\(`).FindString(runtimeSource(t, file)); found != "" {
			t.Errorf("%s has %s", file, found)
		}
	}
}

func TestNoCaseLeavesATraceInDecide(t *testing.T) {
	cases := drawCases(2000)
	want := decideAll(t, awks[0], cases...)
	verdicts := nameSet{}
	for at, decision := range want {
		verdicts[strings.Fields(decision)[1]] = true
		if at%100 == 0 && decideAll(t, awks[0], cases[at])[0] != decision {
			t.Errorf("by itself, this case is not decided as %s\n%s", decision, cases[at])
		}
	}
	if len(verdicts) != 5 {
		t.Errorf("the cases have only %v", slices.Collect(maps.Keys(verdicts)))
	}
	slices.Reverse(cases)
	slices.Reverse(want)
	for _, awk := range awks {
		for at, got := range decideAll(t, awk, cases...) {
			if got != want[at] {
				t.Fatalf("%s, in the other order:\n%swant\n%sfor\n%s", awk, got, want[at], cases[at])
			}
		}
	}
}

func BenchmarkHundredThousandDecisions(b *testing.B) {
	cases := drawCases(100_000)
	for b.Loop() {
		decideAll(b, "mawk", cases...)
	}
}
