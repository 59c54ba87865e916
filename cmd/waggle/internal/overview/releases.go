package overview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"waggle/cmd/waggle/internal/events"
	"waggle/hive"
)

// A Fleet is the history of the selected nodes.
type Fleet struct {
	nodes []History
	// releases stand newest first.
	releases []Release
}

// A Release is a deploy and the runs that have finished it, or any other run by itself.
type Release struct {
	// Runs stand oldest first.
	Runs []string `json:"runs"`
	// Results gives how the last of those has ended on each node.
	Results map[string]string `json:"results"`

	// last is a change of its last run, with what any of the others has done too.
	last Change
}

// FleetIn reads the events of the goal history.
func FleetIn(news []events.Event) (all Fleet) {
	finishes := map[string]string{}
	for _, e := range news {
		maps.Copy(finishes, e.Finishes)
		if e.Event == "history" {
			all.nodes = append(all.nodes, historyIn(e))
		}
	}
	byRun := map[string]map[string]Change{}
	for _, h := range all.nodes {
		for _, c := range h.rows() {
			if byRun[c.Run] == nil {
				byRun[c.Run] = map[string]Change{}
			}
			byRun[c.Run][h.Name] = c
		}
	}
	place, order := map[string]int{}, all.runsInOrder()
	for _, run := range order {
		at, isRetry := place[finishes[run]]
		if !isRetry {
			at, all.releases = len(all.releases), append(all.releases, Release{Results: map[string]string{}})
		}
		place[run] = at
		all.releases[at].add(run, byRun[run])
	}
	// A row shows its release's last run, and so stands where that does.
	slices.SortFunc(all.releases, func(a, b Release) int { return slices.Index(order, b.last.Run) - slices.Index(order, a.last.Run) })
	return all
}

// runsInOrder gives them oldest first. A run comes after those that a node had before it, whatever its deployer's clock has said.
func (all Fleet) runsInOrder() (runs []string) {
	times, earlier := map[string]time.Time{}, map[string][]string{}
	for _, h := range all.nodes {
		changes := slices.DeleteFunc(h.rows(), func(c Change) bool { return c.Run == "" })
		for at, c := range changes {
			if times[c.Run] = c.Time; at > 0 {
				earlier[changes[at-1].Run] = append(earlier[changes[at-1].Run], c.Run)
			}
		}
	}
	byTime := func(a, b string) int { return cmp.Or(times[a].Compare(times[b]), cmp.Compare(a, b)) }
	isPlaced := map[string]bool{}
	var add func(run string)
	add = func(run string) {
		if !isPlaced[run] {
			isPlaced[run] = true
			for _, other := range slices.SortedFunc(slices.Values(earlier[run]), byTime) {
				add(other)
			}
			runs = append(runs, run)
		}
	}
	for _, run := range slices.SortedFunc(maps.Keys(times), byTime) {
		add(run)
	}
	return runs
}

func (r *Release) add(run string, changes map[string]Change) {
	r.Runs = append(r.Runs, run)
	for _, node := range slices.Sorted(maps.Keys(changes)) {
		c, was := changes[node], r.last
		r.Results[node] = c.Result
		c.Message, c.Reboots, c.ChangesKeys, c.holds = cmp.Or(was.Message, c.Message), c.Reboots || was.Reboots, c.ChangesKeys || was.ChangesKeys, c.holds || was.holds
		if was.Action != "" && was.isDeploy() && !c.isDeploy() {
			c.Action = was.Action
		}
		// A rollback's nodes may go back to several commits.
		if was.Run == run && was.Commit != c.Commit {
			c.Commit, c.Dirty = "", false
		}
		r.last = c
	}
}

// nodesNamed is how many nodes with one result a row names.
const nodesNamed = 3

// outcome groups the nodes by their results, with the good ones last.
func (r Release) outcome() string {
	nodes := map[string][]string{}
	for _, node := range slices.Sorted(maps.Keys(r.Results)) {
		nodes[r.Results[node]] = append(nodes[r.Results[node]], node)
	}
	var groups []string
	for _, result := range slices.Backward(slices.Sorted(maps.Keys(nodes))) {
		if names := nodes[result]; len(names) > nodesNamed {
			groups = append(groups, fmt.Sprint(len(names), " ", result))
		} else {
			groups = append(groups, strings.Join(names, ", ")+" "+result)
		}
	}
	return strings.Join(groups, "; ")
}

