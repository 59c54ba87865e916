package main

import (
	"cmp"
	"os"

	"golang.org/x/term"

	"waggle/codegen"
	"waggle/hive"
	"waggle/plan"
)

type applyCommand struct {
	Goal     string  `arg:"" optional:"" help:"switch (the default), boot, test, dry-activate, push, keys or build."`
	Plan     oneFile `placeholder:"FILE" xor:"plan" help:"Do exactly what this saved plan shows, without evaluating."`
	Resume   oneFile `placeholder:"REPORT" xor:"report" help:"Finish that run. Nodes that it finished are looked at, and not rebooted again."`
	Rollback oneFile `placeholder:"REPORT" xor:"plan,report" help:"Return the nodes that that run changed to their earlier systems."`
	deployFlags
}

func (applyCommand) Help() string {
	return "Example:\n\n  waggle apply --reboot-if-needed --on @routers,@servers --report run.json"
}

func (c applyCommand) Run(s *session) error {
	if c.Confirm && !c.DryRun && !term.IsTerminal(int(os.Stdin.Fd())) {
		return hive.Problem{Message: "--confirm needs a terminal to ask on", Hint: "see the steps with --dry-run, then run without --confirm"}
	}
	earlier, err := s.readReport(string(c.Resume + c.Rollback))
	if err != nil {
		return err
	}
	if c.Plan != "" {
		return c.applyPlan(s, earlier)
	}
	if c.Goal == "build" {
		return buildCommand{c.deployFlags}.Run(s)
	}
	settings := c.settings(c.Goal)
	if err := settings.Validate(); err != nil {
		return err
	}
	options := optionsFor(settings)
	options.NoSystems = options.NoSystems || c.Rollback != ""
	// A rollback's nodes are those of its report, whatever else is selected.
	forward := c.Rollback == ""
	f, err := s.selectFleet(request{
		selectFlags: c.selectFlags, guarded: forward && !c.DryRun, deploys: forward, whole: c.needsWholeHive(), systems: !options.NoSystems,
	})
	if err != nil {
		return err
	}
	c.HiveDir = cmp.Or(c.HiveDir, f.evaluator.Dir())
	args, err := f.scriptFlags(c.runFlags)
	if err != nil {
		return err
	}
	if err := f.prepareFor(options, c.buildFlags); err != nil {
		return err
	}
	p := f.plan(settings, false)
	return f.deploy(launch{
		plan: p, options: options, args: c.withReport(args), earlier: earlier, live: c.allowsLiveView(),
		// The retry may name a single node, and another may be the one that declares the limit.
		retryFlags: arguments{}.flag("--whole-hive", len(p.Limits) > 0 && !c.WholeHive),
	}, forward && !c.DryRun)
}

func (c applyCommand) applyPlan(s *session, earlier string) error {
	p, args, err := s.savedPlan(string(c.Plan), c.Goal, c.deployFlags)
	if err != nil {
		return err
	}
	return s.runScript(launch{plan: p, options: optionsFor(p.Settings), args: c.withReport(args), earlier: earlier, live: c.allowsLiveView()})
}

func (c applyCommand) withReport(args arguments) arguments {
	return args.value("--resume", string(c.Resume)).value("--rollback", string(c.Rollback))
}

func (f outputFlags) allowsLiveView() bool { return !f.Verbose && f.Events == "" }

// deploy runs a script, handing it the hive's text keys if it may upload them.
func (f *fleet) deploy(l launch, withKeys bool) error {
	settings := l.plan.Settings
	if goal := settings.EffectiveGoal(); withKeys && !settings.NoKeys && goal != "push" && goal != "dry-activate" {
		var err error
		if l.textKeys, err = f.writeTextKeys(l.plan); err != nil {
			return err
		}
	}
	return f.runScript(l)
}

type uploadKeysCommand struct{ deployFlags }

func (uploadKeysCommand) Help() string { return "Example:\n\n  waggle upload-keys --on @servers" }

func (c uploadKeysCommand) Run(s *session) error {
	return applyCommand{Goal: "keys", deployFlags: c.deployFlags}.Run(s)
}

type execCommand struct {
	selectFlags
	Ordered  bool   `help:"Go in dependency order, and skip the dependents of a failure."`
	Parallel int    `short:"p" placeholder:"N" help:"At most N nodes at once (0, which is no limit)."`
	Eager    bool   `help:"With --ordered, start a node once its own dependencies are done."`
	Halt     string `placeholder:"soon,fail=N" help:"Start nothing new after N failures, or N%."`
	outputFlags
	Command []string `arg:"" passthrough:"partial" help:"The command. As with ssh, a shell on the node reads its words."`
}

func (execCommand) Help() string {
	return "Example:\n\n  waggle exec --on @servers -- systemctl --failed"
}

func (c execCommand) Run(s *session) error {
	settings := plan.Settings{Transitive: c.Transitive, Parallel: &c.Parallel, Eager: c.Eager, Halt: c.Halt}
	if err := settings.Validate(); err != nil {
		return err
	}
	// The retry command is these arguments, and the script adds the command again.
	s.args = s.args[:max(0, len(s.args)-len(c.Command))]
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	f, err := s.selectFleet(request{selectFlags: c.selectFlags, unordered: !c.Ordered})
	if err != nil {
		return err
	}
	if err := f.prepareLogins(buildFlags{}); err != nil {
		return err
	}
	args := append(c.args(), "exec", "--hive-dir", f.evaluator.Dir()).flag("--ordered", c.Ordered)
	return s.runScript(launch{
		plan: f.plan(settings, false), options: codegen.Options{NoSystems: true},
		args: append(append(args, "--"), c.Command...),
	})
}
