package soak

import (
	"regexp"
	"strings"

	"waggle/tests/lab"
)

// An event is one of the lab's, with a note split into words. Host is the part that it is
// about, even for a hook that ran on the deployer. A system stands as readSystem names it.
type event struct {
	lab.Event
	note string
	args []string
	// specialised says that a link leads to the specialisation of that system.
	specialised bool
	// shared says that it happened to the machine, and Host is a profile there.
	shared bool
}

var (
	storeHash  = regexp.MustCompile(`^/nix/store/\w+`)
	forProfile = regexp.MustCompile(`^-(\w+\.\w+)-`)
)

// readSystem gives a store path without its hash. A specialisation gets the name of its base system.
func readSystem(path string) (system string, specialised bool) {
	return strings.CutSuffix(storeHash.ReplaceAllString(path, ""), "-gpu")
}

func systemName(path string) string {
	system, _ := readSystem(path)
	return system
}

func read(raw lab.Event) event {
	e := event{Event: raw}
	e.System = systemName(e.System)
	switch {
	case e.Kind == lab.Noted:
		e.readNote()
	case e.Kind == lab.Changed && e.Action != keyFile && e.Action != spareFile && e.Action != lodgersKey:
		e.Text, e.specialised = readSystem(e.Text)
		if link, ok := profileLinks[e.Action]; ok {
			e.Host, e.Action = e.Host+link.kind, link.role
		}
	case forProfile.MatchString(e.System):
		e.Host = forProfile.FindStringSubmatch(e.System)[1]
	}
	return e
}

func (e *event) readNote() {
	words := strings.Fields(e.Text)
	part := ""
	if isProfile(words[0]) {
		part, words = words[0], words[1:]
	}
	e.Text, e.note, e.args = strings.Join(words, " "), words[0], words[1:]
	switch e.note {
	case noteDrained:
		e.Host, e.args[3] = e.args[2], systemName(e.args[3])
	case noteGaveUp:
		e.Host = e.args[1]
	}
	if part != "" {
		e.Host = part
	}
}

// plainly gives events as patterns can match them: by part, and without a profile's name in its notes.
func plainly(events lab.Events) lab.Events {
	list := make(lab.Events, len(events))
	for i, e := range events {
		list[i] = read(e).Event
	}
	return list
}

// spread gives an event, and gives it again for the profile if it takes that one's machine down or up.
func (l layout) spread(e event) []event {
	if e.Host != machineOf(l.profile) || e.Kind != lab.RebootRequested && e.Kind != lab.Booted && e.Kind != lab.TimedOut && e.note != noteOff {
		return []event{e}
	}
	again := e
	again.Host, again.shared = l.profile, true
	return []event{e, again}
}
