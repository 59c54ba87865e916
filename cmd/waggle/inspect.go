package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/files"
	"waggle/hive"
)

type graphCommand struct {
	Format string `enum:"text,json,dot,mermaid" default:"text" help:"text, json, dot or mermaid."`
	selectFlags
}

func (graphCommand) Help() string {
	return "Example:\n\n  waggle graph --format dot | dot -Tsvg >fleet.svg"
}

func (c graphCommand) Run(s *session) error {
	f, err := s.selectFleet(request{selectFlags: c.selectFlags})
	if err != nil {
		return err
	}
	s.console.end()
	text, err := f.graph.Render(f.order, c.Format)
	if err != nil {
		return err
	}
	return files.Write("-", []byte(text), 0)
}

type checkCommand struct{}

func (checkCommand) Help() string {
	return "Evaluates no system and builds nothing.\n\nExample:\n\n  waggle check -f ./fleet"
}

func (checkCommand) Run(s *session) error {
	f, err := s.selectFleet(request{hostless: true})
	if err != nil {
		return err
	}
	s.console.end()
	for _, problem := range slices.Concat(f.graph.SharedMachines(f.selected), f.graph.PartlyDeclaredLimits()) {
		s.console.warn(problem.Error())
	}
	_, err = fmt.Printf("The hive is sound: %s in %s.\n", count(len(f.selected), "node"), count(len(f.order.Layers), "layer"))
	return err
}

// buildCommand takes the flags of a deploy, as Colmena's does.
type buildCommand struct{ deployFlags }

func (buildCommand) Help() string { return "Example:\n\n  waggle build --on 'web-*' --keep-result" }

func (c buildCommand) Run(s *session) error {
	f, err := s.selectFleet(request{selectFlags: c.selectFlags, hostless: true, unordered: true, systems: true})
	if err != nil {
		return err
	}
	c.BuildOnTarget, c.NoBuildOnTarget = false, true
	if err := f.prepare(c.buildFlags); err != nil {
		return err
	}
	return f.printSystems()
}

func (f *fleet) printSystems() error {
	var b strings.Builder
	for _, name := range f.selected {
		if f.failed[name] == nil {
			fmt.Fprintf(&b, "%s\t%s\n", hive.Printable(name), f.systems[name].Path)
		}
	}
	if err := files.Write("-", []byte(b.String()), 0); err != nil || len(f.failed) == 0 {
		return err
	}
	return exitCode(1)
}

type evalCommand struct {
	File        string `arg:"" optional:"" help:"A file that holds the function."`
	Expression  string `short:"E" placeholder:"FUNCTION" help:"The function itself."`
	Instantiate bool   `help:"Print the paths of the resulting derivations, not JSON."`
}

func (evalCommand) Help() string {
	return "Example:\n\n  waggle eval -E '{ nodes, ... }: builtins.attrNames nodes'"
}

func (c evalCommand) Run(s *session) error {
	if (c.File == "") == (c.Expression == "") {
		return hive.Problem{Message: "eval takes one function", Hint: "name its file, or write it after -E"}
	}
	e, err := s.openHive()
	if err != nil {
		return err
	}
	if c.File != "" {
		return e.EvalFile(s.ctx, c.File, c.Instantiate, os.Stdout)
	}
	return e.Eval(s.ctx, c.Expression, c.Instantiate, os.Stdout)
}

type replCommand struct{}

func (replCommand) Help() string { return "Example:\n\n  waggle repl -f ./fleet" }

func (replCommand) Run(s *session) error {
	e, err := s.openHive()
	if err != nil {
		return err
	}
	// In the REPL, Ctrl-C ends an evaluation, not the program.
	return e.Repl(context.WithoutCancel(s.ctx))
}
