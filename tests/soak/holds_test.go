package soak

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// addHolds has a part held during some commands. It has dice of its own, as addUpkeep has.
func (h *history) addHolds(seed int) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 7))}
	for i := 1; i < len(h.steps); i++ {
		s := &h.steps[i]
		isShared := s.during != nil || i+1 < len(h.steps) && h.steps[i+1].during != nil
		isStruck := slices.ContainsFunc(h.faults, func(f fault) bool { return f.from == i })
		if !isShared && !isStruck && s.off == "" && s.verb != applyPlan && s.verb != applyStray && d.chance(20) {
			s.held = pick(d, h.parts()...)
		}
	}
}

// hold sets the step's by a script, and gives the part if it has. A fault that is still to come could keep it from being ended.
func (a *actor) hold(s step) string {
	if s.held == "" || len(a.armed) > 0 {
		return ""
	}
	a.settle()
	command := append(strings.Fields(a.script(a.hive(a.lastApply.release))), "hold", "--on", a.selector([]string{s.held}))
	a.Deployer.Run(append(command, "-m", "why")...).Expect(0)
	a.repairs = slices.Insert(a.repairs, 0, func() { a.Deployer.Run(append(command, "--release")...).Expect(0) })
	return s.held
}

// judgeHold lets only a rollback of an earlier run change a held part, or reboot its machine.
func (t *trial) judgeHold(r *run, name string) {
	switch s := r.saw[name]; {
	case r.held != name:
	case r.undo && !r.tookBack:
		if strings.Contains(r.output, "held by") {
			t.find(holdsHold, "command %s, a rollback, heeded the hold of %s", r.id, name)
		}
	case s.changed || s.activated && !r.tookBack || s.rebooted && !r.tookBack:
		t.find(holdsHold, "command %s changed %s, which is held", r.id, name)
	}
}
