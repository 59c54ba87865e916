package overview

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"waggle/cmd/waggle/internal/events"
	"waggle/hive"
)

// History is one node's changes, newest first.
type History struct {
	Name    string   `json:"name"`
	Problem string   `json:"problem,omitempty"`
	Offline bool     `json:"offline,omitempty"`
	Cut     bool     `json:"cut,omitempty"`
	Changes []Change `json:"changes"`
	// Holds are those that were set or ended, newest first.
	Holds []events.Hold `json:"holds,omitempty"`
}

// A Change is a run of Waggle's, or a Generation that something else has made.
type Change struct {
	Run        string    `json:"run,omitempty"`
	Generation int       `json:"generation,omitempty"`
	Time       time.Time `json:"time"`
	By         string    `json:"by,omitempty"`
	Commit     string    `json:"commit,omitempty"`
	Dirty      bool      `json:"dirty,omitempty"`
	// Action is a goal, "reboot", "exec", "rollback" or "other-tool".
	Action string `json:"action"`
	// A rollback Undoes a run, or goes back To one.
	Undoes         string `json:"undoes,omitempty"`
	To             string `json:"to,omitempty"`
	Reboots        bool   `json:"reboots,omitempty"`
	ChangesKeys    bool   `json:"changesKeys,omitempty"`
	System         string `json:"system,omitempty"`
	PreviousSystem string `json:"previousSystem,omitempty"`
	Result         string `json:"result,omitempty"`
	Message        string `json:"message,omitempty"`

	// holds is set for a rollback that has held the node too.
	holds bool
}

const otherTool = "other-tool"

func historyIn(e events.Event) History {
	h := History{Name: e.Node, Problem: e.Problem, Offline: e.Offline, Cut: e.History.Cut, Changes: changesIn(e.History), Holds: slices.Clone(e.History.Holds)}
	slices.Reverse(h.Holds)
	return h
}

// rows gives its changes with its holds among them. The deployers' clocks place those, which is only for people.
func (h History) rows() []Change {
	rows := slices.Clone(h.Changes)
	after := 0
	for _, hold := range h.Holds {
		for after < len(rows) && rows[after].Time.After(hold.Time) {
			after++
		}
		c := Change{Run: hold.Run, Time: hold.Time, By: hold.By, Action: "hold", Result: "done", Message: hold.Message}
		if hold.Released {
			c.Action = "end of hold"
		}
		if after < len(rows) && rows[after].Run == hold.Run {
			rows[after].holds = true
		} else {
			rows = slices.Insert(rows, after, c)
		}
		after++
	}
	return rows
}

// changesIn puts each generation that no run has made before the first run that found it.
func changesIn(h events.History) []Change {
	foreign := slices.DeleteFunc(slices.Clone(h.Generations), func(g events.Generation) bool {
		isForgotten := h.Cut && len(h.Runs) > 0 && g.Number <= h.Runs[0].Generation
		return isForgotten || slices.ContainsFunc(h.Runs, func(r events.Run) bool { return hasMade(r, g) })
	})
	slices.SortFunc(foreign, func(a, b events.Generation) int { return a.Number - b.Number })
	changes := []Change{}
	addForeign := func(upTo int) {
		for ; len(foreign) > 0 && foreign[0].Number <= upTo; foreign = foreign[1:] {
			g := foreign[0]
			changes = append(changes, Change{Generation: g.Number, Time: time.Unix(g.Made, 0).UTC(), Action: otherTool, System: g.System})
		}
	}
	for at, r := range h.Runs {
		addForeign(r.Generation)
		changes = append(changes, changeOf(r, h.Runs[:at]))
	}
	addForeign(1 << 30)
	slices.Reverse(changes)
	return changes
}

// hasMade allows for a run that has taken its change back, and for one whose end was not seen.
func hasMade(r events.Run, g events.Generation) bool {
	return g.Number > r.Generation && g.Number <= cmp.Or(r.LastGeneration, r.Generation+2) &&
		slices.Contains([]string{r.System, r.From, r.FromProfile}, g.System)
}

// changeOf gives a rollback the commit that first brought its system.
func changeOf(r events.Run, earlier []events.Run) Change {
	c := Change{
		Run: r.Run, Time: r.Time, By: r.By, Action: r.Goal, Reboots: r.Reboots, ChangesKeys: r.ChangesKeys,
		System: r.System, PreviousSystem: r.From, Result: cmp.Or(r.Result, "unknown"), Message: r.Message,
	}
	switch way, run, _ := strings.Cut(r.Undoes, " "); {
	case way == "run":
		c.Action, c.Undoes = "rollback", run
	case way == "to":
		c.Action, c.To = "rollback", run
	case way != "":
		c.Action = "rollback"
	case r.Goal == "rolling":
		c.Action = "exec"
	case r.ChangesKeys && r.System == r.From && r.System == r.FromProfile:
		c.Action = "keys"
	}
	for _, before := range earlier {
		if c.Action == "rollback" && before.System == r.System && before.Revision != "" && (Change{Action: before.Goal}).isDeploy() {
			r.Revision = before.Revision
		}
	}
	c.Commit, c.Dirty = strings.CutSuffix(r.Revision, "-dirty")
	return c
}

// isDeploy reports whether the change is one that decides which system a node has.
func (c Change) isDeploy() bool {
	return !slices.Contains([]string{"keys", "reboot", "exec"}, c.Action)
}

func (c Change) revision() string {
	if c.Dirty {
		return short(c.Commit) + "-dirty"
	}
	return cmp.Or(short(c.Commit), "-")
}

func (c Change) row() []string {
	if c.Action == otherTool {
		return printable("-", minuteOf(c.Time), "another tool", "-", fmt.Sprint("generation ", c.Generation), "-", path.Base(c.System))
	}
	return printable(short(c.Run), minuteOf(c.Time), c.By, c.revision(), c.action(), c.Result, c.Message)
}

func (c Change) action() string {
	action := c.Action
	switch {
	case c.Undoes != "":
		action += " of " + short(c.Undoes)
	case c.To != "":
		action += " to " + short(c.To)
	case c.ChangesKeys && c.Action != "keys":
		action += ", keys"
	}
	if c.Reboots && c.Action != "reboot" {
		action += ", reboot"
	}
	if c.holds {
		action += ", hold"
	}
	return action
}

// ByNode shows a fleet's history node by node.
type ByNode struct{ Fleet }

// Text gives a table for each node.
func (all ByNode) Text() string {
	var sections []string
	for _, h := range all.nodes {
		rows := [][]string{{"RUN", "TIME (UTC)", "BY", "COMMIT", "CHANGE", "RESULT", "NOTE"}}
		for _, c := range h.rows() {
			rows = append(rows, c.row())
		}
		text := table{rows: rows, prose: 1}.text("  ")
		switch {
		case h.Problem != "":
			text = "  cannot be looked at: " + hive.Printable(h.Problem) + "\n"
		case len(rows) == 1:
			text = "  has no changes on record\n"
		case h.Cut:
			text += "  older changes have been dropped\n"
		}
		sections = append(sections, hive.Printable(h.Name)+"\n"+text)
	}
	return strings.Join(sections, "\n")
}
