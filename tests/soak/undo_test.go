package soak

import "slices"

// A change is a system that the runs of one report have given to a host.
type change struct {
	to string
	// from lists the systems that it may go back to.
	from []string
	// undone says that a rollback has begun.
	activated, undone bool
	// exact says that the host was at rest before it, and has met no other change and no crash since.
	// Only then is the state before it known to be the one to go back to.
	exact  bool
	before state
}

// mayBeFirst says that a profile may have held nothing before, and so has nothing to go back to.
func (c *change) mayBeFirst() bool { return c != nil && slices.Contains(c.from, "") }

// blurChanges notes that a host's changes so far are no longer exact, but for one that the runs of that report are still making.
func (t *trial) blurChanges(name, own string) {
	for report, changes := range t.changes {
		if c := changes[name]; c != nil && (report != own || c.undone) {
			c.exact = false
		}
	}
}

// noteChange notes what a rollback of a run will have to undo on a host.
func (t *trial) noteChange(r *run, name, system string) {
	h := t.world[name]
	if t.changes[r.report] == nil {
		t.changes[r.report] = map[string]*change{}
	}
	t.blurChanges(name, r.report)
	c := t.changes[r.report][name]
	if c == nil {
		c = &change{to: system, exact: t.isAtRest(name), before: h.state()}
		t.changes[r.report][name] = c
	}
	before := []string{r.aimedAt(h)}
	// After an unfinished change, the system to go back to may be the last good one.
	if h.unfinished() || t.doubted[name] || h.running != h.bootDefault || !r.alone {
		before = h.former
	}
	c.exact = c.exact && r.alone
	// A host that had the system before the first of these runs has nothing to undo.
	if len(c.from) > 0 && c.from[0] != system || r.aimedAt(h) != system && h.running != system {
		before = slices.DeleteFunc(slices.Clone(before), func(from string) bool { return from == system })
	}
	c.from = append(c.from, before...)
}

// mustGoBack says whether a host still has, or is about to have, a new system from the runs that r undoes.
func (t *trial) mustGoBack(r *run, name string) bool {
	c, h := t.changes[r.report][name], t.world[name]
	return c != nil && c.activated && !c.mayBeFirst() && !slices.Contains(c.from, c.to) && (r.aimedAt(h) == c.to || h.activating && h.target == c.to)
}

// undoesAnEarlierRun says that the last apply gave no host another system, so that a rollback by the history passes over it.
func (t *trial) undoesAnEarlierRun(r *run) bool {
	for _, c := range t.changes[r.report] {
		if slices.ContainsFunc(c.from, func(from string) bool { return from != c.to }) {
			return false
		}
	}
	return r.verb == undoNewest
}

// judgeWayBack judges where a rollback of any kind has taken a host.
func (t *trial) judgeWayBack(r *run, name string) {
	c, s, change := r.claims[name], r.saw[name], t.changes[r.report][name]
	wentBack := r.undo && c.done() && s.changed
	switch {
	case c != claim{} && t.hasMissedTheNewestRun(r, name):
		t.find(wayBack, "command %s began to take back %s, which the newest run had not changed", r.id, name)
	case change == nil:
	case wentBack && !slices.Contains(change.from, c.System) && !t.undoesAnEarlierRun(r):
		t.find(nodeIsRecord, "command %s took %s back to %s, not to one of %q", r.id, name, c.System, change.from)
	}
}

// hasMissedTheNewestRun says that a rollback by the history cannot see the last apply on the
// optional node, and that this apply left the named part alone.
func (t *trial) hasMissedTheNewestRun(r *run, name string) bool {
	isHidden := func(part string) bool {
		c := t.changes[r.report][part]
		return c != nil && !slices.Contains(c.from, c.to) && t.isExcused(r, part)
	}
	if r.verb != undoNewest || !slices.ContainsFunc(t.parts(), isHidden) {
		return false
	}
	for _, newest := range t.runs {
		if newest.verb == apply && newest.report == r.report {
			return !slices.Contains(newest.selected, name) || newest.claims[name].Status == "unchanged"
		}
	}
	return false
}
