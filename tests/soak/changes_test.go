package soak

import (
	"slices"
	"strings"

	"waggle/tests/lab"
)

// judgeChange judges an event that changes a host, in the world as it was just before.
func (t *trial) judgeChange(e event) {
	h := t.world[e.Host]
	switch {
	case h == nil, h.meddling:
	case e.isFailedBoot():
		if !e.shared && h.bootDefault == e.System {
			t.find(staysBootable, "%s has failed to boot its default", e.Host)
		}
	case e.shared:
		for _, other := range append(t.fellows(e.Host), e.Host) {
			if e.Kind == lab.RebootRequested && t.isBusy(other) && (other != e.Host || h.activating) {
				t.find(wholeMachine, "%s was rebooted while %s was changing", machineOf(e.Host), other)
			}
		}
	case e.Action == spareFile && e.Text == "" && h.hasSpare:
		t.judgePruning(e.Host)
	// What a boot has undone is activated again without hooks.
	case e.Kind == lab.ActivationStarted && h.isProfile && e.System == h.profile && (h.dormant || h.halfActivated || t.doubted[e.Host]):
	case e.note == noteDrained:
		r := t.runs[e.args[0]]
		if r.saw == nil || !slices.Contains(t.live, r) {
			t.find(changeUnderLock, "command %s ran a before hook after it had ended", r.id)
			return
		}
		if node := e.args[1]; node != e.Host {
			t.find(oneOwner, "command %s began to make %s of the deployed %s", r.id, node, e.Host)
			return
		}
		if holder := t.holder[e.Host]; holder != nil && holder != r && t.locked[e.Host] {
			t.find(changeUnderLock, "command %s began to change %s while command %s held it", r.id, e.Host, holder.id)
		}
		t.judgeStart(r, e.Host, "drained")
	case e.note == noteRolled:
		t.judgeStart(t.runs[e.args[0]], e.Host, "ran its command on")
	case h.isReplacedKey(e):
		t.judgeKey(e.Host, strings.TrimSpace(e.Text))
	case e.Kind == lab.ActivationStarted, e.Kind == lab.RebootRequested:
		if !h.drained {
			t.find(changeUnderLock, "%s: %s while it was in service, with no before hook since its last after hook", e.Host, e.Kind)
		}
		// A node that goes back by itself asks nobody.
		for _, other := range t.fellows(e.Host) {
			if (e.System == h.target || e.Kind == lab.RebootRequested) && t.isBusy(other) {
				t.find(limitsHold, "%s: %s while %s was changing", e.Host, e.Kind, other)
			}
		}
	}
}

// judgeKey judges a replaced key, unless it is part of a change that began with a hook.
func (t *trial) judgeKey(name, key string) {
	var senders []*run
	for _, r := range t.live {
		if r.key == key {
			senders = append(senders, r)
		}
	}
	switch {
	case len(senders) != 1 || t.holder[name] != nil:
	case senders[0].verb == applyStray:
		t.find(oneOwner, "command %s gave the deployed %s the key of %s", senders[0].id, name, stray)
	default:
		t.judgeStart(senders[0], name, "replaced the key of")
	}
}

// fellow gives the other member's machine, or nothing for the gate.
func fellow(name string) string {
	if at := slices.Index(members, name); at >= 0 {
		return members[1-at]
	}
	return ""
}

func (t *trial) isBusy(name string) bool { return t.world[name].activating || t.world[name].rebooting }

// judgeStart judges the first step of a run's change of a host.
func (t *trial) judgeStart(r *run, name, did string) {
	if !slices.Contains(r.selected, name) {
		t.find(evidenceReleases, "command %s %s %s, which it had not selected", r.id, did, name)
	}
	for _, awaited := range t.awaited(r, name) {
		if !r.saw[awaited].done {
			t.find(evidenceReleases, "command %s %s %s before %s was done: %s", r.id, did, name, awaited, t.shortfall(r, awaited))
		}
	}
	if r.soaks && name == fellow(canary) && r.verb == retry && !r.saw[canary].wasIn {
		t.find(evidenceReleases, "command %s %s %s, though the canary was sick and never soaked", r.id, did, name)
	}
	if r.soaks && name == fellow(canary) && r.saw[canary].crashed {
		t.find(evidenceReleases, "command %s %s %s, though a unit of the canary had crashed in its soak", r.id, did, name)
	}
	if t.skipsCanary(r, name) {
		t.find(evidenceReleases, "command %s %s %s before any canary was tried", r.id, did, name)
	}
	for _, other := range t.fellows(name) {
		t.judgeLimit(r, name, other, did)
	}
}

// skipsCanary says that a run changes a part of its second wave, though its first has tested nothing.
func (t *trial) skipsCanary(r *run, name string) bool {
	// A run that took itself back has left no claims by which the canary could be judged.
	if r.tookBack || !strings.Contains(r.line, "--canary "+canary) || !slices.Contains(r.selected, canary) || name != fellow(canary) {
		return false
	}
	return !r.saw[canary].done && !slices.ContainsFunc(t.parts(), func(part string) bool { return r.saw[part].changed })
}

// judgeLimit judges that first step by another member of the limit.
func (t *trial) judgeLimit(r *run, name, other, did string) {
	own, beside := r.saw[name], t.world[other]
	// A system with no record is judged by the hive's checks, even by one that it cannot pass.
	unrecorded := own.foreign && !t.world[name].replaced
	switch {
	case t.isBusy(other), t.holder[other] != nil && t.undisturbed[other]:
		t.find(limitsHold, "command %s %s %s while %s was changing", r.id, did, name, other)
	case slices.ContainsFunc(t.membersOn(machineOf(name)), func(part string) bool { return r.saw[part].wasOut }):
	case beside.unfinished() && own.foreign:
		t.find(checksOfSystem, "command %s %s %s, which fails only another system's check, while %s was unfinished", r.id, did, name, other)
	case beside.unfinished():
		t.find(limitsHold, "command %s %s %s, which was in service, while %s was unfinished", r.id, did, name, other)
	// A member that was well at some point of the run may have been so when it was looked at.
	case !r.saw[other].wasIn && !unrecorded:
		t.find(limitsHold, "command %s %s %s, which was in service, while %s was sick or down", r.id, did, name, other)
	}
}

// awaited lists the selected parts that must be done before a run changes this one.
func (t *trial) awaited(r *run, name string) []string {
	return slices.DeleteFunc(slices.Clone(r.selected), func(other string) bool {
		switch {
		// Such a run has gone both ways, and only its rollback's claims are known.
		case r.tookBack:
			return true
		// A member that is out of service may go back first, as its limit would hold the others back.
		case r.undo && t.fellows(name) != nil && r.saw[name].wasOut:
			return true
		case r.undo:
			return !slices.Contains(t.dependencies(other), name) || !t.mustGoBack(r, other) || t.isExcused(r, other)
		default:
			return !slices.Contains(t.dependencies(name), other)
		}
	})
}
