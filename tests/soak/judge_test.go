package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"waggle/tests/lab"
)

// A rule is one of those in docs/testing.md.
type rule string

const (
	doneIsSeen       rule = "rule 1, done is seen"
	evidenceReleases rule = "rule 2, only evidence releases"
	limitsHold       rule = "rule 3, limits hold"
	changeUnderLock  rule = "rule 4, a change rests on a look under the lock"
	nodeIsRecord     rule = "rule 5, the node is the record"
	checksOfSystem   rule = "rule 6, checks belong to a system"
	oneOwner         rule = "rule 7, a machine belongs to one node"
	wayBack          rule = "rule 8, the way back is exact"
	orderByEvidence  rule = "rule 9, order comes from evidence"
	wholeMachine     rule = "rule 10, a machine goes down as a whole"
	staysBootable    rule = "rule 11, a machine stays bootable"
	holdsHold        rule = "a hold"
	exitCode         rule = "the exit code"
	convergence      rule = "convergence"
)

// A finding is a rule that was broken, at one of the events.
type finding struct {
	rule  rule
	text  string
	event int
}

// A trial goes through the events in order. It knows what each command was asked
// for and what it claimed, and nothing of clocks or of Waggle's files on the nodes.
type trial struct {
	layout
	world
	at       int
	runs     map[string]*run
	live     []*run
	findings []finding
	// holder gives, by host, the run that has begun a change there and has not given it up.
	holder map[string]*run
	// locked holds the hosts whose holder cannot have lost the lock: no fault has
	// struck, and it has not come to the new login that follows an activation.
	locked map[string]bool
	// outage says that any connection may have timed out.
	outage bool
	// troubled says that any login may have failed: there is an outage, or has been a fault or a reboot.
	troubled bool
	// undisturbed holds the hosts whose holder has met no fault.
	undisturbed map[string]bool
	// doubted holds the hosts that Waggle may rightly take for unfinished.
	doubted map[string]bool
	// changes holds, by report and host, what a rollback has to undo.
	changes map[string]map[string]*change
}

// A run is a command, with what the events have shown of each host since it began.
type run struct {
	*command
	saw map[string]*sight
	// alone is false once another command has run beside it.
	alone bool
	// left holds the state in which it has left each host that was at rest.
	left map[string]state
}

func judge(l layout, events lab.Events, commands []*command, outage bool) []finding {
	t := trial{
		layout: l, world: newWorld(l.parts()), outage: outage, troubled: outage, runs: map[string]*run{}, holder: map[string]*run{},
		locked: map[string]bool{}, undisturbed: map[string]bool{}, doubted: map[string]bool{},
		changes: map[string]map[string]*change{},
	}
	for _, c := range commands {
		t.runs[c.id] = &run{command: c}
	}
	for i, raw := range events {
		t.at = i
		for _, e := range l.spread(read(raw)) {
			t.judgeChange(e)
			t.remember(e)
			t.follow(e)
		}
		for _, r := range t.live {
			for _, name := range t.parts() {
				t.look(r, name)
			}
		}
	}
	return t.findings
}

func (t *trial) find(broken rule, format string, args ...any) {
	t.findings = append(t.findings, finding{broken, fmt.Sprintf(format, args...), t.at})
}

// remember notes what an event means for the runs, before the world follows it.
func (t *trial) remember(e event) {
	h := t.world[e.Host]
	switch e.note {
	case noteBegan:
		t.begin(t.runs[e.args[0]])
	case noteEnded:
		t.end(t.runs[e.args[0]])
	case noteFault:
		clear(t.locked)
		clear(t.undisturbed)
		t.troubled = true
	case noteDrained:
		t.take(t.runs[e.args[0]], e.Host, e.args[3])
	case noteUndrained, noteGaveUp:
		delete(t.holder, e.Host)
	}
	if h == nil {
		return
	}
	switch {
	case e.Kind == lab.ActivationStarted && t.runs[h.drainer] != nil:
		if c := t.changes[t.runs[h.drainer].report][e.Host]; c != nil && c.to == e.System {
			c.activated = true
		}
	case e.Kind == lab.ActivationEnded:
		delete(t.locked, e.Host)
	case e.Kind == lab.RebootRequested, e.Kind == lab.Booted, e.note == noteOff:
		delete(t.locked, e.Host)
		t.troubled = true
	}
	// A trial boot starts the system that the host is drained for, which is not its default.
	isTried := (e.Kind == lab.Booted || e.Kind == lab.BootFailed) && h.drained && e.System == h.target && e.System != h.bootDefault
	if isTried && t.changes[t.runs[h.drainer].report][e.Host] != nil {
		t.changes[t.runs[h.drainer].report][e.Host].activated = true
	}
	if e.note == noteOff || e.note == noteMeddles || e.Kind == lab.Booted && h.state().runs != h.state().boots && !isTried {
		t.blurChanges(e.Host, "")
	}
	for _, r := range t.live {
		r.saw[e.Host].follow(e, h, r)
	}
}

func (t *trial) begin(r *run) {
	r.saw, r.alone = map[string]*sight{}, len(t.live) == 0
	for _, name := range t.parts() {
		r.saw[name] = &sight{passed: map[string]bool{}, firstKey: t.world[name].key, hadSpare: t.world[name].hasSpare}
		// A run that resumes another may rest on the checks that passed on this boot.
		if strings.Contains(r.line, "--resume") {
			maps.Copy(r.saw[name].passed, t.world[name].passed)
		}
	}
	for _, beside := range t.live {
		beside.alone = false
	}
	t.live = append(t.live, r)
}

func (t *trial) end(r *run) {
	t.live = slices.DeleteFunc(t.live, func(other *run) bool { return other == r })
	t.judgeClaims(r)
	t.judgeLoaders(r)
	r.left = map[string]state{}
	for _, name := range t.parts() {
		if t.holder[name] == r {
			delete(t.holder, name)
		}
		if c := r.claims[name]; c.leavesDoubt() {
			t.doubted[name] = true
		} else if c.done() && !r.paysNoHooks() && r.alone {
			t.doubted[name] = false
			if h := t.world[name]; h.running != "" {
				h.former = slices.DeleteFunc(h.former, func(system string) bool { return system == "" })
			}
		}
		if r.alone && t.isAtRest(name) {
			r.left[name] = t.world[name].state()
		}
	}
}

// take notes that a run has begun to give a host a system.
func (t *trial) take(r *run, name, system string) {
	s := r.saw[name]
	t.holder[name], t.locked[name], t.undisturbed[name] = r, !t.outage, !t.outage
	s.changed, s.done = true, false
	if r.isForward(name, system) {
		t.noteChange(r, name, system)
	} else if c := t.changes[r.report][name]; c != nil {
		c.undone = true
	}
}
