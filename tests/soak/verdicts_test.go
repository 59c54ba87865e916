package soak

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/tests/lab"
)

// The soak passes as well with a judge that sees nothing, so each rule is shown one breach.
func TestTheJudge(t *testing.T) {
	const (
		drain1  = "deployer drained 1 m1 m1 -m1-plain; "
		switch1 = "m1 starts -m1-plain; m1 links -m1-plain; m1 ends; "
		serve1  = "m1 passed service; m1 undrained; "
		one     = "deployer began 1; "
		two     = "deployer ended 1; deployer began 2; "
	)
	applied := func(r release, status string, selected ...string) *command {
		return &command{order: order{goal: "switch", release: r, key: firstKey, selected: selected}, exit: 1, claims: map[string]claim{"m1": {Status: status}}}
	}
	done, failed := applied(plain, "done", members...), applied(plain, "failed", members...)
	undo := &command{order: order{goal: "switch", undo: true, selected: nodes}}
	falseZero := &command{order: failed.order, claims: failed.claims}

	for _, c := range []struct {
		name, events string
		commands     []*command
		want         rule
	}{
		{"a good change", one + drain1 + switch1 + serve1, []*command{done}, ""},
		{"a repair beside a sick member", "m1 sick; m2 sick; " + one + drain1, []*command{failed}, ""},
		{"a member that falls sick after the look", one + "m2 sick; " + drain1, []*command{failed}, ""},
		{"no check", one + drain1 + switch1 + "m1 undrained; ", []*command{done}, doneIsSeen},
		{"a check on another boot", one + drain1 + switch1 + "m1 key; m1 passed service; m1 boots; m1 key key-0; m1 undrained; ", []*command{done}, doneIsSeen},
		{"an early start", one + drain1, []*command{applied(plain, "failed", nodes...)}, evidenceReleases},
		{"two at once", one + drain1 + "deployer drained 1 m2 m2 -m2-plain; ", []*command{failed}, limitsHold},
		{"a key beside a sick member", "m2 sick; m1 key; m1 key old; " + one + "m1 key key-0; ", []*command{failed}, limitsHold},
		{"a change of a node in service", one + switch1, []*command{failed}, changeUnderLock},
		{"an owed hook", one + drain1 + switch1 + two + "m1 passed service; ", []*command{failed, done}, nodeIsRecord},
		{"a rollback that leaves a node new", one + drain1 + switch1 + serve1 + two, []*command{done, undo}, nodeIsRecord},
		{"freedom by another system's check", one + drain1 + two + "m2 failed feature; deployer drained 2 m2 m2 -m2-featured; ", []*command{failed, applied(featured, "", "m2")}, checksOfSystem},
		{"a stray node", one + "deployer drained 1 stray gate -stray-plain; ", []*command{failed}, oneOwner},
		{"exit 0 after a failure", one, []*command{falseZero}, exitCode},
	} {
		t.Run(c.name, func(t *testing.T) {
			var commands []*command
			for i, original := range c.commands {
				numbered := *original
				numbered.id = strconv.Itoa(i + 1)
				commands = append(commands, &numbered)
			}
			text := c.events + "deployer ended " + strconv.Itoa(len(commands))
			for _, name := range nodes {
				text = name + " links -initial; " + name + " key key-0; " + text
			}
			var got, want []rule
			for _, f := range judge(parseEvents(text), commands, false) {
				got = append(got, f.rule)
			}
			if c.want != "" {
				want = []rule{c.want}
			}
			if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
				t.Errorf("broken rules (-want +got):\n%s", diff)
			}
		})
	}
}

// parseEvents reads "HOST VERB WORDS; ...", where any verb but the lab's own begins a note.
func parseEvents(text string) lab.Events {
	var events lab.Events
	for line := range strings.SplitSeq(text, "; ") {
		name, note, _ := strings.Cut(line, " ")
		switch verb, rest, _ := strings.Cut(note, " "); verb {
		case "links":
			for _, link := range []string{lab.RunningLink, lab.ProfileLink, lab.DefaultLink} {
				events = append(events, lab.Event{Host: name, Kind: lab.Changed, Action: link, Text: rest})
			}
		case "key":
			events = append(events, lab.Event{Host: name, Kind: lab.Changed, Action: keyFile, Text: rest})
		case "starts":
			events = append(events, lab.Event{Host: name, Kind: lab.ActivationStarted, System: rest})
		case "ends":
			events = append(events, lab.Event{Host: name, Kind: lab.ActivationEnded})
		case "boots":
			events = append(events, lab.Event{Host: name, Kind: lab.Booted})
		default:
			events = append(events, lab.Event{Host: name, Kind: lab.Noted, Text: note})
		}
	}
	return events
}
