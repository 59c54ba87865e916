package codegen

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/plan"
	"waggle/tests/awktest"
)

var awks = awktest.Commands()

func TestMain(m *testing.M) {
	awktest.PutOnPath()
	m.Run()
}

func underAwk(awk string) string { return `awk() { command ` + awk + ` "$@"; }` + "\n" }

// TestEveryAwkPrintsTheSame runs the programs that speak to people, whose failure would fail no node.
func TestEveryAwkPrintsTheSame(t *testing.T) {
	const givenAnswers = `connect() { :; }
leave_node() { :; }
insist() { cat facts >"$job.answer"; }
`
	const failure = `warn "db port 22 took no connection"; fail "it has failed"`
	facts := historyOf("1 /a>/b; 2 /b>/a run:1") + "waggle made 3 1700000000 /b\nwaggle failing-unit é.service\nwaggle leftover /run/\"\nwaggle staged yes\n"
	for name, c := range map[string]struct {
		plan                 plan.Plan
		program, flags, want string
	}{
		"a dry run":  {everyKindOfNode(plan.Settings{}), givenFacts, "--dry-run --waves 2", "Wave 2: "},
		"a summary":  {layered("a b:a"), actOut, "--waves 1", "Summary\n  a  done"},
		"a long one": {layered(strings.Join(numbered(21), " ")), actOut, "--parallel 1", "19 nodes"},
		"a hint":     {layered("a"), "", "histroy", `did you mean "history"?`},
		"a status":   {layered("a"), givenAnswers, "status", `"undoes":"run 1111111111111111"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"facts": facts, "web.01": failure, "web.02": failure}
			maps.Copy(files, states)
			var first string
			for _, awk := range awks {
				run := runAltered(t, "sh", c.plan, c.program+underAwk(awk), files, strings.Fields(c.flags)...)
				printed := logFile.ReplaceAllString(run.stdout, "") + run.stderr
				if first == "" {
					first = printed
				}
				if diff := cmp.Diff(first, printed); diff != "" || !strings.Contains(first, c.want) {
					t.Errorf("%s (-the first +it):\n%s\n%s%s", awk, diff, run.stdout, run.stderr)
				}
			}
		})
	}
}
