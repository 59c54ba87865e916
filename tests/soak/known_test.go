package soak

import "regexp"

// A knownFault marks the draws that Waggle is known to fail. Such a history is played and judged
// like any other, but this finding ends it without failing the test. Remove the mark with the fault.
type knownFault struct {
	what string
	// finding matches the judge's words.
	finding string
	// drawn says whether the history has come to that fault's circumstances. It is nil if the words say so.
	drawn func(a *actor) bool
}

var knownFaults = []knownFault{
	{
		what:    "a specialisation that was activated stays the boot default after --no-specialisation",
		finding: `it would boot the specialisation`,
	},
	{
		what:    "a rollback by a report leaves the specialisation that ran before",
		finding: `back without its specialisation`,
		drawn:   func(a *actor) bool { return a.last.verb == rollback },
	},
	{
		what:    "a profile that is out of service fills the limit for the systems that it waits for, so nothing repairs it",
		finding: `on a fleet with nothing wrong`,
		drawn: func(a *actor) bool {
			return a.fellows(a.profile) != nil && regexp.MustCompile("may be unavailable, and .*"+a.profile).MatchString(a.last.output)
		},
	},
	{
		what:    "a reboot does not run the checks of the machine's profiles",
		finding: `after its reboot, though \S+ is sick`,
	},
	{
		what:    "a reboot does not wait for the activation of a profile on its machine",
		finding: `was rebooted while \S+ was activating`,
	},
}

// knownFault names the known fault that the history's first finding shows, if any. What is
// found after that may only follow from it.
func (a *actor) knownFault() string {
	for _, known := range knownFaults {
		if a.findings != nil && regexp.MustCompile(known.finding).MatchString(a.findings[0].text) && (known.drawn == nil || known.drawn(a)) {
			return known.what
		}
	}
	return ""
}
