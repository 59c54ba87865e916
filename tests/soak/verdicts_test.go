package soak

import (
	"fmt"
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
	held := applied(plain, "failed", members...)
	held.held = "m1"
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
		{"a trial boot that fails", one + drain1 + "m1 reboots; m1 panics -m1-plain; m1 boots; ", []*command{failed}, ""},
		{"a default that does not boot", one + drain1 + switch1 + "m1 reboots; m1 panics -m1-plain; ", []*command{failed}, staysBootable},
		{"a hook of a held node", one + drain1, []*command{held}, holdsHold},
		{"exit 0 after a failure", one, []*command{falseZero}, exitCode},
	} {
		t.Run(c.name, func(t *testing.T) { assertVerdict(t, layout{}, c.events, c.commands, c.want) })
	}
}

func TestTheJudgeOfLayouts(t *testing.T) {
	// deploys gives the events of a command's good change. With the suffix -gpu, that is to a specialisation.
	deploys := func(id int, part string, r release, suffix string) string {
		machine, system := machineOf(part), "-"+part+"-"+string(r)
		links := machine + " links " + system + suffix
		if isProfile(part) {
			links = machine + " holds " + system
		}
		return strings.Join([]string{
			"deployer " + noteOf(part, fmt.Sprint("drained ", id, " ", part, " ", machine, " ", system)), machine + " starts " + system, links,
			machine + " ends " + system, machine + " " + noteOf(part, "passed service"), machine + " " + noteOf(part, "undrained"), "",
		}, "; ")
	}
	applied := func(exit int, flag, status string, selected ...string) *command {
		return &command{
			verb: apply, order: order{goal: "switch", release: plain, key: firstKey, specialisation: flag, selected: selected},
			exit: exit, claims: map[string]claim{selected[0]: {Status: status}},
		}
	}
	undo := func(part, system string) *command {
		return &command{order: order{goal: "switch", undo: true, selected: nodes}, claims: map[string]claim{part: {Status: "done", System: system}}}
	}
	toFirst := func(system string) *command {
		c := undo("m1", system)
		c.verb, c.report, c.target = undoTo, "its own", "1"
		return c
	}
	const (
		one  = "deployer began 1; "
		two  = "deployer ended 1; deployer began 2; "
		part = laptop + app
	)
	beside, optional := layout{profile: part}, layout{optional: true, unlimited: true}
	wasSpecialised := "m1 links -m1-other-gpu; " + one + deploys(1, "m1", plain, "") + two

	for _, c := range []struct {
		name string
		layout
		events   string
		commands []*command
		want     rule
	}{
		{"a profile's good change", beside, one + deploys(1, part, plain, ""), []*command{applied(0, "", "done", part)}, ""},
		{"a profile that was only set", beside, one + "m2 holds -m2.app-plain; ", []*command{applied(0, "", "done", part)}, doneIsSeen},
		{"a profile before its system", beside, one + deploys(1, part, plain, ""), []*command{applied(1, "", "done", part, laptop)}, evidenceReleases},
		{"a change beside a sick profile", beside, one + deploys(1, part, plain, "") + "m2 m2.app sick; " + two + deploys(2, "m1", plain, ""),
			[]*command{applied(0, "", "done", part), applied(0, "", "done", "m1")}, limitsHold},
		{"a reboot under a profile's activation", beside, one + "deployer m2.app drained 1 m2.app m2 -m2.app-plain; m2 starts -m2.app-plain; " +
			two + "deployer drained 2 m2 m2 -m2-plain; m2 reboots; ", []*command{applied(1, "", "", part), applied(1, "", "", laptop)}, wholeMachine},
		{"a profile that is not activated after a reboot", beside, one + deploys(1, part, plain, "") + two + "deployer drained 2 m2 m2 -initial; m2 reboots; m2 boots; m2 passed service; m2 undrained; ",
			[]*command{applied(0, "", "done", part), {verb: reboot, order: order{goal: "reboot", selected: []string{laptop}}, claims: map[string]claim{laptop: {Status: "done"}}}}, wholeMachine},
		{"a key that is pruned too soon", layout{}, "m1 spare x; " + one + "m1 spare; ", []*command{applied(1, "", "", "m1")}, wayBack},
		{"a rollback to a run, as it left the node", layout{}, one + deploys(1, "m1", plain, "") + two + "m1 passed service; ", []*command{applied(0, "", "done", "m1"), toFirst("-m1-plain")}, ""},
		{"one that ends elsewhere", layout{}, one + deploys(1, "m1", plain, "") + two + deploys(2, "m1", other, ""),
			[]*command{applied(0, "", "done", "m1"), toFirst("-m1-other")}, orderByEvidence},
		{"an optional node that is offline", optional, "m2 off; " + one, []*command{applied(0, "", "unreachable", laptop)}, ""},
		{"another node that is offline", optional, "m1 off; " + one, []*command{applied(0, "", "unreachable", "m1")}, exitCode},
		{"an optional node that leaves in its change", optional, one + "deployer drained 1 m2 m2 -m2-plain; m2 off; ",
			[]*command{applied(0, "", "unreachable", laptop)}, exitCode},
		{"a specialisation", layout{}, one + deploys(1, "m1", plain, "-gpu"), []*command{applied(0, toSpecialisation, "done", "m1")}, ""},
		{"the base in its place", layout{}, one + deploys(1, "m1", plain, ""), []*command{applied(0, toSpecialisation, "done", "m1")}, doneIsSeen},
		{"a rollback to a specialisation", layout{}, wasSpecialised + deploys(2, "m1", other, "-gpu"),
			[]*command{applied(0, "", "done", "m1"), undo("m1", "-m1-other")}, ""},
		{"a rollback to its base", layout{}, wasSpecialised + deploys(2, "m1", other, ""),
			[]*command{applied(0, "", "done", "m1"), undo("m1", "-m1-other")}, wayBack},
	} {
		t.Run(c.name, func(t *testing.T) { assertVerdict(t, c.layout, c.events, c.commands, c.want) })
	}
}

