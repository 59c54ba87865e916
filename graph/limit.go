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
	// or not: one that is down counts either way. So does a broken node that may match.
	Members []string `json:"members"`
}

func (l Limit) brief() string {
	return fmt.Sprintf("at most %d of %s at a time", l.Max, hive.Printable(l.Name))
}

// Limits gives the limits that can hold back a selected node, sorted by name.
// A limit applies to the whole hive, whichever node declares it. A system's reboot obeys the limits of its mates.
func (g *Graph) Limits(selected []string) []Limit {
	chosen := map[string]bool{}
	for _, name := range selected {
		chosen[name] = true
		if g.places[name] == "" {
			for _, mate := range g.Mates(name) {
				chosen[mate] = true
			}
		}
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

// addLimits fills g.limits. A limit in the defaults stands in every node, so each
// selector is worked out once, and its faults are placed in the first node.
func (g *Graph) addLimits(h hive.Hive, x *index) []error {
	var problems []error
	nameOf, limits := map[string]string{}, map[string]Limit{}
	for _, node := range h.Names {
		declared := h.Nodes[node].MaxUnavailable
		for _, selector := range slices.Sorted(maps.Keys(declared)) {
			if _, known := nameOf[selector]; !known {
				limit, faults := readLimit(h, x, selector, declared[selector])
				for _, err := range faults {
					problems = append(problems, placed(err, node, "maxUnavailable"))
				}
				if _, known := limits[limit.Name]; !known {
					limits[limit.Name] = limit
				}
				nameOf[selector] = limit.Name
			}
			limit := limits[nameOf[selector]]
			limit.Max = min(limit.Max, declared[selector])
			limits[limit.Name] = limit
		}
	}
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		if limit := limits[name]; limit.Max < len(limit.Members) {
			g.limits = append(g.limits, limit)
		}
	}
	return problems
}

func readLimit(h hive.Hive, x *index, selector string, most int) (Limit, []error) {
	s, err := ParseSelector(selector)
	if err != nil {
		return Limit{}, []error{err}
	}
	if problems := x.unmatched(s, h.Whole()); len(problems) > 0 {
		return Limit{}, problems
	}
	limit, nodes := Limit{Name: s.text, Max: most}, x.selects(s)
	if len(nodes) == 0 && h.Whole() {
		return Limit{}, []error{s.nothingLeft()}
	}
	for _, node := range nodes {
		if name := h.Names[node]; h.Nodes[name].TargetHost != "" {
			limit.Members = append(limit.Members, name)
		}
	}
	for _, name := range h.Broken {
		if s.maySelect(name) {
			limit.Members = append(limit.Members, name)
		}
	}
	slices.Sort(limit.Members)
	return limit, nil
}
