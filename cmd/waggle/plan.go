package main

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"strings"

	"waggle/cmd/waggle/internal/files"
	"waggle/codegen"
	"waggle/hive"
	"waggle/plan"
)

type planCommand struct {
	Goal       string `arg:"" optional:"" help:"switch (the default), boot, test, dry-activate, push or keys."`
	OutputPlan string `short:"o" aliases:"output" placeholder:"FILE" help:"Save the plan, for apply --plan."`
	JSON       bool   `help:"Print the plan as JSON."`
	ExitCode   bool   `help:"Exit 3 unless every node is unchanged."`
	Offline    bool   `help:"Look at no node: each is decided when it is reached."`
	selectFlags
	buildFlags
	stepFlags
	paceFlags
	HiveDir string `placeholder:"DIR" help:"Where the hive's own files are."`
	Verbose bool   `short:"v" help:"Also show logins."`
}

func (planCommand) Help() string {
	return "Writes nothing on any node.\n\nExample:\n\n  waggle plan --reboot-if-needed -o plan.json"
}

func (c planCommand) Run(s *session) error {
	settings := deployFlags{selectFlags: c.selectFlags, stepFlags: c.stepFlags, paceFlags: c.paceFlags}.settings(c.Goal)
	if err := settings.Validate(); err != nil {
		return err
	}
	options := optionsFor(settings)
	f, err := s.selectFleet(request{selectFlags: c.selectFlags, deploys: true, systems: !options.NoSystems})
	if err != nil {
		return err
	}
	if err := f.prepareFor(options, c.buildFlags); err != nil {
		return err
	}
	p := f.plan(settings, false)
	var looks map[string]plan.Look
	if !c.Offline {
		args := arguments{"--hive-dir", cmp.Or(c.HiveDir, f.evaluator.Dir())}.flag("--verbose", c.Verbose)
		if looks, err = s.look(p, args); err != nil {
			return err
		}
	}
	p.SetLooks(looks)
	p.ID = strings.ToLower(rand.Text())
	return c.present(p)
}

func (c planCommand) present(p plan.Plan) error {
	encoded, err := p.Encode()
	if err != nil {
		return err
	}
	if c.OutputPlan != "" && len(encoded) > maxPlan {
		return tooLarge("the plan", maxPlan, "plan fewer nodes at a time, with --on")
	}
	if c.OutputPlan != "" && c.OutputPlan != "-" {
		if err := files.Write(c.OutputPlan, encoded, 0o644); err != nil {
			return err
		}
	}
	if !c.JSON && c.OutputPlan != "-" {
		encoded = []byte(p.Text())
	}
	if err := files.Write("-", encoded, 0); err != nil || !c.ExitCode || !p.Differs() {
		return err
	}
	return exitCode(exitDifferences)
}

// look has the script look at the nodes, and gives what it found.
func (s *session) look(p plan.Plan, args arguments) (map[string]plan.Look, error) {
	dir, err := s.tempDir("")
	if err != nil {
		return nil, err
	}
	log := eventLog{file: filepath.Join(dir, "events")}
	if err := s.runScript(launch{plan: p, options: optionsFor(p.Settings), args: append(args, "--dry-run", "--events", log.file), quiet: true}); err != nil {
		return nil, err
	}
	events, err := log.read()
	looks := map[string]plan.Look{}
	for _, e := range events {
		switch e.Event {
		case "look":
			looks[e.Node] = e.Look
		case "warning":
			s.console.warn(hive.Printable(e.Text))
		}
	}
	return looks, err
}

func optionsFor(s plan.Settings) codegen.Options {
	return codegen.Options{NoSystems: s.Goal == "keys"}
}

// savedPlan reads a plan that is to be run, and gives the script's flags.
func (s *session) savedPlan(file, goal string, flags deployFlags) (plan.Plan, arguments, error) {
	altering := arguments{}.flag("a goal", goal != "").flag("--on", flags.On != nil).flag("--transitive", flags.Transitive).
		flag("--reboot", flags.Reboot).flag("--reboot-if-needed", flags.RebootIfNeeded).flag("--force", flags.Force).
		flag("--force-replace-unknown-profiles", flags.ForceReplaceUnknownProfiles).flag("--no-keys", flags.NoKeys).
		flag("--take-over", flags.TakeOver).flag("--whole-hive", flags.WholeHive).
		flag("--keep-going", flags.KeepGoing).flag("--keep-result", flags.KeepResult).
		flag("--build-on-target", flags.BuildOnTarget).flag("--no-build-on-target", flags.NoBuildOnTarget)
	if len(altering) > 0 {
		return plan.Plan{}, nil, hive.Problem{Message: strings.Join(altering, " and ") + " would alter the steps of a saved plan", Hint: "make a new plan"}
	}
	p, err := s.readPlan(file)
	if err != nil {
		return plan.Plan{}, nil, err
	}
	p.SetLooks(nil)
	p.Settings = flags.pace(p.Settings)
	args := flags.args()
	// There is no hive to resolve these against, so the script does it, against the plan's nodes.
	for _, flag := range flags.nodeFlags() {
		args = args.value(flag.name, strings.Join(flag.selectors, ","))
	}
	return p, args, p.Settings.Validate()
}

type explainCommand struct {
	File   string `arg:"" optional:"" help:"A plan that waggle plan -o saved."`
	Plan   string `placeholder:"FILE" help:"The same, as a flag."`
	Node   string `placeholder:"NAME" help:"Tell why this node is selected, its order, its route and its commands."`
	Format string `enum:"text,markdown,json" default:"text" help:"text, markdown or json."`
}

func (explainCommand) Help() string {
	return "Needs no Nix, hive or network.\n\nExample:\n\n  waggle explain plan.json --node zone-a-server"
}

func (c explainCommand) Run(s *session) error {
	switch {
	case (c.File == "") == (c.Plan == ""):
		return hive.Problem{Message: "explain takes one plan", Hint: "write: waggle explain FILE"}
	case c.Node != "" && c.Format != "text":
		return hive.Problem{Message: "--node goes only with --format text"}
	}
	p, err := s.readPlan(c.File + c.Plan)
	if err != nil {
		return err
	}
	text := p.Text()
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
