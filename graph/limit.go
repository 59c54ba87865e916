package graph

import (
	"fmt"
	"maps"
	"slices"

	"waggle/hive"
)

// Limit says how many nodes of a set may be down or changing at one time.
type Limit struct {
	// Name is the selector, without spaces around its rules.
	Name string `json:"name"`
	// Max is the lowest number that any node gives for the selector.
	Max int `json:"max"`
	// Members holds, sorted, every matching node that has a targetHost, selected
	// or not: one that is down counts either way.
	Members []string `json:"members"`
}

// Limits gives the limits that can hold back a selected node, sorted by name.
// A limit applies to the whole hive, whichever node declares it.
func (g *Graph) Limits(selected []string) []Limit {
	chosen := map[string]bool{}
	for _, name := range selected {
		chosen[name] = true
	}
	var limits []Limit
	for _, limit := range g.limits {
		if slices.ContainsFunc(limit.Members, func(name string) bool { return chosen[name] }) {
			limit.Members = slices.Clone(limit.Members)
			limits = append(limits, limit)
		}
	}
	return limits
}

// A limiter gathers the limits of a hive. One in the defaults stands in every
// node, so each is worked out, and its faults reported, only where first seen.
type limiter struct {
	hive   hive.Hive
	index  *index
	limits map[string]Limit
}

func (g *Graph) addLimits(h hive.Hive, x *index) []error {
	type declaration struct {
		selector string
		most     int
	}
	l := limiter{hive: h, index: x, limits: map[string]Limit{}}
	seen := map[declaration]bool{}
	var problems []error
	for _, name := range h.Names {
		declared := h.Nodes[name].MaxUnavailable
		for _, selector := range slices.Sorted(maps.Keys(declared)) {
			if d := (declaration{selector, declared[selector]}); !seen[d] {
				seen[d] = true
				for _, err := range l.add(d.selector, d.most) {
					problems = append(problems, placed(err, name, "maxUnavailable"))
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.limits)) {
		if limit := l.limits[name]; limit.Max < len(limit.Members) {
			g.limits = append(g.limits, limit)
		}
	}
	return problems
}

func (l *limiter) add(selector string, most int) []error {
	s, err := ParseSelector(selector)
	if err != nil {
		return []error{err}
	}
	if most < 1 {
		return []error{hive.Problem{Message: fmt.Sprintf("a limit of %d would let no node of %q change", most, s), Hint: "write 1 or more"}}
	}
	if limit, known := l.limits[s.text]; known {
		limit.Max = min(limit.Max, most)
		l.limits[s.text] = limit
		return nil
	}
	limit, nodes := Limit{Name: s.text, Max: most}, l.index.selects(s)
	for _, node := range nodes {
		if name := l.hive.Names[node]; l.hive.Nodes[name].TargetHost != "" {
			limit.Members = append(limit.Members, name)
		}
	}
	l.limits[s.text] = limit
	problems := l.index.unmatched(s, l.hive.Whole())
	if len(problems) == 0 && len(nodes) == 0 && l.hive.Whole() {
		return []error{s.nothingLeft()}
	}
	return problems
}
