package main

import (
	"cmp"

	"waggle/cmd/waggle/internal/events"
	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/overview"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/plan"
)

// showFlags are for the commands that only read the nodes.
type showFlags struct {
	plan.OnFlag
	addressFlag
	JSON     bool `help:"Print JSON, not a table."`
	Parallel *int `short:"p" placeholder:"N" help:"At most N nodes at once (10; 0 is no limit)."`
	plan.ReachFlags
	HiveDir string `placeholder:"DIR" help:"The hive's folder, for the files in it that keys, hooks and health checks name."`
	Verbose bool   `short:"v" help:"Also show logins."`
}

// An inspection says what a command wants to know of the nodes.
type inspection struct {
	needs fleet.Needs
	keys  bool
	args  script.Arguments
	// perhaps selects a node too, if one has that name.
	perhaps string
}

func (c showFlags) inspect(s *session.Session, wanted inspection) ([]events.Event, error) {
	settings := plan.Settings{Parallel: c.Parallel, NoKeys: !wanted.keys}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	if err := s.AskPassword(c.AskSudoPassword); err != nil {
		return nil, err
	}
	selection := fleet.Selection{On: c.On, TargetHost: c.TargetHost, Perhaps: wanted.perhaps}
	f, err := fleet.Select(s, fleet.Request{Selection: selection, Purpose: fleet.ToVisit, Needs: wanted.needs, NodeFlags: nodeFlags(c.ReachFlags, nil)})
	if err != nil {
		return nil, err
	}
	c.HiveDir = cmp.Or(c.HiveDir, f.Dir())
	args, err := f.WithNodeFlags(append(wanted.args, argsOf(c)...))
	if err != nil {
		return nil, err
	}
	if wanted.needs == fleet.Systems {
		err = f.PrepareToCompare()
	} else {
		err = f.PrepareLogins(fleet.Building{})
	}
	if err != nil {
		return nil, err
	}
	launch, err := f.Equip(script.Launch{Plan: f.Plan(settings), Options: noSystems, Args: args})
	if err != nil {
		return nil, err
	}
	return script.Events(s, launch)
}

type findings interface {
	Text() string
	JSON() ([]byte, error)
}

// print shows the findings, and then ends with the exit code.
func (c showFlags) print(found findings, code session.ExitCode) error {
	text, err := found.JSON()
	if !c.JSON {
		text = []byte(found.Text())
	}
	if err := cmp.Or(err, files.Write("-", text, 0)); err != nil || code == 0 {
		return err
	}
	return code
}

type statusCommand struct {
	plan.StatusFlags
	Quick   bool   `help:"Evaluate no system, and so do not compare the nodes' systems with the hive's."`
	NoKeys  bool   `help:"Read no keys here, and so do not compare them."`
	KeysDir string `placeholder:"DIR" help:"Take keys from DIR/NODE/KEY where there is such a file."`
	showFlags
}

func (statusCommand) Help() string {
	return "Shows whether each node runs what the hive says, who deployed it, and what is wrong with it.\n\nExample:\n\n  waggle status --exit-code"
}

func (c statusCommand) Run(s *session.Session) error {
	wanted := inspection{needs: fleet.Systems, keys: !c.NoKeys, args: script.Arguments{"status"}.Value("--keys-dir", c.KeysDir)}
	if c.Quick {
		wanted.needs = fleet.Deployments
	}
	news, err := c.inspect(s, wanted)
	if err != nil {
		return err
	}
	all := overview.StatusesIn(news)
	if c.ExitCode && all.NeedAttention() > 0 {
		return c.print(all, session.Differences)
	}
	return c.print(all, 0)
}

type historyCommand struct {
	Node string `arg:"" optional:"" name:"node-or-run" help:"A node or a selector, for the changes of each; or a run, for its release. By default, every release."`
	showFlags
}

func (historyCommand) Help() string {
	return "Each node keeps its own history, of at least its last 100 changes.\n\nExample:\n\n  waggle history zone-a-server"
}

func (c historyCommand) Run(s *session.Session) error {
	var run plan.RunID
	if c.Node != "" && run.UnmarshalText([]byte(c.Node)) != nil {
		c.On = append(c.On, c.Node)
	}
	news, err := c.inspect(s, inspection{args: script.Arguments{"history"}, perhaps: string(run)})
	if err != nil {
		return err
	}
	var shown findings
	all := overview.FleetIn(news)
	switch {
	case run != "" && !all.Has(string(run)):
		if shown, err = all.Release(string(run)); err != nil {
			return err
		}
	case c.Node != "" || c.On != nil:
		shown = overview.ByNode{Fleet: all}
	default:
		shown = all
	}
	if !all.IsWhole() {
		return c.print(shown, 1)
	}
	return c.print(shown, 0)
}
