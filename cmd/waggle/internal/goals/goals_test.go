package goals

import (
	"slices"
	"testing"

	"waggle/plan"
)

func TestEachTraitIsInTheTable(t *testing.T) {
	for trait, want := range map[Trait][]string{
		BringsSystems: {"keys"},
		UploadsKeys:   {"dry-activate", "push"},
		Unprivileged:  {"", "switch", "boot", "test", "dry-activate", "keys"},
	} {
		got := slices.DeleteFunc(append([]string{"", "build"}, plan.Goals...), func(goal string) bool { return !Lacks(plan.Settings{Goal: goal}, trait) })
		if !slices.Equal(got, want) {
			t.Errorf("the goals without %q are %q, want %q", trait, got, want)
		}
	}
}
