package soak

import (
	"slices"
	"strings"

	"waggle/tests/lab"
)

// A world is what the events so far say of each part.
type world map[string]*host

// A host is a system or a profile. A profile has no key, boots what it holds, and runs
// what was last activated with success, which at first is nothing.
type host struct {
	isProfile                     bool
	running, profile, bootDefault string
	// hasNewKernel says that it has booted the release that has one.
	hasNewKernel bool
	// specialised and bootsSpecialised say that it runs, or would boot, that system's specialisation.
	specialised, bootsSpecialised bool
	// key is empty while it is missing.
	key                           string
	sick, hasSpare, hasLodgersKey bool
	// meddling lasts while another tool changes it, and fellBack from a boot that passed over the default until the next boot or activation.
	meddling, fellBack bool
	// dormant follows a boot of a plain profile's machine, until it has been activated again.
	dormant bool
	// away lasts from a request to reboot, or a power cut, until the next boot.
	away, rebooting bool
	activating      bool
	// halfActivated follows an activation that failed, until one succeeds or the host boots.
	halfActivated bool
	// drained lasts from a before hook until an after hook has succeeded.
	drained bool
	// drainer is the command that ran the last before hook, and target the system that it was for.
	drainer, target string
	// unchecked follows a replaced key, until the service's check passes.
	unchecked bool
	// passed holds the checks that have passed since the last boot, activation or replaced key.
	passed map[string]bool
	// former lists the systems that it has run or would have booted. For a profile it
	// also holds the empty name, until a run has seen that installed.
	former []string
	// owned is set once a deploy has begun to change the host, and replaced once it has activated a system.
	owned, replaced bool
	// failedAtFirst says that the initial system has failed the service's check.
	failedAtFirst bool
}

func newWorld(parts []string) world {
	w := world{}
	for _, name := range parts {
		w[name] = &host{isProfile: isProfile(name), passed: map[string]bool{}}
		if isProfile(name) {
			w[name].former = []string{""}
		}
	}
	return w
}

// replay gives the world of the systems.
func replay(events lab.Events) world {
	w := newWorld(nodes)
	for _, e := range events {
		w.follow(read(e))
	}
	return w
}

func (w world) follow(e event) {
	h := w[e.Host]
	if h == nil {
		return
	}
	if h.outdatesChecks(e) {
		clear(h.passed)
	}
	switch e.Kind {
	case lab.Changed:
		h.change(e)
	case lab.ActivationStarted:
		h.activating, h.replaced, h.fellBack = true, true, false
	case lab.ActivationEnded:
		h.activating, h.halfActivated = false, e.Exit != 0
		// No link shows that of a plain profile.
		if e.Exit == 0 && strings.HasSuffix(e.Host, app) {
			h.running, h.dormant = e.System, false
		}
	case lab.RebootRequested, lab.TimedOut:
		h.away, h.rebooting = true, true
	case lab.BootFailed:
		h.rebooting = h.bootDefault != e.System
	case lab.Booted:
		h.away, h.rebooting, h.activating, h.halfActivated = false, false, false, false
		h.hasNewKernel = releaseOf(h.running) == kernel
		h.dormant, h.fellBack = strings.HasSuffix(e.Host, app) && h.running != "", !h.isProfile && h.state().runs != h.state().boots
	}
	switch e.note {
	case noteMeddles, noteMeddled:
		h.meddling = e.note == noteMeddles
	case noteDrained:
		h.drained, h.owned, h.drainer, h.target = true, true, e.args[0], e.args[3]
	case noteUndrained:
		h.drained = false
	case noteRefused:
		h.drained = true
	case notePassed:
		h.passed[e.args[0]], h.unchecked = true, false
	case noteFailed:
		delete(h.passed, e.args[0])
		h.failedAtFirst = h.failedAtFirst || e.args[0] == service && releaseOf(h.running) == initial
	case noteSick, noteWell:
		h.sick = e.note == noteSick
	case noteOff:
		h.away, h.rebooting, h.activating = true, false, false
	}
}

func (h *host) change(e event) {
	switch e.Action {
	case keyFile:
		h.unchecked, h.key = h.unchecked || h.isReplacedKey(e), strings.TrimSpace(e.Text)
		return
	case spareFile:
		h.hasSpare = e.Text != ""
		return
	case lodgersKey:
		h.hasLodgersKey = e.Text != ""
		return
	case lab.RunningLink:
		h.running, h.specialised = e.Text, e.specialised
	case lab.ProfileLink:
		if !h.isProfile {
			h.profile = e.Text
		} else if e.Text != "" { // A home's profile may leave one place for the other.
			h.profile, h.bootDefault = e.Text, e.Text
		}
	case lab.DefaultLink:
		h.bootDefault, h.bootsSpecialised = e.Text, e.specialised
	}
	if e.Text != "" && !slices.Contains(h.former, e.Text) {
		h.former = append(h.former, e.Text)
	}
}

// outdatesChecks says whether the checks that have passed say nothing after this event.
func (h *host) outdatesChecks(e event) bool {
	return e.Kind == lab.Booted || e.Kind == lab.ActivationStarted && e.Action != "boot" || e.Action == lab.RunningLink || h.isReplacedKey(e)
}

// isReplacedKey is false for a key that is restored, or lost in a reboot.
func (h *host) isReplacedKey(e event) bool {
	return e.Kind == lab.Changed && e.Action == keyFile && h.key != "" && e.Text != ""
}

// checks gives those that belong to the running system. The initial system is
// given those that it passes before it is replaced, which may be none.
func (h *host) checks() []string {
	switch r := releaseOf(h.running); {
	case h.isProfile && h.running == "", r == initial && h.owned && h.failedAtFirst:
		return nil
	case h.isProfile:
		return []string{service}
	default:
		return r.checks()
	}
}

// unwell says whether the host would fail its own checks now.
func (h *host) unwell() bool {
	return (h.sick || !h.isProfile && releaseOf(h.running) == broken) && slices.Contains(h.checks(), service)
}

// unfinished says whether a deploy has taken the host out of service, and not yet put it back.
func (h *host) unfinished() bool {
	return h.drained || h.activating || h.rebooting || h.unchecked && len(h.checks()) > 0
}
