package main

import (
	"cmp"
	"os"

	"golang.org/x/term"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

type applyCommand struct {
	Goal string  `arg:"" optional:"" help:"${goalsOrBuild}."`
	Plan oneFile `placeholder:"FILE" xor:"plan" help:"Do exactly what this saved plan shows, without evaluating."`
	plan.ReportFlags
	plan.MessageFlag
	deployFlags
}

func (applyCommand) Help() string {
	return "Example:\n\n  waggle apply --reboot-if-needed --on @routers,@servers --report run.json"
}

func (c applyCommand) Run(s *session.Session) error {
	if err := checkTerminal(c.TurnFlags); err != nil {
		return err
	}
	settings := c.settings(c.Goal)
	if c.Rollback != "" && (settings.Waves != "" || settings.Canary != nil || settings.RollbackOnFailure || settings.PruneKeys ||
		settings.InstallBootloader || settings.Specialisation != "") {
		return hive.Problem{Message: "--rollback does not go with --waves, --canary, --rollback-on-failure, --prune-keys, --install-bootloader or --specialisation"}
	}
	earlier, err := script.DecodeReport(s, c.Resume+c.Rollback)
	if err != nil {
		return err
	}
	if c.Plan != "" {
		return c.applyPlan(s, earlier)
	}
	if c.Goal == "build" {
		return buildCommand{c.deployFlags}.Run(s)
	}
	if err := settings.ValidateWith(c.deployFlags); err != nil {
		return err
	}
	if err := s.AskPassword(c.AskSudoPassword); err != nil {
		return err
	}
	options := script.OptionsFor(settings)
	options.NoSystems = options.NoSystems || c.Rollback != ""
	f, err := fleet.Select(s, fleet.Request{Selection: c.selection(), Purpose: c.purpose(), Needs: fleet.NeedsOf(options), BuildsHere: !options.NoSystems && !c.BuildOnTarget, NodeFlags: nodeFlags(c.ReachFlags, c.IgnoreLimit), Canary: settings.Canary, Prunes: settings.PruneKeys})
	if err != nil {
		return err
	}
	if err := f.AskPassword(); err != nil {
		return err
	}
	c.HiveDir = cmp.Or(c.HiveDir, f.Dir())
	args, err := f.WithNodeFlags(argsOf(c))
	if err != nil {
		return err
	}
	if settings.PushFirst && !c.DryRun && !c.Confirm && !options.NoSystems {
		f.PushWhileBuilding(settings, argsOf(c.CopyFlags).Value("--hive-dir", c.HiveDir).Flag("--verbose", c.Verbose))
	}
	if err := f.PrepareFor(options, c.building()); err != nil {
		return err
	}
	return f.Deploy(script.Launch{Plan: f.Plan(settings), Options: options, Args: args, Earlier: earlier, Live: allowsLiveView(c.OutputFlags)})
}

func (c applyCommand) purpose() fleet.Purpose {
	switch {
	case c.Rollback != "":
		// A rollback's nodes are those of its report, whatever else is selected.
		return fleet.ToVisitInOrder
	case c.DryRun:
		return fleet.ToPlan
	}
	return fleet.ToDeploy
}

func (c applyCommand) applyPlan(s *session.Session, earlier string) error {
	p, selectors, err := savedPlan(s, string(c.Plan), c.Goal, c.deployFlags)
	if err != nil {
		return err
	}
	if err := s.AskPassword(c.AskSudoPassword); err != nil {
		return err
	}
	return script.Run(s, script.Launch{Plan: p, Options: script.OptionsFor(p.Settings), Args: append(argsOf(c), selectors...), Earlier: earlier, Live: allowsLiveView(c.OutputFlags)})
}

func checkTerminal(f plan.TurnFlags) error {
	if f.Confirm && !f.DryRun && !term.IsTerminal(int(os.Stdin.Fd())) {
		return hive.Problem{Message: "--confirm needs a terminal to ask on", Hint: "see the steps with --dry-run, then run without --confirm"}
	}
	return nil
}

func allowsLiveView(f plan.OutputFlags) bool { return !f.Verbose && f.Events == "" }

type uploadKeysCommand struct {
	plan.MessageFlag
	deployFlags
}

func (uploadKeysCommand) Help() string { return "Example:\n\n  waggle upload-keys --on @servers" }

func (c uploadKeysCommand) Run(s *session.Session) error {
	return applyCommand{Goal: "keys", MessageFlag: c.MessageFlag, deployFlags: c.deployFlags}.Run(s)
}
