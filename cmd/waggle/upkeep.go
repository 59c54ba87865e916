package main

import (
	"cmp"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/plan"
)

// upkeepCommands work from what the nodes have recorded, and deploy nothing new.
type upkeepCommands struct {
	Status   statusCommand   `cmd:"" help:"Show each node's state. Builds no system and changes nothing."`
	History  historyCommand  `cmd:"" help:"Show the fleet's releases, or the runs that have changed a node."`
	Rollback rollbackCommand `cmd:"" help:"Undo the newest release, or go back to an earlier run."`
	Hold     holdCommand     `cmd:"" help:"Keep deploys and reboots away from some nodes, or end that."`
	Reboot   rebootCommand   `cmd:"" help:"Reboot the nodes in dependency order. Deploys nothing."`
}

// upkeepFlags are for the commands that change nodes with the systems that they have.
type upkeepFlags struct {
	visitFlags
	Parallel *int   `short:"p" placeholder:"N" help:"At most N nodes at once (10; 0 is no limit)."`
	Eager    bool   `help:"Start a node once the nodes that go before it are done."`
	Halt     string `placeholder:"N" help:"Start no more nodes once N nodes, or N% of the selected nodes, have failed."`
	NoKeys   bool   `help:"Restore no keys after a reboot."`
	NoHooks  bool   `help:"Run no before, after or onFailure hooks. For emergencies."`
	plan.MessageFlag
	plan.TurnFlags
}

// run gives the script the goal and its flags.
func (c upkeepFlags) run(s *session.Session, request fleet.Request, goal script.Arguments) error {
	settings := plan.Settings{Transitive: c.Transitive}.With(c)
	if err := cmp.Or(settings.Validate(), checkTerminal(c.TurnFlags)); err != nil {
		return err
	}
	if err := s.AskPassword(c.AskSudoPassword); err != nil {
		return err
	}
	request.Selection, request.NodeFlags = c.selection(), nodeFlags(c.ReachFlags, c.IgnoreLimit)
	f, err := fleet.Select(s, request)
	if err != nil {
		return err
	}
	c.HiveDir = cmp.Or(c.HiveDir, f.Dir())
	args, err := f.WithNodeFlags(append(argsOf(c), goal...))
	if err != nil {
		return err
	}
	if err := f.PrepareFor(noSystems, fleet.Building{}); err != nil {
		return err
	}
	return f.Deploy(script.Launch{Plan: f.Plan(settings), Options: noSystems, Args: args, Live: allowsLiveView(c.OutputFlags)})
}

type rollbackCommand struct {
	plan.RollbackFlags
	RebootIfNeeded bool `xor:"reboot" help:"Reboot every node that needs a reboot to go back. By default, a node reboots only if Waggle has rebooted it since, or if deployment.reboot says so."`
	NoReboot       bool `xor:"reboot" help:"Reboot a node only if its deployment.reboot says so."`
	Force          bool `help:"Roll a node back even if it has been given another system since the run."`
	upkeepFlags
}

func (rollbackCommand) Help() string {
	return "Works from the nodes' own histories, so it needs no report, and no earlier checkout. Repeating it finishes the same rollback." +
		"\n\nExample:\n\n  waggle rollback --confirm -m 'web-1 leaks memory'"
}

func (c rollbackCommand) Run(s *session.Session) error {
	goal := append(script.Arguments{"rollback"}, argsOf(c.RollbackFlags)...)
	return c.run(s, fleet.Request{Purpose: fleet.ToVisitInOrder, Witnesses: true}, goal.Flag("--reboot-if-needed", c.RebootIfNeeded).Flag("--no-reboot", c.NoReboot).Flag("--force", c.Force))
}

type rebootCommand struct {
	plan.IfNeededFlag
	Force bool `help:"Reboot even a node whose last activation did not succeed."`
	upkeepFlags
}

func (rebootCommand) Help() string {
	return "Each node boots the system that it has installed, under its limits and with its hooks, keys and checks." +
		"\n\nExample:\n\n  waggle reboot --if-needed --on @servers"
}

func (c rebootCommand) Run(s *session.Session) error {
	purpose := fleet.ToDeploy
	if c.DryRun {
		purpose = fleet.ToPlan
	}
	return c.run(s, fleet.Request{Purpose: purpose}, script.Arguments{"reboot"}.Flag("--if-needed", c.IfNeeded).Flag("--force", c.Force))
}
