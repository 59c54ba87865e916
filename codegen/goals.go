package codegen

import (
	"fmt"
	"strings"

	"waggle/plan"
)

func traitsOf(goal plan.Goal) string {
	names := make([]string, len(goal.Traits))
	for at, trait := range goal.Traits {
		names[at] = string(trait)
	}
	return strings.Join(names, " ")
}

// goalsAwk gives base/goals.awk.
func goalsAwk() string {
	var rows strings.Builder
	for _, goal := range plan.GoalTable {
		fmt.Fprintf(&rows, "\tdefine_goal(%q, %q, %q, %q)\n", goal.Name, traitsOf(goal), goal.Phrase, goal.Achievement)
	}
	for _, step := range plan.StepTable {
		fmt.Fprintf(&rows, "\tdefine_step(%q, %q)\n", step.Name, step.Words)
	}
	return `# The goals and the steps. Generated from plan/goals.go and plan/steps.go.

BEGIN {
` + rows.String() + `}

function define_goal(name, traits, phrase, achievement) {
	goal_name[++goal_count] = name
	goal_traits[name] = " " traits " "
	goal_phrase[name] = phrase
	goal_achievement[name] = achievement
}

function define_step(name, words) {
	step_name[++step_count] = name
	step_words[name] = words
}

function goal_has(name, trait) {
	return index(goal_traits[name], " " trait " ") > 0
}
`
}
