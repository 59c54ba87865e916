package main

import (
	"cmp"
	"crypto/rand"
	"strings"

	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

type planCommand struct {
	Goal       string `arg:"" optional:"" help:"${goals}."`
	OutputPlan string `short:"o" aliases:"output" placeholder:"FILE" help:"Save the plan, for apply --plan."`
	JSON       bool   `help:"Print the plan as JSON."`
	ExitCode   bool   `help:"Exit 3 unless every node is unchanged."`
	Offline    bool   `help:"Contact no node. Each node's steps are then chosen during the run."`
	planFlags
	plan.ReachFlags
	HiveDir string `placeholder:"DIR" help:"The hive's folder, for the files in it that keys, hooks and health checks name."`
	Verbose bool   `short:"v" help:"Also show every node's name and steps, and logins."`
}

func (planCommand) Help() string {
	return "Example:\n\n  waggle plan --reboot-if-needed -o plan.json"
}

func (c planCommand) Run(s *session.Session) error {
	settings := c.settings(c.Goal)
	if err := settings.Validate(); err != nil {
		return err
	}
	if err := s.AskPassword(c.AskSudoPassword && !c.Offline); err != nil {
		return err
	}
	options := script.OptionsFor(settings)
	f, err := fleet.Select(s, fleet.Request{Selection: c.selection(), Purpose: fleet.ToPlan, Needs: fleet.NeedsOf(options), BuildsHere: !options.NoSystems && !c.BuildOnTarget, NodeFlags: nodeFlags(c.ReachFlags, nil), Canary: settings.Canary, Prunes: settings.PruneKeys})
	if err != nil {
		return err
	}
	c.HiveDir = cmp.Or(c.HiveDir, f.Dir())
	args, err := f.WithNodeFlags(argsOf(c))
	if err != nil {
		return err
	}
	if err := f.PrepareFor(options, c.building()); err != nil {
		return err
	}
	p := f.Plan(settings)
	var looks map[string]plan.Look
	if !c.Offline {
		launch, err := f.Equip(script.Launch{Plan: p, Options: options, Args: args})
		if err != nil {
			return err
		}
		if looks, err = script.Look(s, launch); err != nil {
			return err
		}
	}
	p.SetLooks(looks)
	p.ID, p.Revision = strings.ToLower(rand.Text()), f.Revision()
	return c.present(p)
}

func (c planCommand) present(p plan.Plan) error {
	encoded, err := p.Encode()
	if err != nil {
		return err
	}
	if err := files.CheckPlanSize(encoded); c.OutputPlan != "" && err != nil {
		return err
	}
	if c.OutputPlan != "" && c.OutputPlan != "-" {
		if err := files.Write(c.OutputPlan, encoded, 0o644); err != nil {
			return err
		}
	}
	if !c.JSON && c.OutputPlan != "-" {
		encoded = []byte(p.Text(c.Verbose))
	}
	if err := files.Write("-", encoded, 0); err != nil || !c.ExitCode || !p.Differs() {
		return err
	}
	return session.Differences
}

// savedPlan reads a plan that is to be run, and gives the script's arguments for the flags that name nodes.
func savedPlan(s *session.Session, file, goal string, flags deployFlags) (plan.Plan, script.Arguments, error) {
	if altering := flags.alteringSteps(goal); len(altering) > 0 {
		return plan.Plan{}, nil, hive.Problem{Message: strings.Join(altering, " and ") + " would alter the steps of a saved plan", Hint: "make a new plan"}
	}
	p, err := files.ReadPlan(s.Ctx, file)
	if err != nil {
		return plan.Plan{}, nil, err
	}
	p.SetLooks(nil)
	p.Settings = p.Settings.With(flags.Settings)
	var args script.Arguments
	// There is no hive to resolve these against, so the script does it, against the plan's nodes.
	for _, flag := range nodeFlags(flags.ReachFlags, flags.IgnoreLimit) {
		args = args.Value(flag.Name, strings.Join(flag.Selectors, ","))
	}
	if err := p.Settings.ValidateWith(flags); err != nil {
		return p, nil, err
	}
	return p, args, p.CheckCanary()
}

type explainCommand struct {
	File   string `arg:"" optional:"" help:"A plan that waggle plan -o saved."`
	Plan   string `placeholder:"FILE" help:"The same, as a flag."`
	Node   string `placeholder:"NAME" help:"Show one node in full: why it is selected, what it waits for, its route and its commands."`
	Format string `enum:"text,markdown,json" default:"text" help:"text, markdown or json."`
}

func (explainCommand) Help() string {
	return "Needs no Nix, hive or network.\n\nExample:\n\n  waggle explain plan.json --node zone-a-server"
}

func (c explainCommand) Run(s *session.Session) error {
	switch {
	case (c.File == "") == (c.Plan == ""):
		return hive.Problem{Message: "explain takes one plan", Hint: "write: waggle explain FILE"}
	case c.Node != "" && c.Format != "text":
		return hive.Problem{Message: "--node goes only with --format text"}
	}
	p, err := files.ReadPlan(s.Ctx, c.File+c.Plan)
	if err != nil {
		return err
	}
	text := p.Text(false)
	switch {
	case c.Node != "":
		text, err = p.Explain(c.Node)
	case c.Format == "markdown":
		text = p.Markdown()
	case c.Format == "json":
		return planCommand{JSON: true}.present(p)
	}
	if err != nil {
		return err
	}
	return files.Write("-", []byte(text), 0)
}
