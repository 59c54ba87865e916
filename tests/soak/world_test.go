package soak

import (
	"slices"
	"strings"

	"waggle/tests/lab"
)

// A world is what the events so far say of each host.
type world map[string]*host

type host struct {
	running, profile, bootDefault string
	// key is empty while it is missing.
	key  string
	sick bool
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
	// former lists the systems that it has run or would have booted.
	former []string
	// owned is set once a deploy has begun to change the host, and replaced once it has activated a system.
	owned, replaced bool
	// failedAtFirst says that the initial system has failed the service's check.
	failedAtFirst bool
}

func newWorld() world {
	w := world{}
	for _, name := range nodes {
		w[name] = &host{passed: map[string]bool{}}
	}
	return w
}

func replay(events lab.Events) world {
	w := newWorld()
	for _, e := range events {
		w.follow(read(e))
	}
	return w
}

// An event is one of the lab's, with a note split into words. Host is the host
// that it is about, even for a hook that ran on the deployer.
type event struct {
	lab.Event
	note string
	args []string
}

func read(e lab.Event) event {
	if e.Kind != lab.Noted {
		return event{Event: e}
	}
	words := strings.Fields(e.Text)
	switch words[0] {
	case noteDrained:
		e.Host = words[3]
	case noteGaveUp:
		e.Host = words[2]
	}
	return event{e, words[0], words[1:]}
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
		h.activating, h.replaced = true, true
	case lab.ActivationEnded:
		h.activating, h.halfActivated = false, e.Exit != 0
	case lab.RebootRequested:
		h.away, h.rebooting = true, true
	case lab.Booted:
		h.away, h.rebooting, h.activating, h.halfActivated = false, false, false, false
	}
	switch e.note {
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
	case lab.RunningLink:
		h.running = e.Text
	case lab.ProfileLink:
		h.profile = e.Text
	case lab.DefaultLink:
		h.bootDefault = e.Text
	}
	if e.Text != "" && !slices.Contains(h.former, e.Text) {
		h.former = append(h.former, e.Text)
	}
}

// outdatesChecks says whether the checks that have passed say nothing after this event.
func (h *host) outdatesChecks(e event) bool {
	return e.Kind == lab.Booted || e.Kind == lab.ActivationStarted || e.Action == lab.RunningLink || h.isReplacedKey(e)
}

// isReplacedKey is false for a key that is restored, or lost in a reboot.
func (h *host) isReplacedKey(e event) bool {
	return e.Kind == lab.Changed && e.Action == keyFile && h.key != "" && e.Text != ""
}

// checks gives those that belong to the running system. The initial system is
// given those that it passes before it is replaced, which may be none.
func (h *host) checks() []string {
	if r := releaseOf(h.running); r != initial || !h.owned || !h.failedAtFirst {
		return r.checks()
	}
	return nil
}

// unwell says whether the host would fail its own checks now.
func (h *host) unwell() bool {
	return (h.sick || releaseOf(h.running) == broken) && slices.Contains(h.checks(), service)
}

// unfinished says whether a deploy has taken the host out of service, and not yet put it back.
func (h *host) unfinished() bool {
	return h.drained || h.activating || h.rebooting || h.unchecked && len(h.checks()) > 0
}
