package soak

import "slices"

// A change is a system that the runs of one report have given to a host.
type change struct {
	to string
	// from lists the systems that it may go back to.
	from      []string
	activated bool
}

// noteChange notes what a rollback of a run will have to undo on a host.
func (t *trial) noteChange(r *run, name, system string) {
	h := t.world[name]
	if t.changes[r.report] == nil {
		t.changes[r.report] = map[string]*change{}
	}
	c := t.changes[r.report][name]
	if c == nil {
		c = &change{to: system}
		t.changes[r.report][name] = c
	}
	before := []string{r.aimedAt(h)}
	// After an unfinished change, the system to go back to may be the last good one.
	if h.unfinished() || t.doubted[name] || h.running != h.bootDefault || !r.alone {
		before = h.former
	}
	// A host that had the system before the first of these runs has nothing to undo.
	if len(c.from) > 0 || r.aimedAt(h) != system {
		before = slices.DeleteFunc(slices.Clone(before), func(from string) bool { return from == system })
	}
	c.from = append(c.from, before...)
}

// mustGoBack says whether a host still has, or is about to have, a new system from the runs that r undoes.
func (t *trial) mustGoBack(r *run, name string) bool {
	c, h := t.changes[r.report][name], t.world[name]
	return c != nil && c.activated && !slices.Contains(c.from, c.to) && (r.aimedAt(h) == c.to || h.activating && h.target == c.to)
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
