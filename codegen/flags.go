package codegen

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"waggle/plan"
)

// settingsShell is the part of base/settings.sh that is written by hand. It and the generated
// functions are one file, since each variable is set in one.
//
//go:embed settings.sh
var settingsShell string

// settingsFile gives base/settings.sh.
func settingsFile() string {
	var valued []string
	var values, switches []string
	for _, flag := range plan.Flags {
		branch := strings.Join(flag.Spellings, " | ") + ") " + strings.Join(applying(flag), "; ") + " ;;"
		if flag.Placeholder == "" {
			switches = append(switches, branch)
		} else {
			valued, values = append(valued, flag.Spellings...), append(values, branch)
		}
	}
	choice := func(branches ...string) []string {
		return slices.Concat([]string{"case $1 in"}, branches, []string{"*) return 1 ;;", "esac"})
	}
	return settingsShell +
		function("reset_flags", ": gives each flag's variable its default, and lists the words that the script knows.", resets()) +
		function("takes_value", " WORD: whether it is a flag that takes one.", choice(strings.Join(valued, " | ")+") ;;")) +
		function("apply_value", " FLAG VALUE: fails for a flag that takes none.", choice(values...)) +
		function("apply_switch", " FLAG: fails for a word that is no switch.", choice(switches...)) +
		function("drop_compiled_flags", ": forgets those that hold only for a deploy.", drops()) +
		function("check_flags", ": refuses those that do not go together, or not with the goal.", refusals())
}

func function(name, purpose string, lines []string) string {
	return fmt.Sprintf("\n# %s%s\n%[1]s() {\n\t%[3]s\n}\n", name, purpose, strings.Join(lines, "\n\t"))
}

// variablesOf gives the script's variables for some flags, each once.
func variablesOf(flags []plan.Flag) (variables []string) {
	for _, flag := range flags {
		if variable := flag.Sets[0].Variable; !slices.Contains(variables, variable) {
			variables = append(variables, variable)
		}
	}
	return variables
}

func resets() (lines []string) {
	initial := map[string]string{}
	for _, flag := range plan.Flags {
		initial[flag.Sets[0].Variable] += flag.Initial
	}
	for _, variable := range variablesOf(plan.Flags) {
		lines = append(lines, assignment(variable, initial[variable]))
	}
	var names []string
	for _, flag := range flagsInHelp() {
		names = append(names, flag.Name)
	}
	return append(lines,
		assignment("flag_names", strings.Join(names, " ")),
		assignment("goal_names", strings.Join(plan.Goals, " ")),
		assignment("command_names", strings.Join(plan.Commands, " ")),
		assignment("goals_with_systems", strings.Join(plan.GoalsWith(plan.BringsSystems), " ")),
	)
}

func assignment(variable, value string) string { return variable + "=" + string(Quote(value)) }

// applying gives the commands for a flag, which is $1 and has its value in $2.
func applying(flag plan.Flag) (commands []string) {
	if flag.AltersSteps {
		commands = append(commands, `alters_steps "$1"`)
	}
	if form := flag.Form; form != nil {
		commands = append(commands, form.Test+` "$2" || `+refusal("$1: "+fmt.Sprintf(form.Problem, `"$2"`), form.Hint))
	}
	first, isSwitch := flag.Sets[0], flag.Placeholder == ""
	switch {
	case flag.By != "" && isSwitch:
		return append(commands, flag.By+` "$1" `+string(Quote(first.Value)))
	case flag.By != "":
		return append(commands, flag.By+` "$1" "$2"`)
	case flag.IsList:
		return append(commands, fmt.Sprintf("%s=${%[1]s:+$%[1]s,}$2", first.Variable))
	case !isSwitch:
		return append(commands, first.Variable+"=$2")
	}
	for _, set := range flag.Sets {
		commands = append(commands, assignment(set.Variable, set.Value))
	}
	return commands
}

// refusal leaves the shell to expand the variables in the message.
func refusal(message, hint string) string {
	command := `refuse "` + strings.ReplaceAll(message, `"`, `\"`) + `"`
	if hint != "" {
		command += " " + string(Quote(hint))
	}
	return command
}

func drops() (lines []string) {
	flags := slices.DeleteFunc(slices.Clone(plan.Flags), func(flag plan.Flag) bool { return !flag.IsForDeploys })
	for _, variable := range variablesOf(flags) {
		line, initial := "", ""
		for _, flag := range flags {
			if flag.Sets[0].Variable == variable {
				line += "was_given " + strings.Join(flag.Spellings, " || was_given ") + " || "
				initial += flag.Initial
			}
		}
		lines = append(lines, line+assignment(variable, initial))
	}
	return lines
}

func refusals() (lines []string) {
	for _, rule := range plan.Rules {
		condition := anyOf(rule.If)
		if rule.And != "" {
			condition += " && " + anyOf(rule.And)
		}
		if rule.Unless != "" {
			condition += " && ! " + anyOf(rule.Unless)
		}
		lines = append(lines, "if "+condition+"; then", "\t"+refusal(rule.Message, cmp.Or(rule.ScriptHint, rule.Hint)), "fi")
	}
	return lines
}

// anyOf gives a test of whether one of a rule's flags or goals holds.
func anyOf(words string) string {
	var tests, goals []string
	for word := range strings.FieldsSeq(words) {
		if flag, isFlag := plan.FlagNamed(word); isFlag {
			tests = append(tests, holds(flag))
		} else {
			goals = append(goals, word)
		}
	}
	if goals != nil {
		tests = append(tests, `is_among "$ruled_goal" `+string(Quote(strings.Join(goals, " "))))
	}
	if tests = slices.Compact(tests); len(tests) == 1 {
		return tests[0]
	}
	return "{ " + strings.Join(tests, " || ") + "; }"
}

func holds(flag plan.Flag) string {
	if flag.Placeholder != "" {
		return fmt.Sprintf(`[ "$%s" != %s ]`, flag.Sets[0].Variable, Quote(flag.Initial))
	}
	return fmt.Sprintf(`[ "$%s" = %s ]`, flag.Sets[0].Variable, Quote(flag.Sets[0].Value))
}