// assertVerdict wants just that rule to be broken, or none, by events that end with the last command.
func assertVerdict(t *testing.T, l layout, events string, originals []*command, broken rule) {
	t.Helper()
	var commands []*command
	for i, original := range originals {
		numbered := *original
		numbered.id = strconv.Itoa(i + 1)
		commands = append(commands, &numbered)
	}
	events += "deployer ended " + strconv.Itoa(len(commands))
	for _, name := range nodes {
		events = name + " links -initial; " + name + " key key-0; " + events
	}
	var got, want []rule
	findings := judge(l, parseEvents(events), commands, false)
	for _, f := range findings {
		got = append(got, f.rule)
	}
	if broken != "" {
		want = []rule{broken}
	}
	if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
		t.Errorf("broken rules (-want +got):\n%s\n%v", diff, findings)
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
		case "holds":
			events = append(events, lab.Event{Host: name, Kind: lab.Changed, Action: appProfile, Text: rest})
		case "reboots":
			events = append(events, lab.Event{Host: name, Kind: lab.RebootRequested})
		case "key":
			events = append(events, lab.Event{Host: name, Kind: lab.Changed, Action: keyFile, Text: rest})
		case "spare":
			events = append(events, lab.Event{Host: name, Kind: lab.Changed, Action: spareFile, Text: rest})
		case "starts":
			events = append(events, lab.Event{Host: name, Kind: lab.ActivationStarted, System: rest})
		case "ends":
			events = append(events, lab.Event{Host: name, Kind: lab.ActivationEnded, System: rest})
		case "panics":
			events = append(events, lab.Event{Host: name, Kind: lab.BootFailed, System: rest})
		case "boots":
			events = append(events, lab.Event{Host: name, Kind: lab.Booted})
		default:
			events = append(events, lab.Event{Host: name, Kind: lab.Noted, Text: note})
		}
	}
	return events
}
