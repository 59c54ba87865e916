package plan

import (
	"cmp"

	"waggle/hive"
)

// The values of Settings.Reboot beside the empty one.
const (
	RebootAll      = "all"
	RebootIfNeeded = "if-needed"
)

// EffectiveGoal is the goal, spelled out or not.
func (s Settings) EffectiveGoal() string {
	switch {
	case s.Goal != "":
		return s.Goal
	case s.Reboot == RebootAll:
		return "boot"
	}
	return "switch"
}

// A rebootPolicy says when a run reboots a node, in the words that a reviewer reads.
type rebootPolicy string

const (
	rebootsNever    rebootPolicy = "never"
	rebootsIfNeeded rebootPolicy = "if needed"
	rebootsOnChange rebootPolicy = "with every change"
	rebootsAnyway   rebootPolicy = "even if unchanged"
)

// rebootPolicy combines the flags with a node's deployment.reboot, as the script does.
func (s Settings) rebootPolicy(own hive.Reboot) rebootPolicy {
	switch {
	case own == hive.RebootNever, s.Reboot == "" && (s.EffectiveGoal() != "switch" || own == hive.RebootUnset):
		return rebootsNever
	case s.Reboot == RebootAll:
		return rebootsAnyway
	case own == hive.RebootAlways:
		return rebootsOnChange
	}
	return rebootsIfNeeded
}

func (s Settings) specialisationOf(n Node) string {
	if s.NoSpecialisation {
		return ""
	}
	return cmp.Or(s.Specialisation, n.Specialisation)
}

// Policy gives the value of Settings.Reboot that the flags stand for.
func (f RebootFlags) Policy() string {
	switch {
	case f.Reboot:
		return RebootAll
	case f.RebootIfNeeded:
		return RebootIfNeeded
	}
	return ""
}

func (s Settings) given() []givenFlag {
	return append(givenIn(RebootFlags{Reboot: s.Reboot == RebootAll, RebootIfNeeded: s.Reboot == RebootIfNeeded}), givenIn(s)...)
}

// Args gives the settings as the script's arguments.
func (s Settings) Args() []string {
	if s.Goal == "" {
		return argsOf(s.given())
	}
	return append([]string{s.Goal}, argsOf(s.given())...)
}
