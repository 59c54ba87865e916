package soak

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"waggle/tests/lab"
)

// A sight is what one run could have seen of one host.
type sight struct {
	// passed holds the checks that have passed since the last boot, activation or key.
	passed map[string]bool
	// shown is set once the host has had the goal's links and key since then.
	shown bool
	// done is set once both have held, with no after hook owed.
	done bool
	// changed says that this run changed the host, and rekeyed that it replaced its key.
	changed, rekeyed bool
	// wasIn and wasOut say that a look could have found it in service, or out of it.
	wasIn, wasOut bool
	// failed is the check that failed last, and foreign says that it was not its system's own.
	failed  string
	foreign bool
	// booted says that it has booted, and rebooted that a deploy has asked it to.
	booted, rebooted bool
	// activated says that an activation has begun, and wasRevived that a profile has been in service since its machine was rebooted.
	activated, wasRevived bool
	// firstKey and hadSpare are its keys when the run began.
	firstKey string
	hadSpare bool
	// crashed says that a unit of it has.
	crashed bool
	// lodged says that the lodger's key has been there since the last boot.
	lodged bool
	// ran lists the systems that it has run.
	ran []string
}

func (s *sight) follow(e event, h *host, r *run) {
	s.activated = s.activated || e.Kind == lab.ActivationStarted
	s.crashed = s.crashed || e.note == noteCrashed
	switch {
	case h.outdatesChecks(e):
		clear(s.passed)
		s.shown, s.booted = false, s.booted || e.Kind == lab.Booted
		if h.isReplacedKey(e) && r.alone {
			s.changed, s.rekeyed, s.done = true, true, false
		}
	case e.note == noteRolled:
		clear(s.passed)
		s.changed = true
	case e.Kind == lab.RebootRequested:
		s.rebooted, s.wasRevived = s.rebooted || r.alone, false
	case e.note == notePassed:
		s.passed[e.args[0]] = true
	case e.note == noteFailed:
		delete(s.passed, e.args[0])
		s.failed, s.foreign = e.args[0], !slices.Contains(releaseOf(h.running).checks(), e.args[0])
	case e.note == noteUndrained && !h.unwell():
		s.wasOut = false
	}
}

// look notes what a run would see of a host now.
func (t *trial) look(r *run, name string) {
	h, s := t.world[name], r.saw[name]
	s.lodged = s.lodged || h.hasLodgersKey && !h.away && s.booted
	s.wasIn = s.wasIn || !h.away && !h.unwell()
	s.wasRevived = s.wasRevived || !h.away && !h.unwell() && !h.dormant
	s.wasOut = s.wasOut || h.dormant || h.unfinished() || h.sick || h.unwell() || t.doubted[name] || h.isProfile && h.running == ""
	if !slices.Contains(s.ran, h.running) {
		s.ran = append(s.ran, h.running)
	}
	if h.away {
		return
	}
	s.shown = s.shown || t.lack(r, name) == ""
	s.done = s.done || s.shown && t.missingCheck(r, name) == "" && (!h.drained || r.paysNoHooks())
}

// lack names what a host lacks, as things stand, of what the run's goal requires.
func (t *trial) lack(r *run, name string) string {
	if r.verb == reboot || r.verb == rolling || r.goesByHistory() {
		return t.lackInUpkeep(r, name)
	}
	h := t.world[name]
	planned := func(system string) bool { return strings.HasSuffix(system, "-"+name+"-"+string(r.release)) }
	if r.undo {
		planned = func(system string) bool { return system == r.claims[name].System }
	}
	switch {
	// A rollback leaves keys alone, but for those that its own reboot wipes.
	case !h.isProfile && (r.undo && h.key == "" && r.saw[name].rebooted || !r.undo && h.key != r.key):
		return fmt.Sprintf("its key is %q", h.key)
	case r.goal == "keys":
		return ""
	case h.activating, h.halfActivated && !r.onlyBoots():
		return "its activation has not succeeded"
	case h.dormant:
		return "it has not been activated since its machine booted"
	// What a rollback leaves in the profile and the loader is for judgeState.
	case r.undo && planned(h.running):
		return ""
	case !r.onlyBoots() && !r.needsNoBoot(h) && !planned(h.running):
		return "it runs " + h.running
	case r.goal != "test" && (!planned(h.profile) || !planned(h.bootDefault)):
		return fmt.Sprintf("its profile is %s, and it would boot %s", h.profile, h.bootDefault)
	case r.undo, h.isProfile, r.specialisation == "":
		return ""
	}
	return lackOfSpecialisation(r, h)
}

// lackOfSpecialisation is lack for a run that has asked for the specialisation, or for none.
func lackOfSpecialisation(r *run, h *host) string {
	wanted := r.specialisation == toSpecialisation
	runsOther := !r.onlyBoots() && !r.needsNoBoot(h) && h.specialised != wanted
	switch {
	case r.goal != "test" && h.bootsSpecialised != wanted:
		return "it would boot " + h.state().boots
	case runsOther && wanted:
		return "it runs its base system"
	case runsOther:
		return "it runs the specialisation"
	}
	return ""
}

// shortfall says why a host is not done, as things stand.
func (t *trial) shortfall(r *run, name string) string {
	if check := t.missingCheck(r, name); t.lack(r, name) == "" && check != "" {
		return "the check " + check + " has not passed"
	}
	return cmp.Or(t.lack(r, name), "its after hook is owed, or it is down")
}

// missingCheck names a check that the run needs to have passed, and that has not.
func (t *trial) missingCheck(r *run, name string) string {
	s := r.saw[name]
	// In a rollback a failing check only warns, but for the members of a limit.
	if r.onlyBoots() || r.held == name && !r.undo || r.tookBack && r.held == name && !s.changed || r.goal == "keys" && !s.rekeyed || r.undo && t.fellows(name) == nil ||
		r.goesByHistory() && t.world[name].running != r.claims[name].System {
		return ""
	}
	for _, check := range t.world[name].checks() {
		if !s.passed[check] {
			return check
		}
	}
	return ""
}

// paysNoHooks says that the order runs none, not even those that are owed.
func (o order) paysNoHooks() bool { return o.goal == "keys" || o.goal == string(rolling) }

// onlyBoots says that the order leaves the running system alone.
func (o order) onlyBoots() bool { return o.goal == "boot" && !o.reboots }

// needsNoBoot says that a run with the goal boot may leave the running system alone, as the host has the kernel.
func (c *command) needsNoBoot(h *host) bool {
	return c.goal == "boot" && !c.undo && strings.Contains(c.line, "--reboot-if-needed") && h.hasNewKernel == (c.release == kernel)
}

// aimedAt gives the host's system that the order is about.
func (o order) aimedAt(h *host) string {
	if o.onlyBoots() {
		return h.profile
	}
	return h.running
}
