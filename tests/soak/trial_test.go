package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"waggle/tests/lab"
)

// addFailedBoots gives some histories a release that one host cannot boot. It has dice of its own, as addUpkeep has.
func (h *history) addFailedBoots(seed int) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 6))}
	for i := range h.steps {
		s := &h.steps[i]
		isShared := s.during != nil || i+1 < len(h.steps) && h.steps[i+1].during != nil
		// After a switch, a crash would start that release as the default.
		isStruck := slices.ContainsFunc(h.faults, func(f fault) bool { return f.from == i })
		if h.rollback && s.reboots() && !isShared && !isStruck && s.pinned+s.spent+s.fallsBack == "" && d.chance(70) {
			s.unbootable, s.bootFault = machineOf(pick(d, s.selected()...)), pick(d, lab.Panics, lab.StaysOffline)
		}
	}
}

// breakBoot leaves a host alone that has had the release running, or that a fault is still waiting for.
func (a *actor) breakBoot(s step) {
	h, r := a.hosts[s.unbootable], s.release
	if s.verb == reboot && h != nil {
		r = releaseOf(systemName(h.BootDefault()))
	}
	if h == nil || a.unsettled || len(a.armed) > 0 || h.BootDefault() == "" || releaseOf(systemName(h.Running())) == r || releaseOf(systemName(h.Booted())) == r {
		return
	}
	h.BreakBoot(string(r), s.bootFault)
	a.repairs = append(a.repairs, func() { h.BreakBoot("", "") })
}

// endTrialBoots has the deadline come for each that a command has left unconfirmed.
func (f *fleet) endTrialBoots() {
	for _, name := range nodes {
		f.hosts[name].ExpireTimer()
	}
	f.awaitReboots()
}

// judgeTraces looks for those of a trial boot on the hosts that a command has finished with.
func (a *actor) judgeTraces(c *command) {
	for _, name := range nodes {
		if traces := a.hosts[name].BootTraces(); traces != nil && !c.paysNoHooks() && (c.claims[name].done() || c.claims[name].Status == "rolled-back") {
			a.findings = append(a.findings, finding{staysBootable, fmt.Sprintf("command %s left %s with %q", c.id, name, traces), len(a.Events()) - 1})
		}
	}
}

// isFailedBoot says that a host has started a system that it cannot run.
func (e event) isFailedBoot() bool {
	return e.Kind == lab.BootFailed || e.Kind == lab.Booted && e.Text != ""
}
