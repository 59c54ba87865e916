package soak

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"waggle/tests/lab"
)

// An actor plays a history on a fleet.
type actor struct {
	*fleet
	history
	// commands are those that have been started.
	commands []*command
	// last is the first deployer's latest command, and lastApply its latest apply.
	last, lastApply *command
	// target is the command that a rollback --to goes to, and targetRun the id of its run.
	target, targetRun string
	// plan is what was shown of the saved plan, if there is one.
	plan string
	// armed holds the faults that have yet to strike, and struck the others.
	armed, struck []fault
	// unsettled is set while something may have been left running on the hosts.
	unsettled bool
	findings  []finding
}

func newActor(t *testing.T, h history) *actor {
	a := &actor{fleet: newFleet(t, h), history: h, armed: slices.Clone(h.faults)}
	if h.hasOutage() {
		a.setSilenceLimit(4)
	} else {
		a.setSilenceLimit(120)
	}
	return a
}

// play stops at the first command after which the judge has a finding.
func (a *actor) play() {
	for i, s := range a.steps {
		if s.during != nil {
			continue
		}
		var second *step
		if i+1 < len(a.steps) && a.steps[i+1].during != nil {
			second = &a.steps[i+1]
		}
		a.prepare(s)
		c := a.command(s)
		c.slow, c.held = s.slow, a.hold(s)
		if a.perform(c, i, second); a.findings != nil {
			return
		}
		if s.isTarget && c.claims["m1"].Status == "done" {
			a.target, a.targetRun = c.id, a.hosts["m1"].Sh(`grep -o 'run=[0-9a-f]*' "$1" | tail -n 1 | cut -d = -f 2`, historyFile)
		}
	}
	if a.strikeTheRest(); a.findings == nil && a.closes {
		a.converge()
	}
}

// mended is a step on a fleet with nothing wrong, with the history's last key and good release.
func (a *actor) mended() step {
	s := step{verb: apply, goal: "switch", release: a.lastApply.release, key: a.last.key, heal: true}
	if s.release == broken {
		s.release = plain
	}
	return s
}

// strikeTheRest gives a fault whose moment never came, as when another fault had
// ended the run by then, a command in which it must: a forced change of the gate.
func (a *actor) strikeTheRest() {
	for tries := 0; len(a.armed) > 0 && a.findings == nil; tries++ {
		if tries == 4 {
			a.t.Fatalf("these faults never struck: %v", a.armed)
		}
		for i := range a.armed {
			f := &a.armed[i]
			f.victim, f.at = gate, moment{activationEnd, gate}
			if f.kind.only != nil {
				f.at.point = f.kind.only[0]
			}
		}
		s := a.mended()
		s.flags, s.on = []string{"--force"}, []string{gate}
		a.prepare(s)
		c := a.apply(s, a.hive(s.release))
		c.role = "apply for a late fault"
		a.perform(c, len(a.steps), nil)
	}
}

// converge requires that a plain apply finishes once nothing is wrong. Without it,
// a Waggle that refused everything would keep all the rules.
func (a *actor) converge() {
	if c := a.last; !a.unsettled && !c.undo && c.goal == "switch" && len(c.selected) == len(a.parts()) {
		return
	}
	s := a.mended()
	a.prepare(s)
	a.setSilenceLimit(120)
	c := a.apply(s, hive{layout: a.layout, release: s.release, patient: true})
	c.role = "closing apply"
	if a.perform(c, len(a.steps), nil); a.findings == nil && c.exit != 0 {
		a.findings = []finding{{convergence, fmt.Sprintf("command %s exited %d on a fleet with nothing wrong", c.id, c.exit), len(a.Events()) - 1}}
	}
}

// prepare does what happens to the fleet before a step.
func (a *actor) prepare(s step) {
	if a.unsettled && !s.hurried {
		a.settle()
		a.unsettled = false
	}
	if s.heal {
		a.heal()
	}
	a.surround(s.surroundings)
	a.breakBoot(s)
	if s.planned {
		a.savePlan()
	}
	if s.sicken != "" && !sicken(a.fleet, a.victim(s.sicken), nil) || s.off != "" && !cutPower(a.fleet, a.victim(s.off), nil) {
		a.t.Fatalf("cannot prepare the step: %s", s)
	}
}

