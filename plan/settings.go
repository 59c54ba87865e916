package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"waggle/hive"
)

// The values of Settings.Reboot beside the empty one.
const (
	RebootAll      = "all"
	RebootIfNeeded = "if-needed"
)

// Settings are the flags that a plan was made with.
type Settings struct {
	// Goal is empty when none was spelled out, which matters with a reboot.
	Goal string `json:"goal,omitempty"`
	// On has picked the nodes already. It is kept to explain them.
	On         string `json:"on,omitempty"`
	Transitive bool   `json:"transitive,omitempty"`

	Reboot                 string `json:"reboot,omitempty"`
	Force                  bool   `json:"force,omitempty"`
	ReplaceUnknownProfiles bool   `json:"replaceUnknownProfiles,omitempty"`
	NoKeys                 bool   `json:"noKeys,omitempty"`
	TakeOver               bool   `json:"takeOver,omitempty"`
	PruneKeys              bool   `json:"pruneKeys,omitempty"`
	InstallBootloader      bool   `json:"installBootloader,omitempty"`
	// Specialisation takes the place of each node's own, and NoSpecialisation leaves them none.
	Specialisation   string `json:"specialisation,omitempty"`
	NoSpecialisation bool   `json:"noSpecialisation,omitempty"`

	// Parallel is nil for the script's own default.
	Parallel  *int   `json:"parallel,omitempty"`
	Eager     bool   `json:"eager,omitempty"`
	Halt      string `json:"halt,omitempty"`
	PushFirst bool   `json:"pushFirst,omitempty"`

	// Waves, Canary and Soak are as the flags spell them. Canary selects among the plan's nodes.
	Waves             string `json:"waves,omitempty"`
	Canary            string `json:"canary,omitempty"`
	Soak              string `json:"soak,omitempty"`
	RollbackOnFailure bool   `json:"rollbackOnFailure,omitempty"`
}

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

// Args gives the settings as the script's arguments.
func (s Settings) Args() []string {
	var args []string
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(s.Goal != "", s.Goal)
	add(s.Reboot == RebootAll, "--reboot")
	add(s.Reboot == RebootIfNeeded, "--reboot-if-needed")
	add(s.Force, "--force")
	add(s.ReplaceUnknownProfiles, "--force-replace-unknown-profiles")
	add(s.NoKeys, "--no-keys")
	add(s.TakeOver, "--take-over")
	add(s.PruneKeys, "--prune-keys")
	add(s.InstallBootloader, "--install-bootloader")
	add(s.Specialisation != "", "--specialisation", s.Specialisation)
	add(s.NoSpecialisation, "--no-specialisation")
	if s.Parallel != nil {
		args = append(args, "--parallel", strconv.Itoa(*s.Parallel))
	}
	add(s.Eager, "--eager")
	add(s.Halt != "", "--halt", s.Halt)
	add(s.PushFirst, "--push-first")
	add(s.Waves != "", "--waves", s.Waves)
	add(s.Canary != "", "--canary", s.Canary)
	add(s.Soak != "", "--soak", s.Soak)
	add(s.RollbackOnFailure, "--rollback-on-failure")
	return args
}

var haltPolicy = regexp.MustCompile(`^(never|soon,fail=([1-9][0-9]{0,6}|[1-9][0-9]?%|100%))$`)

// Validate reports the settings that the script would refuse, so that they are
// known before an evaluation, and never compiled in.
func (s Settings) Validate() error {
	var problems []error
	report := func(wrong bool, message, hint string) {
		if wrong {
			problems = append(problems, hive.Problem{Message: message, Hint: hint})
		}
	}
	goal := s.EffectiveGoal()
	if !slices.Contains(Goals, goal) {
		return hive.Problem{Message: fmt.Sprintf("unknown goal %q", goal), Hint: hive.DidYouMean(goal, Goals) + " Nodes are picked with --on"}
	}
	report(!slices.Contains([]string{"", RebootAll, RebootIfNeeded}, s.Reboot), fmt.Sprintf("%q is not a way to reboot", s.Reboot), "")
	report(s.Reboot != "" && !goalHas(goal, Reboots), "a reboot goes only with switch or boot, not with "+goal, "leave the flag out")
	report(s.NoKeys && goal == "keys", "the goal keys and --no-keys do not go together", "")
	report(s.Parallel != nil && (*s.Parallel < 0 || *s.Parallel > 9_999_999), "--parallel is not a number of nodes", "0 means no limit")
	report(s.Halt != "" && !haltPolicy.MatchString(s.Halt), fmt.Sprintf("--halt: cannot use %q", s.Halt),
		"write soon,fail=N, soon,fail=N% or never; a change under way is never cut short")
	report(s.PruneKeys && (s.NoKeys || !goalHas(goal, UploadsKeys)), "--prune-keys goes only with a deploy that uploads keys", "")
	report(s.InstallBootloader && !goalHas(goal, Reboots), "--install-bootloader goes only with switch or boot", "")
	if s.Specialisation != "" {
		report(!hive.IsSpecialisation(s.Specialisation), fmt.Sprintf("--specialisation: %q is not the name of one", s.Specialisation), "")
		report(goal == "boot" || s.Reboot == RebootAll || !goalHas(goal, Changes) && !goalHas(goal, Rehearses),
			"--specialisation goes only with switch, test or dry-activate, and not with --reboot", "a node boots its base system")
	}
	report(s.RollbackOnFailure && !goalHas(goal, Changes), "--rollback-on-failure goes only with switch, boot or test", "")
	report(s.inWaves() && !goalHas(goal, UploadsKeys), "--waves and --canary go only with a goal that changes nodes", "")
	report(s.Soak != "" && !s.inWaves(), "--soak is the time between two waves", "add --waves or --canary")
	report(s.Soak != "" && !soakTime.MatchString(s.Soak), fmt.Sprintf("--soak: cannot use %q", s.Soak),
		"write up to 9999 seconds, minutes or hours, such as 90s, 10m or 2h")
	_, err := waveSizes(s.Waves, 0)
	return errors.Join(append(problems, err)...)
}
