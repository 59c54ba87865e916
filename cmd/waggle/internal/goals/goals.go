// Package goals answers from the table that plan and the script read, so that no
// command has a list of goals of its own.
package goals

import (
	"slices"
	"strings"

	"waggle/plan"
)

// A Trait is something that a goal does. plan/tables.go describes them.
type Trait string

// The traits that commands ask about.
const (
	BringsSystems Trait = "systems"
	UploadsKeys   Trait = "keys"
	Unprivileged  Trait = "unprivileged"
)

// Lacks reports whether the settings' goal is one without the trait. For a word that
// is no goal, it reports false.
func Lacks(s plan.Settings, trait Trait) bool {
	table, _ := plan.Tables()
	for line := range strings.Lines(table) {
		if cells := strings.Split(line, "|"); cells[0] == s.EffectiveGoal() {
			return !slices.Contains(strings.Fields(cells[1]), string(trait))
		}
	}
	return false
}
