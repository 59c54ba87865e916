package soak

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A tally counts what the histories held, to show that they were no idle ones.
type tally struct {
	mu sync.Mutex
	// counts is by heading, and then by name.
	counts map[string]map[string]int
	failed []int
}

func (t *tally) add(seed int, a *actor, failed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if failed {
		t.count("histories", "failed")
		t.failed = append(t.failed, seed)
	} else {
		t.count("histories", "passed")
	}
	if a == nil {
		return
	}
	for _, name := range a.features() {
		t.count("histories with", name)
	}
	for _, s := range a.steps {
		for _, name := range s.names() {
			t.count("commands with", name)
		}
	}
	for _, c := range a.commands {
		t.count("commands", cmp.Or(c.role, string(c.verb)))
		t.count("exit codes", fmt.Sprint("exit ", c.exit))
		for _, claim := range c.claims {
			t.count("nodes", cmp.Or(claim.Status, "not ended"))
		}
	}
	for _, f := range a.struck {
		t.count("faults that struck", f.kind.name)
	}
	if failed && a.findings != nil {
		t.count("first findings", string(a.findings[0].rule))
	}
}

func (t *tally) count(heading, name string) {
	if t.counts == nil {
		t.counts = map[string]map[string]int{}
	}
	if t.counts[heading] == nil {
		t.counts[heading] = map[string]int{}
	}
	t.counts[heading][name]++
}

func (t *tally) String() string {
	var text strings.Builder
	for _, heading := range []string{"histories", "histories with", "commands", "commands with", "exit codes", "nodes", "faults that struck", "first findings"} {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(t.counts[heading])) {
			parts = append(parts, fmt.Sprintf("%s: %d", name, t.counts[heading][name]))
		}
		if parts != nil {
			fmt.Fprintf(&text, "%-19s %s\n", heading, strings.Join(parts, "; "))
		}
	}
	if t.failed != nil {
		fmt.Fprintf(&text, "%-19s %v\n", "failed seeds", slices.Sorted(slices.Values(t.failed)))
	}
	return text.String()
}
