package main

import (
	"context"
	"fmt"
	"os"

	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

type graphCommand struct {
	Format string `enum:"text,json,dot,mermaid" default:"text" help:"text, json, dot or mermaid."`
	selectFlags
	plan.WaveFlags
}

func (graphCommand) Help() string {
	return "Example:\n\n  waggle graph --format dot | dot -Tsvg >fleet.svg"
}

func (c graphCommand) Run(s *session.Session) error {
	settings := plan.Settings{WaveFlags: c.WaveFlags}
	if err := settings.Validate(); err != nil {
		return err
	}
	f, err := fleet.Select(s, fleet.Request{Selection: c.selection(), Purpose: fleet.ToVisitInOrder, Canary: c.Canary})
	if err != nil {
		return err
	}
	s.Console.End()
	order := f.Order()
	order.Waves = f.Plan(settings).Waves()
	text, err := f.Graph().Render(order, c.Format)
	if err != nil {
		return err
	}
	return files.Write("-", []byte(text), 0)
}

type checkCommand struct{}

func (checkCommand) Help() string {
	return "Evaluates no system and builds nothing.\n\nExample:\n\n  waggle check -f ./fleet"
}

func (checkCommand) Run(s *session.Session) error {
	f, err := fleet.Select(s, fleet.Request{Purpose: fleet.ToCheck})
	if err != nil {
		return err
	}
	s.Console.End()
	for _, problem := range f.Graph().SharedMachines(f.Selected()) {
		s.Console.Warn(problem.Error())
	}
	_, err = fmt.Printf("The hive is sound: %s in %s.\n", console.Count(len(f.Selected()), "node"), console.Count(len(f.Order().Layers), "layer"))
	return err
}

// buildCommand takes the flags of a deploy, as Colmena's does.
type buildCommand struct{ deployFlags }

func (buildCommand) Help() string { return "Example:\n\n  waggle build --on 'web-*' --keep-result" }

func (c buildCommand) Run(s *session.Session) error {
	f, err := fleet.Select(s, fleet.Request{Selection: c.selection(), Purpose: fleet.ToBuild, Needs: fleet.Systems, BuildsHere: !c.BuildOnTarget})
	if err != nil {
		return err
	}
	c.BuildOnTarget, c.NoBuildOnTarget = false, true
	if err := f.Prepare(c.building()); err != nil {
		return err
	}
	return f.PrintSystems()
}

type evalCommand struct {
	File        string `arg:"" optional:"" help:"A file that holds the function."`
	Expression  string `short:"E" placeholder:"FUNCTION" help:"The function itself."`
	Instantiate bool   `help:"Print the paths of the resulting derivations, not JSON."`
}

func (evalCommand) Help() string {
	return "Example:\n\n  waggle eval -E '{ nodes, ... }: builtins.attrNames nodes'"
}

func (c evalCommand) Run(s *session.Session) error {
	if (c.File == "") == (c.Expression == "") {
		return hive.Problem{Message: "eval takes one function", Hint: "name its file, or write it after -E"}
	}
	e, err := s.OpenHive()
	if err != nil {
		return err
	}
	if c.File != "" {
		return e.EvalFile(s.Ctx, c.File, c.Instantiate, os.Stdout)
	}
	return e.Eval(s.Ctx, c.Expression, c.Instantiate, os.Stdout)
}

type replCommand struct{}

func (replCommand) Help() string { return "Example:\n\n  waggle repl -f ./fleet" }

func (replCommand) Run(s *session.Session) error {
	e, err := s.OpenHive()
	if err != nil {
		return err
	}
	// In the REPL, Ctrl-C ends an evaluation, not the program.
	return e.Repl(context.WithoutCancel(s.Ctx))
}
