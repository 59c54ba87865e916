package main

import (
	"os"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

type applyLocalCommand struct {
	Goal              string `arg:"" optional:"" help:"${goalsOrBuild}."`
	Node              string `placeholder:"NAME" help:"The node that this machine is. By default, its host name."`
	Sudo              bool   `help:"Become root with deployment.privilegeEscalationCommand."`
	NoKeys            bool   `help:"Write no keys."`
	NoHooks           bool   `help:"Run no hooks."`
	Overwrite         bool   `help:"Replace the system even if this checkout lacks the commit that it was deployed from."`
	Force             bool   `help:"Activate a system even if it is unchanged, or cannot be switched to without a reboot."`
	TakeOver          bool   `help:"Go on although this machine belongs to another node of the hive."`
	DryRun            bool   `help:"Show the steps. Change nothing."`
	KeysDir           string `placeholder:"DIR" help:"Take keys from DIR/NODE/KEY where there is such a file."`
	PruneKeys         bool   `help:"Remove the keys that the hive no longer has."`
	Specialisation    string `type:"specialisation" placeholder:"NAME" help:"Switch to, or test, this specialisation."`
	InstallBootloader bool   `help:"Install the boot loader anew, even if nothing else changes."`
	plan.MessageFlag
	plan.OutputFlags
}

func (applyLocalCommand) Help() string { return "Example:\n\n  waggle apply-local --sudo" }

func (c applyLocalCommand) Run(s *session.Session) error {
	settings := plan.Settings{Goal: goalFor(c.Goal), ReplaceUnknownProfiles: true}.With(c)
	if c.Goal != "build" {
		if err := settings.Validate(); err != nil {
			return err
		}
		if err := c.checkMachine(settings); err != nil {
			return err
		}
	}
	f, err := fleet.SelectSelf(s, c.Node, settings.PruneKeys)
	if err != nil {
		return err
	}
	options := script.OptionsFor(settings)
	options.Local, options.Sudo = true, c.Sudo
	if err := f.PrepareFor(options, fleet.Building{NoBuildOnTarget: true}); err != nil {
		return err
	}
	if c.Goal == "build" {
		return f.PrintSystems()
	}
	p := f.Plan(settings)
	if err := leaveOutDistantHooks(p); err != nil {
		return err
	}
	return f.Deploy(script.Launch{Plan: p, Options: options, Args: argsOf(c).Value("--hive-dir", f.Dir())})
}

// leaveOutDistantHooks refuses a hook on another node, to which a plan for this machine has no route, unless it would not run.
func leaveOutDistantHooks(p plan.Plan) error {
	for name, n := range p.Nodes {
		for at, hook := range n.Hooks {
			if hook.Node != "" && hook.When != "duringReboot" && !p.Settings.NoHooks && !p.Settings.GoalLacks(plan.Changes) {
				return hive.Problem{
					Node: name, Option: "deployment.hooks." + hook.When, Message: "apply-local reaches no other node, such as " + hive.Printable(hook.Node),
					Hint: "use waggle apply, or add --no-hooks",
				}
			}
			n.Hooks[at].Node = ""
		}
	}
	return nil
}

func (c applyLocalCommand) checkMachine(settings plan.Settings) error {
	if _, err := os.Lstat("/run/current-system"); err != nil {
		return hive.Problem{Message: "this machine does not run NixOS: it has no /run/current-system", Hint: "deploy other machines with waggle apply"}
	}
	if !c.Sudo && !c.DryRun && settings.GoalLacks(plan.Unprivileged) && os.Geteuid() != 0 {
		return hive.Problem{Message: "changing this machine takes root", Hint: "add --sudo"}
	}
	return nil
}
