package plan

import "slices"

// A Trait is something that a goal does.
type Trait string

// The traits, by the names that the script's awk asks for.
const (
	BringsSystems Trait = "systems"      // it brings systems to the nodes
	Changes       Trait = "changes"      // it changes what a node runs or boots
	Rehearses     Trait = "rehearses"    // it activates, and changes nothing
	UploadsKeys   Trait = "keys"         // it uploads keys
	Unprivileged  Trait = "unprivileged" // it works without root's rights on the node
	Apart         Trait = "apart"        // it is a command of its own, and no goal of apply or of a plan
)

// A Goal is what a script can be asked to do.
type Goal struct {
	Name   string
	Traits []Trait
	// Phrase is how a plan counts it, and Achievement how a summary says that it was reached.
	Phrase, Achievement string
}

// GoalTable has every goal and command of the script, whose own table is generated from it.
var GoalTable = []Goal{
	{"switch", []Trait{BringsSystems, Changes, UploadsKeys}, "to switch", "switched"},
	{"boot", []Trait{BringsSystems, Changes, UploadsKeys}, "to activate for boot", "activated for boot"},
	{"test", []Trait{BringsSystems, Changes, UploadsKeys}, "to test", "activated for test"},
	{"dry-activate", []Trait{BringsSystems, Rehearses}, "to dry-activate", "activation shown"},
	{"push", []Trait{BringsSystems, Unprivileged}, "to push", "copied"},
	{"keys", []Trait{UploadsKeys}, "to get keys", "keys in place"},
	{Name: "rollback", Traits: []Trait{Apart}},
	{Name: "reboot", Traits: []Trait{Apart, Changes, UploadsKeys}},
	{Name: "hold", Traits: []Trait{Apart}},
	{Name: "exec", Traits: []Trait{Apart}},
	{Name: "rolling", Traits: []Trait{Apart}, Achievement: "ran the command"},
	{Name: "ssh", Traits: []Trait{Apart}},
	{Name: "status", Traits: []Trait{Apart}},
	{Name: "history", Traits: []Trait{Apart}},
}

// Goals names those that a plan can bring its nodes to.
var Goals = goalsWhere(func(g Goal) bool { return !g.has(Apart) })

// Commands names the others that a script takes. "rolling" is spelled exec --rolling.
var Commands = goalsWhere(func(g Goal) bool { return !slices.Contains(Goals, g.Name) && g.Name != "rolling" })

// GoalsInHelp gives Goals, with a mark on the default.
func GoalsInHelp() []string {
	marked := slices.Clone(Goals)
	marked[slices.Index(marked, Settings{}.EffectiveGoal())] += " (the default)"
	return marked
}

// GoalsWith names those that have a trait.
func GoalsWith(trait Trait) []string { return goalsWhere(func(g Goal) bool { return g.has(trait) }) }

func goalsWhere(holds func(Goal) bool) (names []string) {
	for _, g := range GoalTable {
		if holds(g) {
			names = append(names, g.Name)
		}
	}
	return names
}

// goalNamed gives the zero Goal for a word that names none.
func goalNamed(name string) Goal {
	if at := slices.IndexFunc(GoalTable, func(g Goal) bool { return g.Name == name }); at >= 0 {
		return GoalTable[at]
	}
	return Goal{}
}

func (g Goal) has(trait Trait) bool { return slices.Contains(g.Traits, trait) }

func goalHas(goal string, trait Trait) bool { return goalNamed(goal).has(trait) }

// GoalLacks reports whether the goal is one without the trait. For a word that is no goal, it reports false.
func (s Settings) GoalLacks(trait Trait) bool {
	g := goalNamed(s.EffectiveGoal())
	return g.Name != "" && !g.has(trait)
}
