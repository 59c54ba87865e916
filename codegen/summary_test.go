package codegen

import (
	"fmt"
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
		"a command stays whole": {`set_advice "start it"; fail "` + cause + `; so remove the old key of that machine with: ssh-keygen -f /root/.ssh/known_hosts -R host"`, `
  cause: the unit db.service has failed;
         so remove the old key of that machine with: ssh-keygen -f /root/.ssh/known_hosts -R host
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

func TestLikeNodesShareARowOfALongSummary(t *testing.T) {
	acts := map[string]string{"odd": `begin_step copy; fail "the disk is full"`}
	names := numbered(40)
	for at, name := range names[:4] {
		acts[name] = fmt.Sprintf(`warn "db%[2]d port 22 took no connection"; begin_step health; fail "%[1]s does not answer on 10.0.0.%[2]d"`, name, at)
	}
	run := runAltered(t, "sh", layered(strings.Join(names, " ")+" odd"), actOut, acts, "--parallel", "1")
	const want = `
Summary
  odd       failed       at step copy
  4 nodes   failed       at step health
    web.01, web.02, web.03, web.04
  36 nodes  done
    web.05, web.06, web.07, web.08, web.09, web.10, web.11, web.12, web.13,
    web.14, web.15, web.16, web.17, web.18, web.19, web.20, web.21, web.22,
    web.23, web.24, web.25, web.26, web.27, web.28, web.29, web.30, web.31,
    web.32, web.33, web.34, web.35 and 5 more

odd: failed at step copy
  cause: the disk is full
  state: this run has not changed its system

web.01: failed at step health
  cause: web.01 does not answer on 10.0.0.0
  | warning: db0 port 22 took no connection
  state: this run has not changed its system
  alike: web.02, web.03, web.04

warning: web.01, web.02, web.03, web.04: its address took no connection
Retry the rest with:
  deploy --parallel 1 --on 'odd,web.01,web.02,web.03,web.04'
The run has failed: 36 done, 5 failed.
`
	if diff := cmp.Diff(want, logFile.ReplaceAllString(run.stdout, "")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !strings.Contains(run.stderr, " and 10 more\n") {
		t.Errorf("the layer is not cut short:\n%s", run.stderr)
	}
}

func TestEveryNodeThatMustNotRebootIsToldOf(t *testing.T) {
	const act = `begin_step activate; fail "do not reboot this node: it has no kernel"`
	run := runAltered(t, "sh", layered(strings.Join(numbered(21), " ")), actOut, map[string]string{"web.01": act, "web.02": act})
	if got := strings.Count(run.stdout, "cause: do not reboot"); got != 2 {
		t.Errorf("%d of 2 are:\n%s", got, run.stdout)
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
