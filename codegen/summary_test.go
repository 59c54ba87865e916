package codegen

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var logFile = regexp.MustCompile(`(?m)^  log: .*\n`)

func TestAFailureIsToldOnce(t *testing.T) {
	const cause = "the unit db.service has failed"
	for name, c := range map[string]struct{ act, want string }{
		"untouched": {`set_advice "start it"; fail "` + cause + `"`, `
  cause: the unit db.service has failed
  state: this run has not changed its system
  hint: start it
`},
		"left as it is": {`note_touch; say busy; note_next_boot "is the new system"; fail "` + cause + `; the node runs the new system"`, `
  cause: the unit db.service has failed
  | busy
  state: the node runs the new system; its next boot is the new system;
         it was left as it is
`},
	} {
		run := runAltered(t, "sh", layered("münchen b:münchen"), actOut, map[string]string{"münchen": "begin_step activate; " + c.act})
		want := `
Summary
  münchen  failed       at step activate
  b        skipped      münchen is not done

münchen: failed at step activate` + c.want + `  blocked: b

Retry the rest with:
  deploy --on 'münchen,b'
The run has failed: 1 failed, 1 skipped.
`
		if diff := cmp.Diff(want, logFile.ReplaceAllString(run.stdout, "")); diff != "" || strings.Contains(run.stderr, cause) {
			t.Errorf("%s (-want +got):\n%s%s", name, diff, run.stderr)
		}
	}
}

func TestTheLastLineSaysHowTheWholeRunEnded(t *testing.T) {
	// Each entry of the journal is RUN:NODE:STATUS.
	const givenJournal = `deploy() {
	open_journal
	for given in $(cat journal); do
		given_node=${given#*:}
		say "1$tab${given_node%:*}$tab{}${tab}result${tab}status=${given##*:}${tab}run-${given%%:*}"
	done >"$work/journal"
	read -r ends_with failed_run <ending
	run_id=now
	leave "$ends_with"
}
`
	const failedCanary = "bad:a:done bad:b:failed bad:c:skipped "
	for _, c := range []struct{ journal, ending, want string }{
		{"now:a:done now:b:unchanged now:c:unreachable", "0", "has succeeded: 1 done, 1 unchanged, 1 unreachable"},
		{"now:a:done now:a:failed now:b:skipped", "1", "has failed: 1 failed, 1 skipped"},
		{"now:a:done now:b:skipped", "1", "is not finished: 1 done, 1 skipped"},
		{"now:a:unknown", "130", "was interrupted: 1 unknown"},
		{"", "2", "was refused"},
		{failedCanary + "now:a:done now:b:done", "1 bad", "has failed, and was rolled back: 2 rolled-back, 1 skipped"},
		{failedCanary + "now:a:done now:b:unreachable", "1 bad", "has failed, and its rollback is not finished: 1 failed, 1 rolled-back, 1 skipped"},
		{failedCanary + "now:a:done now:b:unchanged", "1 bad", "has failed, and was rolled back: 1 failed, 1 rolled-back, 1 skipped"},
		{"bad:a:rolled-back", "1 bad", "has failed, and no rollback followed: 1 rolled-back"},
	} {
		run := runAltered(t, "sh", layered("a"), givenJournal, map[string]string{"journal": c.journal, "ending": c.ending + "\n"})
		if want := "The run " + c.want + ".\n"; run.stdout != want {
			t.Errorf("%q gives %q, want %q\n%s", c.journal, run.stdout, want, run.stderr)
		}
	}
}
