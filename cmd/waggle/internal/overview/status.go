package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/events"
)

// Status is how one node stands.
type Status struct {
	Name string `json:"name"`
	// Verdict is one of the words below.
	Verdict string `json:"verdict"`
	// NeedsAttention is what --exit-code goes by.
	NeedsAttention bool   `json:"needsAttention"`
	Problem        string `json:"problem,omitempty"`
	events.State
	// LastDeploy is the newest change that decided its system, whatever tool has made it.
	LastDeploy *Change `json:"lastDeploy,omitempty"`
	// arrival is the change that has brought the system which runs.
	arrival *Change
}

const (
	current     = "current"
	staged      = "staged"
	tested      = "testing"
	differs     = "differs"
	notCompared = "not-compared"
	offline     = "offline"
	unreachable = "unreachable"
)

// Statuses are those of the selected nodes.
type Statuses []Status

// StatusesIn reads the events of the goal status.
func StatusesIn(news []events.Event) (all Statuses) {
	for _, e := range news {
		if e.Event != "status" {
			continue
		}
		s := Status{Name: e.Node, Verdict: verdictOf(e.Findings), NeedsAttention: e.NeedsAttention, Problem: e.Problem, State: e.State}
		changes := changesIn(e.History)
		if at := slices.IndexFunc(changes, Change.isDeploy); at >= 0 {
			s.LastDeploy = &changes[at]
		}
		if at := slices.IndexFunc(changes, func(c Change) bool { return c.isDeploy() && c.System == s.Running }); at >= 0 {
			s.arrival = &changes[at]
		}
		all = append(all, s)
	}
	return all
}

func verdictOf(f events.Findings) string {
	s := f.State
	boots, _, _ := strings.Cut(cmp.Or(s.NextBoot, s.Profile), "/specialisation/")
	switch {
	case f.Offline:
		return offline
	case f.Problem != "":
		return unreachable
	case s.System == "":
		return notCompared
	case s.Running == s.System && boots == s.System:
		return current
	case boots == s.System:
		return staged
	case s.Running == s.System:
		return tested
	}
	return differs
}

// findings lists what is wrong with the node, beside its system.
func (s Status) findings() []string {
	var found []string
	add := func(label string, texts ...string) {
		if text := strings.Join(texts, ", "); text != "" {
			found = append(found, label+text)
		}
	}
	add("", s.Problem)
	if h := s.Hold; h != nil {
		add("held by ", h.By+" since "+minuteOf(h.Time)+": "+h.Message)
	}
	add("being deployed by ", s.LockedBy)
	add("the machine was deployed as ", s.RecordedAs)
	// Every change is unfinished while it is under way.
	if s.LockedBy == "" {
		add("", s.Unfinished)
	} else {
		add("", s.Danger)
	}
	add("", s.Shortage)
	if s.HiveSpecialisation != s.Specialisation {
		add("it does not run the specialisation ", s.HiveSpecialisation)
	}
	add("failing checks: ", s.FailingChecks...)
	add("failing units: ", s.FailingUnits...)
	for _, key := range s.Keys {
		add("the key ", key.Name+" "+map[string]string{"missing": "is missing", "differs": "differs", "unread": "was not compared: "}[key.Fault]+key.Reason)
	}
	add("keys that have left the hive: ", s.LeftoverKeys...)
	add("reboot pending: ", s.RebootPending)
	return found
}

func (s Status) row() []string {
	by, when, notes := "-", "-", s.findings()
	switch c := cmp.Or(s.arrival, s.LastDeploy); {
	case c == nil:
	case c.Action == otherTool:
		by, when = "another tool", minuteOf(c.Time)
	case s.arrival != nil:
		by, when = c.By, minuteOf(c.Time)
	}
	switch c := s.LastDeploy; {
	case c == nil || c.Action == otherTool:
	case c.Result == "rolled-back" && s.Verdict == current:
		// The hive has gone back too.
	case c.Result != "done" && s.LockedBy == "" && c == s.arrival:
		notes = append(notes, "its last deploy ended as "+c.Result)
	case c.Result != "done" && s.LockedBy == "":
		notes = append(notes, fmt.Sprintf("its last deploy ended as %s (%s)", c.Result, strings.TrimPrefix("commit "+c.revision()+" by "+c.By, "commit - ")))
	case c.Result == "done" && s.Running != c.System && s.Profile != c.System:
		notes = append(notes, "it no longer has the system of its last deploy")
	case c.Action == "rollback":
		notes = append(notes, "its last deploy was a "+c.action())
	}
	if s.IgnoredUnits != nil {
		notes = append(notes, "failing units that are ignored: "+strings.Join(s.IgnoredUnits, ", "))
	}
	if s.Specialisation != "" {
		notes = append(notes, "it runs the specialisation "+s.Specialisation)
	}
	return printable(s.Name, s.Verdict, cmp.Or(short(s.Revision), "-"), by, when, strings.Join(notes, "; "))
}

// NeedAttention counts the nodes that do.
func (all Statuses) NeedAttention() int {
	return len(slices.DeleteFunc(slices.Clone(all), func(s Status) bool { return !s.NeedsAttention }))
}

// JSON gives the versioned form.
func (all Statuses) JSON() ([]byte, error) { return document("waggle-status", all, nil) }

// Text gives a row for each node, and a total.
func (all Statuses) Text() string {
	rows := [][]string{{"NODE", "SYSTEM", "COMMIT", "BY", "DEPLOYED (UTC)", "NOTES"}}
	for _, s := range all {
		rows = append(rows, s.row())
	}
	total := map[int]string{0: "none needs", 1: "1 needs"}[all.NeedAttention()]
	if total == "" {
		total = fmt.Sprint(all.NeedAttention(), " need")
	}
	isOdd := func(row []string) bool { return row[1] != offline && (row[1] != current || row[len(row)-1] != "") }
	return table{rows: rows, prose: 1}.gatherNodes(isOdd).text("") + fmt.Sprintf("%s; %s attention.\n", console.Count(len(all), "node"), total)
}