// Has reports whether a node has that name.
func (all Fleet) Has(name string) bool {
	return slices.ContainsFunc(all.nodes, func(h History) bool { return h.Name == name })
}

// IsWhole reports whether every node has answered that had to.
func (all Fleet) IsWhole() bool {
	return !slices.ContainsFunc(all.nodes, func(h History) bool { return h.Problem != "" && !h.Offline })
}

// JSON gives the versioned form.
func (all Fleet) JSON() ([]byte, error) { return document("waggle-history", all.nodes, all.releases) }

// Text gives a row for each release.
func (all Fleet) Text() string {
	rows := [][]string{{"RUN", "TIME (UTC)", "BY", "COMMIT", "CHANGE", "NODES", "NOTE"}}
	for _, r := range all.releases {
		c, action := r.last, r.last.action()
		if len(r.Runs) > 1 {
			action += fmt.Sprintf(", %d runs", len(r.Runs))
		}
		rows = append(rows, printable(short(c.Run), minuteOf(c.Time), c.By, c.revision(), action, r.outcome(), c.Message))
	}
	if len(rows) == 1 {
		return "No node has a run on record.\n" + all.gaps()
	}
	return table{rows: rows, prose: 2}.text("") + all.gaps()
}

// gaps tells what the nodes have not told.
func (all Fleet) gaps() (text string) {
	var alike hive.Gathering[string]
	for _, h := range all.nodes {
		if len(all.nodes) > hive.MostRows {
			h.Problem = hive.WithoutAddress(h.Problem)
		}
		if h.Problem != "" {
			alike.Add(hive.Printable(h.Problem), h.Name)
		}
	}
	for _, problem := range alike.Keys {
		text += hive.Fold("", hive.Roster(alike.Names[problem], false)+" cannot be looked at: "+problem, 2)
	}
	if slices.ContainsFunc(all.nodes, func(h History) bool { return h.Cut }) {
		text += "Some nodes have dropped older changes.\n"
	}
	return text
}

// OneRelease is the part of a fleet's history that one release has made.
type OneRelease struct{ Fleet }

// Release gives that of the run whose id starts so.
func (all Fleet) Release(start string) (OneRelease, error) {
	releases := slices.DeleteFunc(slices.Clone(all.releases), func(r Release) bool {
		return !slices.ContainsFunc(r.Runs, func(run string) bool { return strings.HasPrefix(run, start) })
	})
	switch {
	case len(releases) == 0:
		return OneRelease{}, hive.Problem{Message: start + " is no node, and no run that a node which answers has on record", Hint: "waggle history lists the runs"}
	case len(releases) > 1:
		return OneRelease{}, hive.Problem{Message: fmt.Sprintf("the ids of %d runs start with %s", len(releases), start), Hint: "give more of the id"}
	}
	one := Fleet{releases: releases}
	for _, h := range all.nodes {
		h.Changes = slices.DeleteFunc(slices.Clone(h.Changes), func(c Change) bool { return !slices.Contains(releases[0].Runs, c.Run) })
		h.Holds = slices.DeleteFunc(slices.Clone(h.Holds), func(hold events.Hold) bool { return !slices.Contains(releases[0].Runs, hold.Run) })
		if h.Cut = false; len(h.Changes)+len(h.Holds) > 0 || h.Problem != "" {
			one.nodes = append(one.nodes, h)
		}
	}
	return OneRelease{one}, nil
}

// Text gives a row for each change of a node, the oldest run first.
func (one OneRelease) Text() string {
	rows := [][]string{{"NODE", "RUN", "TIME (UTC)", "BY", "COMMIT", "CHANGE", "RESULT", "NOTE"}}
	for _, run := range one.releases[0].Runs {
		for _, h := range one.nodes {
			for _, c := range h.rows() {
				if c.Run == run {
					rows = append(rows, append(printable(h.Name), c.row()...))
				}
			}
		}
	}
	return table{rows: rows, prose: 1}.gatherNodes(func(row []string) bool { return row[len(row)-2] != "done" }).text("") + one.gaps()
}
