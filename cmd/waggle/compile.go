package main

import (
	"os"
	"path/filepath"

	"waggle/cmd/waggle/internal/checkin"
	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/hive"
	"waggle/plan"
)

type compileCommand struct {
	Goal          string `arg:"" optional:"" help:"The script's default goal: ${scriptGoals}."`
	Output        string `short:"o" placeholder:"FILE" help:"Write the script here, not to standard output."`
	Runtime       string `placeholder:"FILE" help:"Write the code that is the same for every hive to this file, so that the script stays short."`
	Check         bool   `help:"Write nothing, and exit 3 with a diff if a file is out of date."`
	IgnoreSystems bool   `help:"With --check, do not count a script as out of date if only its store paths differ."`
	Plan          string `placeholder:"FILE" help:"Compile this saved plan. The script refuses to run if the nodes no longer match the plan."`
	deployFlags

	// mkDeploy runs the compiler as a derivation's builder, on what Nix has evaluated.
	Evaluated  string `hidden:""`
	Derivation bool   `hidden:""`
	ToolPath   string `hidden:""`
}

func (compileCommand) Help() string {
	return "Flags that steer a run become the script's defaults.\n\nExample:\n\n  waggle compile --reboot-if-needed -o deploy.sh"
}

// checkCompilable refuses the flags that are for one run.
func (f deployFlags) checkCompilable() error {
	switch {
	case f.IgnoreLimit != nil:
		return hive.Problem{Message: "--ignore-limit is for one run, and is not compiled into a script", Hint: "give it to the script when it is run"}
	case !f.TargetHost.IsZero():
		return hive.Problem{Message: "--target-host is for one run, and is not compiled into a script", Hint: "set deployment.targetHost"}
	}
	return nil
}

func (c compileCommand) Run(s *session.Session) error {
	switch {
	case c.Check && (c.Output == "" || c.Output == "-"):
		return hive.Problem{Message: "--check needs the file to compare with", Hint: "name it with -o FILE"}
	case c.IgnoreSystems && !c.Check:
		return hive.Problem{Message: "--ignore-systems goes only with --check"}
	case c.KeepResult:
		return hive.Problem{Message: "compile builds nothing for --keep-result to keep", Hint: "use waggle build --keep-result"}
	}
	if err := c.checkCompilable(); err != nil {
		return err
	}
	target, err := checkin.NewTarget(c.Output, c.Runtime)
	if err != nil {
		return err
	}
	p, options, err := c.plan(s)
	if err != nil {
		return err
	}
	options.Path = c.ToolPath
	if c.Derivation {
		target.Script = filepath.Join(os.Getenv("out"), "bin", "deploy")
		if err := os.MkdirAll(filepath.Dir(target.Script), 0o755); err != nil {
			return err
		}
	}
	compiled, err := target.Compile(p, options)
	if err != nil {
		return err
	}
	if !c.Check {
		return compiled.Write()
	}
	if current, err := compiled.Check(os.Stdout, c.IgnoreSystems); err != nil || current {
		return err
	}
	return session.Differences
}

func (c compileCommand) plan(s *session.Session) (plan.Plan, codegen.Options, error) {
	if c.Plan != "" {
		p, selectors, err := savedPlan(s, c.Plan, c.Goal, c.deployFlags)
		options := script.OptionsFor(p.Settings)
		options.Flags = append(argsOf(c.deployFlags), selectors...).Flag("--ask-sudo-password", c.AskSudoPassword)
		return p, options, err
	}
	f, options, err := selectForScript(s, c.Goal, c.deployFlags, c.Evaluated)
	if err == nil {
		err = f.EvaluateOnly(c.building())
	}
	if err != nil {
		return plan.Plan{}, options, err
	}
	return f.Plan(c.settings(c.Goal)), options, nil
}

// selectForScript selects the nodes of a script that is run later, by itself.
func selectForScript(s *session.Session, goal string, flags deployFlags, evaluated string) (*fleet.Fleet, codegen.Options, error) {
	if err := flags.settings(goal).ValidateWith(flags); err != nil {
		return nil, codegen.Options{}, err
	}
	f, err := fleet.Select(s, fleet.Request{
		Selection: flags.selection(), Purpose: fleet.ToPlan, Needs: fleet.Systems, NodeFlags: nodeFlags(flags.ReachFlags, flags.IgnoreLimit),
		Canary: flags.Settings.Canary, Evaluated: evaluated, Prunes: flags.Settings.PruneKeys,
	})
	if err != nil {
		return nil, codegen.Options{}, err
	}
	// The script has to ask for the password by itself.
	args, err := f.WithNodeFlags(argsOf(flags).Flag("--ask-sudo-password", flags.AskSudoPassword))
	return f, codegen.Options{Flags: args, NeedsSelector: flags.On == nil && !f.Meta().AllowApplyAll}, err
}
