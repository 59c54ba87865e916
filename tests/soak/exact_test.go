package soak

import (
	"fmt"
	"strings"
)

// A state is all that a way back has to restore of a system, but for its keys.
type state struct{ runs, profile, boots string }

func (h *host) state() state {
	variant := map[bool]string{true: " (gpu)"}
	return state{h.running + variant[h.specialised], h.profile, h.bootDefault + variant[h.bootsSpecialised]}
}

// isAtRest says that a host's state is one that a run would record as it is.
func (t *trial) isAtRest(name string) bool {
	h := t.world[name]
	return !h.unfinished() && !h.halfActivated && !h.away && !t.doubted[name]
}

// judgeState holds a system that a rollback or a revert has dealt with to the whole of its earlier state.
func (t *trial) judgeState(r *run, name string) {
	c, h, change := r.claims[name], t.world[name], t.changes[r.report][name]
	if h.isProfile || !r.alone || h.activating {
		return
	}
	if r.verb == undoTo {
		if then, isKnown := t.runs[r.target].left[name]; isKnown && c.done() && h.state() != then {
			t.find(orderByEvidence, "command %s took %s to %v, but command %s had left it in %v", r.id, name, h.state(), r.target, then)
		}
		return
	}
	if change == nil || !change.exact || !change.activated || t.undoesAnEarlierRun(r) {
		return
	}
	isBack := c.Status == "rolled-back" || r.undo && (c.done() || r.exit == 0 && !t.isExcused(r, name) && !t.mustGoBack(r, name))
	want, got := change.before, h.state()
	// A system that was staged, and has failed its boot, is not staged again.
	if c.Status == "rolled-back" && r.saw[name].rebooted && strings.HasPrefix(want.boots, change.to) {
		want.profile, want.boots = got.profile, got.boots
	}
	// Nor does a node go back to one that it only ran on another's kernel.
	if c.Status == "rolled-back" && r.saw[name].rebooted && strings.HasPrefix(want.runs, change.to) {
		return
	}
	if isBack && got != want {
		t.find(wayBack, "command %s took %s back to %v, not to %v", r.id, name, got, want)
	}
}

// judgeKeys judges the keys of a system that has gone back within its run. A boot wipes what was kept.
func (t *trial) judgeKeys(r *run, name string) {
	c, s, h := r.claims[name], r.saw[name], t.world[name]
	switch {
	case h.isProfile, !r.alone, s.booted, c.Status != "rolled-back" && (!r.tookBack || !c.done()):
	case s.firstKey != "" && s.firstKey != r.key && h.key == r.key:
		t.find(wayBack, "command %s took %s back, and left it the new key", r.id, name)
	case s.hadSpare && !h.hasSpare && releaseOf(h.running).hasSpare():
		t.find(wayBack, "command %s took %s back to a system whose key it had pruned", r.id, name)
	}
}

// judgePruning judges the removal of the spare key, in the world just before.
func (t *trial) judgePruning(name string) {
	if h := t.world[name]; !h.away && (releaseOf(h.running).hasSpare() || releaseOf(h.bootDefault).hasSpare()) {
		t.find(wayBack, "%s lost a key while it was in %v", name, h.state())
	} else if !h.away && len(t.live) == 1 && t.live[0].verb == applyPlan && !strings.Contains(t.live[0].plan, spareFile) {
		t.find(changeUnderLock, "%s lost a key that the plan of command %s did not show", name, t.live[0].id)
	}
}

// judgeChoice judges which run a rollback by the history has chosen, and what it has kept within reach.
func (t *trial) judgeChoice(r *run, name string) {
	s, h := r.saw[name], t.world[name]
	if r.verb != undoNewest || !r.alone || t.undoesAnEarlierRun(r) {
		return
	}
	if t.changes[r.report][name] == nil && s.activated && h.running != s.ran[0] && releaseOf(s.ran[0]) != r.release {
		t.find(orderByEvidence, "command %s took %s back from %s, which is of an earlier release", r.id, name, s.ran[0])
	}
	if strings.Contains(r.output, fmt.Sprintf("error: %s: its earlier system", name)) {
		t.find(wayBack, "command %s found the earlier system of %s collected", r.id, name)
	}
}