// command gives a step's command. A step that makes no sense by now gives way to
// what a user would do instead.
func (a *actor) command(s step) *command {
	own := a.hive(s.release)
	own.extraKey = s.extraKey
	switch s.verb {
	case apply:
		a.lastApply = a.apply(s, own)
		return a.lastApply
	case undoNewest, undoTo, reboot, rolling, status:
		return a.upkeep(s)
	case applyPlan:
		if c := a.applyPlan(s); c != nil {
			return c
		}
	case uploadKeys:
		s.goal = "keys"
		return a.apply(s, own)
	case applyStray:
		if replay(a.Events())[gate].owned {
			s.goal, s.on, s.release, s.key = "switch", []string{stray}, plain, "key-of-stray"
			return a.apply(s, hive{release: plain, stray: true})
		}
	case retry:
		if c := a.last.printedRetry(a.layout); c != nil {
			return c
		}
	}
	c := &command{verb: apply, line: a.lastApply.line, order: a.lastApply.order}
	c.key = a.last.key
	switch _, err := os.Stat(c.report); {
	case err != nil:
	case s.verb == rollback:
		c.verb, c.undo, c.selected = rollback, true, a.parts()
		c.line = fmt.Sprintf("%s --rollback %s --events %s", a.script(a.hive(c.release)), c.report, c.eventsFile())
	default:
		c.verb = resume
		c.line += " --resume " + c.report
	}
	return c
}

func (a *actor) apply(s step, h hive) *command {
	c := &command{verb: s.verb, order: order{goal: s.goal, release: s.release, key: s.key, selected: a.parts(), reboots: s.reboots(), soaks: slices.Contains(s.flags, longSoak)}}
	for _, flag := range s.flags {
		if flag == toSpecialisation || flag == toBase {
			c.specialisation = flag
		}
	}
	c.report = a.Deployer.Path(fmt.Sprintf("report-%d", len(a.commands)+1))
	words := append([]string{a.script(h), s.goal, "--report", c.report, "--events", c.eventsFile()}, s.flags...)
	if s.on != nil {
		c.selected, words = s.on, append(words, "--on", a.selector(s.on))
	}
	c.line = strings.Join(words, " ")
	return c
}

func (a *actor) hive(r release) hive { return hive{layout: a.layout, release: r, rollback: a.rollback} }

// script gives the command that runs a hive's script.
func (a *actor) script(h hive) string {
	path := a.Deployer.Path(fmt.Sprintf("%s-%t-%t-%t.sh", h.release, h.patient, h.stray, h.extraKey))
	if _, err := os.Stat(path); err != nil {
		h.install(a.Deployer, path)
	}
	return strings.Join(lab.Shells[a.shell].Args(path), " ")
}

// start gives the command a temporary folder that is small enough to be filled.
func (a *actor) start(c *command) {
	a.commands = append(a.commands, c)
	c.id = strconv.Itoa(len(a.commands))
	if err := os.RemoveAll(c.eventsFile()); err != nil {
		a.t.Fatal(err)
	}
	a.Deployer.Note(noteBegan + " " + c.id)
	setup := `mkdir "$TMPDIR"; mount -t tmpfs -o size=8m tmpfs "$TMPDIR"; `
	if c.slow {
		setup += "PATH=" + slowClock + ":$PATH; "
	}
	c.process = a.Deployer.Start(lab.Cmd{
		Args: []string{"sh", "-ec", setup + "exec " + c.line},
		Env:  []string{"SOAK_COMMAND=" + c.id, "SOAK_KEY=" + c.key, "TMPDIR=" + c.workspace()},
	})
}

func (a *actor) finish(c *command) {
	if c.process.Wait().Exit == killed {
		a.awaitJobs(c)
	}
	a.Deployer.Note(noteEnded + " " + c.id)
	c.readOutcome()
	a.unsettled = a.unsettled || c.exit != 0
}

// perform runs a command with the faults that are due and any second deployer, and then judges.
func (a *actor) perform(c *command, index int, second *step) {
	s := scene{actor: a, first: c, index: index, second: second}
	s.run()
	if c.verb != applyStray {
		a.last = c
	}
	a.awaitReboots()
	a.repair()
	a.endTrialBoots()
	a.findings = judge(a.layout, a.Events(), a.commands, a.hasOutage())
	if second == nil {
		a.judgeTraces(c)
	}
}
