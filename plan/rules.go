package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"waggle/hive"
)

// A Form is what the value of a flag must look like.
type Form struct {
	// Problem follows the flag's name, and has %s for the value.
	Problem, Hint string
	// Test is the function of base/forms.sh that judges it in a script, as fits does here.
	// Where fits is nil, the flag's type in Go sees to it.
	Test string
	fits func(string) bool
}

var forms = map[string]*Form{
	"count": {"%s is not a number of nodes", "0 means no limit", "is_count", nil},
	"run":   {"%s is not the id of a run", "history lists them; the first four digits will do", "is_run_id", nil},
	"halt": {
		"cannot use %s", "write N or N%, which mean soon,fail=N and soon,fail=N%, or never; a change under way is never cut short",
		"is_halt_policy", regexp.MustCompile(`^(never|(soon,fail=)?([1-9][0-9]{0,6}|[1-9][0-9]?%|100%))$`).MatchString,
	},
	"waves": {
		"cannot use %s", "write how many nodes are done after each wave, in growing counts or shares, such as 1,25%,100%",
		"are_wave_sizes", func(text string) bool { return waveSizes(text, 0) != nil },
	},
	"duration": {
		"cannot use %s", "write up to 9999 seconds, minutes or hours, such as 90s, 10m or 2h",
		"is_duration", regexp.MustCompile(`^[1-9][0-9]{0,3}[smh]$`).MatchString,
	},
	"specialisation": {"%s is not the name of one", "", "is_specialisation", hive.IsSpecialisation},
}

// A Rule refuses flags that do not go together, or not with the goal. If, And and Unless
// each list flags and goals, and hold when one of those does. To a rule, a run with
// --rollback has the goal rollback.
type Rule struct {
	If, And, Unless string
	// Message may name $goal. A rule that only a script can meet may name $spelled_goal too.
	Message, Hint string
	// ScriptHint takes the place of Hint in a script, where the flag may have been compiled in.
	ScriptHint string
}

const (
	pruneRefusal          = "--prune-keys goes only with a deploy that uploads keys"
	specialisationRefusal = "--specialisation goes only with switch, boot, test or dry-activate"
	choiceRefusal         = "--to and --run go only with rollback"
)

// Rules has those that no tag can say, and then one for each tag only.
var Rules = append([]Rule{
	{
		If: "--reboot --reboot-if-needed", Unless: "switch boot reboot rollback", Message: "a reboot goes only with switch or boot, not with $goal",
		Hint: "leave the flag out", ScriptHint: "leave the flag out, or add --no-reboot if it was compiled in",
	},
	{If: "--dry-run --confirm", And: "exec rolling ssh status history hold", Message: "$spelled_goal has no plan to show", Hint: "leave out --dry-run and --confirm"},
	{If: "--if-needed", Unless: "reboot", Message: "--if-needed goes only with reboot", Hint: "a deploy takes --reboot-if-needed"},
	{If: "--no-keys", And: "keys", Message: "the goal keys and --no-keys do not go together"},
	{If: "--prune-keys", Unless: "switch boot test keys", Message: pruneRefusal},
	{If: "--prune-keys", And: "--no-keys", Message: pruneRefusal},
	{If: "--resume", And: "rollback", Message: "--resume and a rollback do not go together"},
	{If: "--resume", Unless: strings.Join(GoalsWith(BringsSystems), " "), Message: "--resume goes only with a goal that moves systems"},
	{If: "--to --run", Unless: "rollback", Message: choiceRefusal},
	{If: "--to --run", And: "--rollback", Message: choiceRefusal},
	// In a script, --no-specialisation is a value of --specialisation.
	{If: "--specialisation", Unless: "switch boot test dry-activate --no-specialisation", Message: specialisationRefusal},
	{If: "--no-specialisation", And: "rollback", Message: specialisationRefusal},
	{
		If: "--waves --canary", Unless: "switch boot test keys reboot", Message: "--waves and --canary go only with a goal that changes nodes",
		ScriptHint: "leave them out, or add --no-waves if they were compiled in",
	},
	{If: "--soak", Unless: "--waves --canary", Message: "--soak is the time between two waves", Hint: "add --waves or --canary"},
	{
		If: "--rollback-on-failure", Unless: "switch boot test", Message: "--rollback-on-failure goes only with switch, boot or test",
		ScriptHint: "leave it out, or add --no-rollback-on-failure if it was compiled in",
	},
}, rulesOfTags()...)

func rulesOfTags() (rules []Rule) {
	for _, flag := range Flags {
		if len(flag.Only) > 0 {
			rules = append(rules, Rule{If: flag.Name, Unless: strings.Join(flag.Only, " "), Message: flag.Name + " goes only with " + OneOf(flag.Only)})
		}
	}
	return rules
}

// OneOf lists words as "a, b or c".
func OneOf(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

func (r Rule) refuses(holding []string) bool {
	holds := func(words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return slices.Contains(holding, word) })
	}
	return holds(r.If) && (r.And == "" || holds(r.And)) && !holds(r.Unless)
}

// Validate reports the settings that the script would refuse, so that they are
// known before an evaluation, and never compiled in.
func (s Settings) Validate() error { return s.ValidateWith(struct{}{}) }

// ValidateWith also takes the flags that are set in a struct into account.
func (s Settings) ValidateWith(group any) error {
	goal := s.EffectiveGoal()
	if !slices.Contains(Goals, goal) {
		return hive.Problem{Message: fmt.Sprintf("unknown goal %q", goal), Hint: cmp.Or(hive.DidYouMean(goal, Goals), "the goal is "+OneOf(Goals)+"; nodes are picked with --on")}
	}
	var problems []error
	report := func(wrong bool, message, hint string) {
		if problem := error(hive.Problem{Message: message, Hint: hint}); wrong && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	report(!slices.Contains([]string{"", RebootAll, RebootIfNeeded}, s.Reboot), fmt.Sprintf("%q is not a way to reboot", s.Reboot), "")
	report(s.Parallel != nil && (*s.Parallel < 0 || *s.Parallel > 9_999_999), "--parallel is not a number of nodes", forms["count"].Hint)
	holding := []string{goal}
	for _, flag := range append(s.given(), givenIn(group)...) {
		holding = append(holding, flag.Name)
		if form := flag.Form; form != nil && form.fits != nil {
			report(!form.fits(flag.value), flag.Name+": "+fmt.Sprintf(form.Problem, strconv.Quote(flag.value)), form.Hint)
		}
	}
	for _, rule := range Rules {
		report(rule.refuses(holding), strings.ReplaceAll(rule.Message, "$goal", goal), rule.Hint)
	}
	return errors.Join(problems...)
}
