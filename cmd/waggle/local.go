package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"waggle/graph"
	"waggle/hive"
)

type applyLocalCommand struct {
	Goal     string `arg:"" optional:"" help:"switch (the default), boot, test, dry-activate, push, keys or build."`
	Node     string `placeholder:"NAME" help:"The node that this machine is. By default, its host name."`
	Sudo     bool   `help:"Become root with deployment.privilegeEscalationCommand."`
	NoKeys   bool   `help:"Write no keys."`
	Force    bool   `help:"Activate even what is unchanged, or cannot be made live."`
	TakeOver bool   `help:"Go on although this machine belongs to another node of the hive."`
	DryRun   bool   `help:"Show the steps. Change nothing."`
	KeysDir  string `placeholder:"DIR" help:"Take keys from DIR/NODE/KEY where there is such a file."`
	outputFlags
}

func (applyLocalCommand) Help() string { return "Example:\n\n  waggle apply-local --sudo" }

func (c applyLocalCommand) Run(s *session) error {
	flags := deployFlags{stepFlags: stepFlags{NoKeys: c.NoKeys, Force: c.Force, TakeOver: c.TakeOver, ForceReplaceUnknownProfiles: true}}
	settings := flags.settings(c.Goal)
	if c.Goal != "build" {
		if err := settings.Validate(); err != nil {
			return err
		}
		if err := c.checkMachine(settings.EffectiveGoal()); err != nil {
			return err
		}
	}
	f, err := s.openFleet("")
	if err != nil {
		return err
	}
	if err := c.selectSelf(f); err != nil {
		return err
	}
	options := optionsFor(settings)
	options.Local, options.Sudo = true, c.Sudo
	if err := f.prepareFor(options, buildFlags{NoBuildOnTarget: true}); err != nil {
		return err
	}
	if c.Goal == "build" {
		return f.printSystems()
	}
	args := c.args().flag("--dry-run", c.DryRun).value("--keys-dir", c.KeysDir).value("--hive-dir", f.evaluator.Dir())
	return f.deploy(launch{plan: f.plan(settings, true), options: options, args: args}, !c.DryRun)
}

func (c applyLocalCommand) checkMachine(goal string) error {
	if _, err := os.Lstat("/run/current-system"); err != nil {
		return hive.Problem{Message: "this machine does not run NixOS: it has no /run/current-system", Hint: "deploy other machines with waggle apply"}
	}
	if !c.Sudo && !c.DryRun && goal != "push" && os.Geteuid() != 0 {
		return hive.Problem{Message: "changing this machine takes root", Hint: "add --sudo"}
	}
	return nil
}

// selectSelf selects the node that this machine is, and reads only what it needs.
func (c applyLocalCommand) selectSelf(f *fleet) error {
	name := c.Node
	if name == "" {
		var err error
		if name, err = os.Hostname(); err != nil {
			return err
		}
		if short, _, _ := strings.Cut(name, "."); !slices.Contains(f.hive.Names, name) && slices.Contains(f.hive.Names, short) {
			name = short
		}
	}
	if !slices.Contains(f.hive.Names, name) {
		return hive.Problem{Message: fmt.Sprintf("the hive has no node %q", name), Hint: "name this machine's node with --node; " + hive.DidYouMean(name, f.hive.Names)}
	}
	nodes, err := f.source.Nodes(f.ctx, []string{name})
	if err != nil {
		return err
	}
	if !nodes[name].AllowLocalDeployment {
		return hive.Problem{Node: name, Option: "deployment.allowLocalDeployment", Message: "is false", Hint: "set it to true to deploy the node from itself"}
	}
	f.hive.Nodes, f.selected, f.order = nodes, []string{name}, graph.Order{Layers: [][]string{{name}}}
	return nodes[name].Validate()
}
