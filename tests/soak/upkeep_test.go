package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The commands that follow a deploy. They are the words that a script takes.
const (
	undoNewest verb = "rollback by the history"
	undoTo     verb = "rollback --to"
	reboot     verb = "reboot"
	rolling    verb = "exec --rolling"
	status     verb = "status"
)

// noteRolled is left by the command of exec --rolling, with its COMMAND after it.
const noteRolled = "rolled"

// canary is the node that --canary names.
const canary = "m2"

// addUpkeep ends most histories with those commands, or with waves. It has dice of its
// own, so that what a seed gives before them does not depend on it.
func (h *history) addUpkeep(seed int) (added bool) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 1))}
	if d.chance(35) {
		return false
	}
	last := h.steps[len(h.steps)-1]
	deploy := d.apply(last)
	deploy.goal = "switch"
	plainStep := func(v verb, flags ...string) step {
		return step{verb: v, flags: flags, release: last.release, key: last.key}
	}

	var steps []step
	switch d.IntN(6) {
	case 0, 1:
		steps = append([]step{deploy}, slices.Repeat([]step{plainStep(undoNewest)}, pick(d, 1, 2, 2))...)
	case 2, 3:
		deploy.flags = slices.Concat(deploy.flags, pick(d, nil, []string{"--waves", "1,2"}, []string{"--canary", canary, "--soak", "1s"}))
		if len(deploy.flags) < 2 || d.chance(50) {
			deploy.flags = append(deploy.flags, "--rollback-on-failure")
		}
		steps = []step{deploy}
	case 4:
		deploy.goal, deploy.flags = "boot", nil
		steps = pick(d, []step{plainStep(reboot)}, []step{deploy, plainStep(reboot, "--if-needed")})
	default:
		steps = []step{plainStep(rolling), plainStep(rolling)}
	}
	for i := range steps {
		d.circumstances(&steps[i], 1)
	}
	if at := d.IntN(len(steps)); d.chance(70) {
		f := d.fault(steps[at : at+1])
		f.from = len(h.steps) + at
		h.faults, h.copies = append(h.faults, f), h.copies || f.at.point == copying
	}
	h.steps = append(h.steps, steps...)
	if d.chance(40) {
		h.steps = append(h.steps, plainStep(status))
	}
	return true
}

// upkeep gives such a step's command, by the script of the last apply.
func (a *actor) upkeep(s step) *command {
	c := &command{verb: s.verb, order: order{goal: string(s.verb), release: a.lastApply.release, key: a.last.key, selected: nodes}}
	c.report = a.Deployer.Path(fmt.Sprintf("report-%d", len(a.commands)+1))
	words := append([]string{string(s.verb)}, s.flags...)
	if s.verb == undoTo && a.targetRun == "" {
		c.verb = undoNewest
	}
	switch c.verb {
	case undoTo:
		words, c.undo, c.target, c.selected = []string{"rollback", "--to", a.targetRun}, true, a.target, a.parts()
	case undoNewest:
		words, c.undo, c.report, c.selected = []string{"rollback"}, true, a.lastApply.report, a.parts()
	case status:
		c.selected = nil
	}
	words = append(words, "--events", c.eventsFile())
	if s.verb == rolling {
		words = append(words, "--", "lab-note", noteRolled, "$SOAK_COMMAND")
	}
	c.line = a.script(a.hive(c.release)) + " " + strings.Join(words, " ")
	return c
}

// goesByHistory says that the command has chosen each node's system and goal from the node's history.
func (c *command) goesByHistory() bool { return c.verb == undoNewest || c.verb == undoTo || c.tookBack }

// isForward says whether giving a host that system is a deploy's own work, and not its rollback's.
func (c *command) isForward(name, system string) bool {
	return !c.undo || c.tookBack && strings.HasSuffix(system, "-"+name+"-"+string(c.release))
}

// lackInUpkeep is lack for a command that does not bring the hive's system.
func (t *trial) lackInUpkeep(r *run, name string) string {
	h, s, claimed := t.world[name], r.saw[name], r.claims[name].System
	switch {
	case r.verb == rolling && !s.changed:
		return "the command has not run"
	case r.verb == rolling:
	case h.key == "" && s.rebooted && !h.isProfile:
		return "its key is missing"
	case h.activating:
		return "it is still activating"
	case r.verb == reboot && !s.booted && !strings.Contains(r.line, "--if-needed"):
		return "it has not booted"
	case r.verb == reboot && (s.rebooted || h.fellBack) && h.running != h.bootDefault:
		return "it runs " + h.running
	case r.goesByHistory() && h.running != claimed && h.bootDefault != claimed:
		return fmt.Sprintf("it runs %s, and would boot %s", h.running, h.bootDefault)
	}
	return ""
}

// judgeUpkeep judges what only these commands say.
func (t *trial) judgeUpkeep(r *run, name string) {
	c, s, h := r.claims[name], r.saw[name], t.world[name]
	// Nothing on a profile shows whether its last activation ended well, if that was cut short.
	unsure := h.isProfile && (h.unfinished() || t.doubted[name]) && slices.Contains(h.former, c.System)
	if r.verb == status && c.System != "" && !slices.Contains(s.ran, c.System) && !unsure {
		t.find(doneIsSeen, "command %s said that %s runs %s", r.id, name, c.System)
	}
	// A profile that the run has selected has a claim of its own.
	if h.isProfile && s.rebooted && !slices.Contains(r.selected, name) && r.claims[machineOf(name)].done() && !s.wasRevived {
		t.find(wholeMachine, "command %s called %s done after its reboot, though %s was sick or had not been activated again", r.id, machineOf(name), name)
	}
	if t.lodger && name == gate && s.rebooted && c.done() && r.exit == 0 && !s.lodged {
		t.find(wholeMachine, "command %s rebooted %s, and left the lodger without its key", r.id, name)
	}
	// A rollback that has come to its summary names every node that it has left new.
	if r.tookBack && t.mustGoBack(r, name) && c == (claim{}) && strings.Contains(r.output, "Summary of the rollback") && !r.couldNotRead(name) {
		t.find(nodeIsRecord, "command %s took its run back without a word of %s", r.id, name)
	}
}
