package overview

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"waggle/cmd/waggle/internal/events"
)

func deploy(id, from, to string, generation int) events.Run {
	return events.Run{
		Run: strings.Repeat(id, 16), By: "ops@desk", Revision: strings.Repeat(id, 40), Time: time.Unix(int64(generation)*60, 0), Goal: "switch",
		System: to, From: from, FromProfile: from, Result: "done", Generation: generation, LastGeneration: generation + 1,
	}
}

func TestTheGenerationsOfOtherTools(t *testing.T) {
	takenBack, unseen := deploy("2", "/b", "/c", 2), deploy("2", "/b", "/c", 2)
	takenBack.LastGeneration, unseen.LastGeneration, unseen.Result = 4, 0, ""
	for name, c := range map[string]struct {
		second events.Run
		cut    bool
		// systems are those of the generations from 1 on, and want lists the changes, newest first.
		systems, want string
	}{
		"only the installation":       {second: deploy("2", "/b", "/c", 2), systems: "/a /b /c", want: "2 1 g1"},
		"between two runs":            {second: deploy("2", "/x", "/c", 3), systems: "/a /b /x /c", want: "2 g3 1 g1"},
		"a system that a run had too": {second: deploy("2", "/b", "/c", 2), systems: "/a /b /c /b", want: "g4 2 1 g1"},
		"an automatic rollback":       {second: takenBack, systems: "/a /b /c /b", want: "2 1 g1"},
		"a run whose end was unseen":  {second: unseen, systems: "/a /b /c /x", want: "g4 2 1 g1"},
		"older than the history":      {second: deploy("2", "/b", "/c", 2), cut: true, systems: "/a /b /c", want: "2 1"},
	} {
		h := events.History{Runs: []events.Run{deploy("1", "/a", "/b", 1), c.second}, Cut: c.cut}
		for at, system := range strings.Fields(c.systems) {
			h.Generations = append(h.Generations, events.Generation{Number: at + 1, System: system})
		}
		var got []string
		for _, change := range changesIn(h) {
			if got = append(got, fmt.Sprint("g", change.Generation)); change.Run != "" {
				got[len(got)-1] = change.Run[:1]
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheStatusTable(t *testing.T) {
	back := deploy("3", "/c", "/b", 3)
	back.Undoes, back.Revision = "run "+strings.Repeat("2", 16), ""
	status := func(node, running, profile string, runs ...events.Run) events.Event {
		var revision string
		if at := slices.IndexFunc(runs, func(r events.Run) bool { return r.System == running }); at >= 0 {
			revision = runs[at].Revision
		}
		return events.Event{Event: "status", Node: node, Findings: events.Findings{
			State: events.State{System: "/c", Running: running, Profile: profile, Revision: revision}, History: events.History{Runs: runs},
			NeedsAttention: running != "/c" || profile != "/c",
		}}
	}
	first, second := deploy("1", "/a", "/b", 1), deploy("2", "/b", "/c", 2)
	second.Revision += "-dirty"
	want := `NODE         SYSTEM   COMMIT          BY        DEPLOYED (UTC)
蜂           current  22222222-dirty  ops@desk  1970-01-01 00:02
back         differs  11111111        ops@desk  1970-01-01 00:03
  its last deploy was a rollback of 22222222
by-hand      differs  11111111        ops@desk  1970-01-01 00:01
  it no longer has the system of its last deploy
"new\x1b[J"  testing  -               -         -
laptop       offline  -               -         -
  no answer
5 nodes; 3 need attention.
`
	got := StatusesIn([]events.Event{
		{Event: "start"}, status("蜂", "/c", "/c", first, second), status("back", "/b", "/b", first, second, back),
		status("by-hand", "/b", "/b", first, second), status("new\x1b[J", "/c", "/a"),
		{Event: "status", Node: "laptop", Findings: events.Findings{Problem: "no answer", Offline: true}},
	}).Text()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLikeNodesShareARowOfALongStatus(t *testing.T) {
	failed := deploy("2", "/b", "/c", 2)
	failed.Result = "rolled-back"
	var news []events.Event
	for at := range 60 {
		e := events.Event{Event: "status", Node: fmt.Sprintf("web-%02d", at)}
		e.State, e.History.Runs = events.State{System: "/b", Running: "/b", Profile: "/b"}, []events.Run{deploy("1", "/a", "/b", 1)}
		switch at {
		case 7:
			e.State.FailingUnits, e.NeedsAttention = []string{"nginx.service"}, true
		case 58, 59:
			e.Findings = events.Findings{Offline: true, Problem: "ssh: connect to host " + e.Node + " port 22: No route to host"}
		case 8:
			e.History.Runs = append(e.History.Runs, failed)
		}
		news = append(news, e)
	}
	want := `NODE            SYSTEM   COMMIT  BY        DEPLOYED (UTC)
57 nodes        current  -       ops@desk  1970-01-01 00:01
  web-00, web-01, web-02, web-03, web-04, web-05, web-06, web-08, web-09,
  web-10, web-11, web-12, web-13, web-14, web-15, web-16, web-17, web-18,
  web-19, web-20, web-21, web-22, web-23, web-24, web-25, web-26, web-27,
  web-28, web-29, web-30, web-31 and 26 more
web-07          current  -       ops@desk  1970-01-01 00:01
  failing units: nginx.service
web-58, web-59  offline  -       -         -
  ssh: connect to its address: No route to host
60 nodes; 1 needs attention.
`
	if diff := cmp.Diff(want, StatusesIn(news).Text()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestADeployUnderWayIsNotShownAsUnfinished(t *testing.T) {
	const owed, danger = "its after hooks are owed", "do not reboot this node: no kernel"
	for want, state := range map[string]events.State{
		owed:                                    {Unfinished: owed},
		"being deployed by ana@desk":            {Unfinished: owed, LockedBy: "ana@desk"},
		"being deployed by ana@desk; " + danger: {Unfinished: danger + "; " + owed, Danger: danger, LockedBy: "ana@desk"},
	} {
		if got := strings.Join(Status{State: state}.findings(), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReleaseStandsWhereItsLastRunDoes(t *testing.T) {
	first, between, retry := deploy("1", "/a", "/b", 1), deploy("2", "/b", "/c", 2), deploy("3", "/a", "/b", 3)
	historyOf := func(node string, runs ...events.Run) (e events.Event) {
		e.Event, e.Node, e.History.Runs = "history", node, runs
		return e
	}
	finishes := events.Event{Event: "releases", Finishes: map[string]string{retry.Run: first.Run}}
	first.Message, retry.Message = "version 4", "web catches up"
	fleet := FleetIn([]events.Event{historyOf("db", first, between), historyOf("web", retry), finishes})
	if text := fleet.Text(); !strings.Contains(text, first.Message) {
		t.Errorf("a retry has replaced its release's message:\n%s", text)
	}
	var got [][]string
	for _, release := range fleet.releases {
		got = append(got, release.Runs)
	}
	if diff := cmp.Diff([][]string{{first.Run, retry.Run}, {between.Run}}, got); diff != "" {
		t.Errorf("the releases, newest first (-want +got):\n%s", diff)
	}
}
