// Package diff compares two versions of a hive, and shows the result. It contacts no node.
package diff

import (
	"cmp"
	"slices"

	"waggle/graph"
	"waggle/hive"
)

// A Side is one version of a hive.
type Side struct {
	Nodes map[string]hive.Node
	Graph *graph.Graph
	// Order is that of the whole hive.
	Order graph.Order
	// Systems holds those of the compared nodes that evaluate.
	Systems map[string]hive.System
}

// A Report is what a tree changes against a revision. docs/formats.md describes its JSON.
type Report struct {
	Version  int    `json:"version"`
	Kind     string `json:"kind"`
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Nodes holds those that differ, sorted by name.
	Nodes     []Node   `json:"nodes"`
	Unchanged []string `json:"unchanged"`

	// hasKeys is set when a node on both sides has a key, whose content may differ unseen.
	hasKeys bool
}

// A Status says on which sides a node is.
type Status string

// The statuses of a node that differs.
const (
	Added   Status = "added"
	Removed Status = "removed"
	Changed Status = "changed"
)

// A Node is one that differs.
type Node struct {
	Name    string   `json:"name"`
	Status  Status   `json:"status"`
	Changes []Change `json:"changes,omitempty"`
	// Build is set once both of its systems have been built and compared.
	Build *Findings `json:"build,omitempty"`
}

// A Change is one setting that differs. Old or New is nil on the side that lacks it.
type Change struct {
	Aspect Aspect  `json:"aspect"`
	Name   string  `json:"name,omitempty"`
	Old    *string `json:"old"`
	New    *string `json:"new"`
}

// Compare reports on these nodes, which are sorted, and each on at least one side.
func Compare(before, after Side, names []string) Report {
	r := Report{Version: 1, Kind: "waggle-diff", Nodes: []Node{}, Unchanged: []string{}}
	oldSettings, newSettings := before.settings(names), after.settings(names)
	for _, name := range names {
		was, is := oldSettings[name], newSettings[name]
		n := Node{Name: name, Status: Changed, Changes: changesBetween(was, is)}
		switch {
		case is == nil:
			n.Status, n.Changes = Removed, nil
		case was == nil:
			// Every node has every option, mostly at its default.
			n.Status, n.Changes = Added, slices.DeleteFunc(n.Changes, func(c Change) bool { return c.Aspect == option })
		default:
			r.hasKeys = r.hasKeys || len(after.Nodes[name].Keys) > 0
		}
		if n.Status == Changed && len(n.Changes) == 0 {
			r.Unchanged = append(r.Unchanged, name)
		} else {
			r.Nodes = append(r.Nodes, n)
		}
	}
	return r
}

func changesBetween(was, is settings) []Change {
	var changes []Change
	for at, value := range is {
		if old, had := was[at]; !had {
			changes = append(changes, Change{at.aspect, at.name, nil, &value})
		} else if old != value {
			changes = append(changes, Change{at.aspect, at.name, &old, &value})
		}
	}
	for at, old := range was {
		if _, has := is[at]; !has {
			changes = append(changes, Change{at.aspect, at.name, &old, nil})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(slices.Index(aspects, a.Aspect)-slices.Index(aspects, b.Aspect), cmp.Compare(a.Name, b.Name))
	})
	return changes
}

// NewSystems gives the nodes that have a system on both sides, and not the same one.
func (r Report) NewSystems() []string {
	var names []string
	for _, n := range r.Nodes {
		if slices.ContainsFunc(n.Changes, func(c Change) bool { return c.Aspect == system && c.Old != nil }) {
			names = append(names, n.Name)
		}
	}
	return names
}
