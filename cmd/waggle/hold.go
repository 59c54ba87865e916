package main

import (
	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

type holdCommand struct {
	plan.OnFlag
	plan.HoldFlags
	Message plan.Note `short:"m" placeholder:"WHY" help:"Why the nodes are held. Whoever deploys is shown this."`
	addressFlag
	plan.ReachFlags
	Verbose bool `short:"v" help:"Also show logins."`
}

func (holdCommand) Help() string {
	return "No deploy, reboot or rolling command changes a held node, whoever runs it. A rollback does.\n\nExample:\n\n  waggle hold --on web-1 -m 'drained for a new disk'"
}

func (holdCommand) tools() []string { return toolsToReachNodes }

func (c holdCommand) Run(s *session.Session) error {
	if c.Message == "" && !c.Release {
		return hive.Problem{Message: "a hold needs a reason", Hint: "give it with -m"}
	}
	if err := s.AskPassword(c.AskSudoPassword); err != nil {
		return err
	}
	f, err := fleet.Select(s, fleet.Request{Selection: fleet.Selection{On: c.On, TargetHost: c.TargetHost}, Purpose: fleet.ToVisit, NodeFlags: nodeFlags(c.ReachFlags, nil)})
	if err != nil {
		return err
	}
	args, err := f.WithNodeFlags(append(script.Arguments{"hold"}, argsOf(c)...))
	if err != nil {
		return err
	}
	return runOnNodes(s, f, plan.Settings{}, args, nil)
}
