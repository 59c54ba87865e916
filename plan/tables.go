package plan

import (
	_ "embed"
	"slices"
	"strings"
)

// goalsTable has a line for each goal: its name, its traits, how a plan counts it, how a
// summary says that it was reached, and the steps that a run announces. The traits are:
//
//	systems       it brings systems to the nodes
//	changes       it changes what a node runs or boots
//	rehearses     it activates, and changes nothing
//	keys          it uploads keys
//	reboots       it may go with a reboot
//	unprivileged  it works without root's rights on the node
//	apart         it is a command of its own, and no goal of apply or of a plan
//	keeps         it leaves each node the system that is installed there
//	command       it runs the user's command, and has no plan
//	rolls         that command is a change, under the lock, the limits and the checks
//	login         it hands one node's connection to the user
//	shows         it only reads the nodes, and gives what it finds as events
//
//go:embed goals.txt
var goalsTable string

// stepsTable has a line for each step that may be chosen for a node, in the order in which
// they are taken: its name, and its words for people.
//
//go:embed steps.txt
var stepsTable string

// Tables gives the tables of goals and of steps, which every script holds too. Their
// form belongs to the script's runtime, and may change with it.
func Tables() (goals, steps string) { return goalsTable, stepsTable }

func rowsOf(table string) (rows [][]string) {
	for line := range strings.Lines(table) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "|"))
	}
	return rows
}

func namesIn(table string) (names []string) {
	for _, row := range rowsOf(table) {
		names = append(names, row[0])
	}
	return names
}

var (
	steps    = namesIn(stepsTable)
	goalRows = rowsOf(goalsTable)
)

// goalColumn gives a cell of a goal's line, or nothing for a word that is no goal.
func goalColumn(goal string, column int) string {
	if at := slices.IndexFunc(goalRows, func(row []string) bool { return row[0] == goal }); at >= 0 {
		return goalRows[at][column]
	}
	return ""
}

func goalHas(goal, trait string) bool {
	return slices.Contains(strings.Fields(goalColumn(goal, 1)), trait)
}

func goalPhrase(goal string) string { return goalColumn(goal, 2) }
