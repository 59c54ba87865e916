package main

import (
	"errors"
	"maps"

	"waggle/cmd/waggle/internal/diff"
	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/problems"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
)

type diffCommand struct {
	Revision string   `arg:"" help:"The git commit, branch or tag to compare with."`
	On       []string `sep:"none" placeholder:"SELECTOR" help:"Only these nodes, of either version. May be repeated."`
	Build    bool     `help:"Build the systems that differ, and show their packages, units and reboots."`
	Format   string   `enum:"text,markdown,json" default:"text" help:"text, markdown or json."`
	JSON     bool     `help:"The same as --format json."`
	ExitCode bool     `help:"Exit 3 if any node differs."`
}

func (diffCommand) Help() string {
	return "Example:\n\n  waggle diff origin/main --build --format markdown"
}

func (c diffCommand) Run(s *session.Session) error {
	if c.Revision == "" {
		return hive.Problem{Message: "the revision is empty", Hint: "name a commit, branch or tag, such as HEAD"}
	}
	request := fleet.Request{Purpose: fleet.ToCheck, Revision: c.Revision}
	if c.On == nil {
		request.Needs = fleet.Systems
	}
	earlier, err := fleet.Select(s, request)
	if err != nil {
		return c.atRevision(err)
	}
	request.Revision = ""
	present, err := fleet.Select(s, request)
	if err != nil {
		return err
	}
	report, err := c.compare(s, earlier, present)
	if err == nil && c.Build {
		err = c.addFindings(s, earlier, present, report)
	}
	if err != nil {
		return err
	}
	report.Revision, report.Commit = c.Revision, earlier.Commit()
	if c.JSON {
		c.Format = "json"
	}
	text, err := report.Render(c.Format)
	if err != nil {
		return err
	}
	if err := files.Write("-", text, 0); err != nil || !c.ExitCode || len(report.Nodes) == 0 {
		return err
	}
	return session.Differences
}

func (c diffCommand) compare(s *session.Session, earlier, present *fleet.Fleet) (diff.Report, error) {
	names, err := fleet.SelectInEither(c.On, earlier, present)
	if err != nil {
		return diff.Report{}, err
	}
	before := diff.Side{Nodes: earlier.Nodes(), Graph: earlier.Graph(), Order: earlier.Order()}
	after := diff.Side{Nodes: present.Nodes(), Graph: present.Graph(), Order: present.Order()}
	before.Systems, after.Systems, err = c.systems(s, earlier, present, names, false)
	return diff.Compare(before, after, names), err
}

// addFindings builds both versions of each system that differs, and compares them.
func (c diffCommand) addFindings(s *session.Session, earlier, present *fleet.Fleet, report diff.Report) error {
	before, after, err := c.systems(s, earlier, present, report.NewSystems(), true)
	for at, n := range report.Nodes {
		if old, built := before[n.Name]; built && err == nil {
			report.Nodes[at].Build, err = diff.CompareSystems(s.Ctx, old.Path, after[n.Name].Path, present.Nix())
		}
	}
	return err
}

// systems gives both versions of these nodes' systems. One that fails in the tree is an error.
// One that fails at the revision is only warned of, since the tree may be its repair.
func (c diffCommand) systems(s *session.Session, earlier, present *fleet.Fleet, names []string, build bool) (before, after map[string]hive.System, err error) {
	after, failed, err := present.SystemsOf(names, build)
	if err := errors.Join(err, problems.ByName(failed)); err != nil {
		return nil, nil, err
	}
	before, failed, err = earlier.SystemsOf(present.Selected(), build)
	for _, fault := range problems.In(c.atRevision(problems.ByName(failed))) {
		s.Console.Warn(fault.Error())
	}
	maps.DeleteFunc(before, func(name string, _ hive.System) bool { return failed[name] != nil })
	return before, after, c.atRevision(err)
}

func (c diffCommand) atRevision(err error) error {
	return problems.Placed("at "+hive.Printable(c.Revision), err)
}
