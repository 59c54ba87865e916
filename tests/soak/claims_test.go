package soak

import (
	"slices"
)

// judgeClaims judges what a run said, once it has ended.
func (t *trial) judgeClaims(r *run) {
	if r.damaged != "" {
		t.find(evidenceReleases, "command %s left a report that is not JSON: %s", r.id, r.damaged)
	}
	if r.verb == applyStray {
		if r.exit == 0 {
			t.find(oneOwner, "command %s exited 0", r.id)
		}
		return
	}
	for _, name := range t.parts() {
		t.judgeUpkeep(r, name)
		t.judgeHold(r, name)
		if slices.Contains(r.selected, name) {
			t.judgeClaim(r, name)
			t.judgeWayBack(r, name)
			t.judgeState(r, name)
			t.judgeKeys(r, name)
			t.judgeChoice(r, name)
			t.judgeExit(r, name)
		}
	}
}

func (t *trial) judgeClaim(r *run, name string) {
	c, s, h := r.claims[name], r.saw[name], t.world[name]
	switch {
	case c.done() && !s.done && h.drained && t.lack(r, name)+t.missingCheck(r, name) == "":
		t.find(nodeIsRecord, "command %s called %s %s, though its after hook is owed", r.id, name, c.Status)
	case c.done() && !s.done:
		t.find(doneIsSeen, "command %s called %s %s, which it never was; at the end %s", r.id, name, c.Status, t.shortfall(r, name))
	case c.Status == "unchanged" && s.rekeyed && !r.tookBack:
		t.find(limitsHold, "command %s called %s unchanged, though it replaced its key", r.id, name)
	case c.Status == "rolled-back" && r.alone && !s.booted && h.activating:
		t.find(doneIsSeen, "command %s called %s rolled back while it was still activating", r.id, name)
	case c.Status == "rolled-back" && r.alone && s.activated && !slices.ContainsFunc(s.ran, func(system string) bool { return system != h.target }) && !r.onlyBoots() && s.ran[0] != h.target:
		t.find(doneIsSeen, "command %s called %s rolled back, though it only ever ran %s", r.id, name, h.target)
	case !c.done() && c.Step == "health" && s.foreign && s.changed && !s.booted && r.alone && (r.undo || r.onlyBoots()):
		t.find(checksOfSystem, "command %s failed %s by the check %s, which is not its system's", r.id, name, s.failed)
	}
}

// isExcused says that a run has left a part out because its machine is offline, and may be.
func (t *trial) isExcused(r *run, name string) bool {
	if !t.isOptional(name) || !t.troubled || r.saw[name].changed {
		return false
	}
	switch c := r.claims[name]; c.Status {
	case "unreachable":
		return true
	case "skipped":
		return isProfile(name) && r.claims[machineOf(name)].Status == "unreachable"
	default:
		return c == claim{} && r.couldNotRead(name)
	}
}

func (t *trial) judgeExit(r *run, name string) {
	c, h := r.claims[name], t.world[name]
	switch {
	case r.exit == 2 && r.saw[name].changed:
		t.find(exitCode, "command %s exited 2, though it changed %s", r.id, name)
	case r.exit != 0, t.isExcused(r, name):
	case r.undo && t.mustGoBack(r, name) && !c.done():
		t.find(nodeIsRecord, "command %s, a rollback, exited 0 and left %s on %s", r.id, name, t.changes[r.report][name].to)
	case r.undo && r.alone && h.drained && t.runs[h.drainer].report == r.report && !c.done() && !t.changes[r.report][name].mayBeFirst():
		t.find(nodeIsRecord, "command %s, a rollback, exited 0 and left the after hook of %s owed", r.id, name)
	// A rollback leaves out the nodes that have nothing to undo.
	case !c.done() && (!r.undo || c != claim{}):
		t.find(exitCode, "command %s exited 0, though %s is %q", r.id, name, c.Status)
	}
}
