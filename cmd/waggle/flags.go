package main

import (
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/graph"
	"waggle/nixeval"
	"waggle/plan"
)

type globalFlags struct {
	Config         string    `short:"f" placeholder:"HIVE" help:"A hive.nix, flake.nix, folder or flake URI, with any #attr. By default, the nearest upwards."`
	Impure         bool      `help:"Evaluate a flake impurely."`
	ShowTrace      bool      `help:"Show Nix's trace of an error."`
	NixOption      wordPairs `aliases:"option" placeholder:"NAME VALUE" help:"A setting of nix.conf for evaluating and building. Also --option."`
	MaxJobs        string    `short:"j" placeholder:"N" help:"Build at most N derivations at once on this machine."`
	Builders       *string   `placeholder:"MACHINES" help:"Nix's remote builders, in place of meta.machinesFile."`
	PrintBuildLogs bool      `short:"L" help:"Show what builders print."`
	flakeFlags
	EvalNodeLimit nodeLimit        `placeholder:"N" help:"Evaluate at most N nodes at once. By default, as many as memory allows."`
	NoCache       bool             `help:"Neither read nor write the evaluation cache."`
	Color         string           `enum:"auto,always,never" default:"auto" placeholder:"WHEN" help:"auto, always or never."`
	Version       kong.VersionFlag `short:"V" help:"Show the version."`

	// Colmena's ways to evaluate, which make no difference here.
	Evaluator             string `hidden:"" enum:"chunked,streaming" default:"chunked"`
	LegacyFlakeEval       bool   `hidden:""`
	ExperimentalFlakeEval bool   `hidden:""`
}

// flakeFlags are Nix's own, and mean what they mean to nix build.
type flakeFlags struct {
	OverrideInput     wordPairs `placeholder:"INPUT URL" help:"Take an input of the flake from this URL, and write no lock file."`
	AcceptFlakeConfig bool      `help:"Accept the settings in the flake's nixConfig."`
	NoWriteLockFile   bool      `help:"Do not write flake.lock."`
	NoUpdateLockFile  bool      `help:"Refuse a flake whose flake.lock is out of date."`
	Refresh           bool      `help:"Treat everything that Nix has downloaded before as out of date."`
}

func (g globalFlags) nixOptions(log io.Writer) nixeval.Options {
	return nixeval.Options{
		Impure: g.Impure, ShowTrace: g.ShowTrace, NoCache: g.NoCache,
		NixOptions: g.nixSettings(), EvalNodeLimit: int(g.EvalNodeLimit), Log: log, BuildLogs: g.PrintBuildLogs,
		OverrideInputs: g.OverrideInput.pairs, NoWriteLockFile: g.NoWriteLockFile, NoUpdateLockFile: g.NoUpdateLockFile, Refresh: g.Refresh,
	}
}

// nixSettings gives the settings of nix.conf that the flags stand for.
func (g globalFlags) nixSettings() [][2]string {
	settings := slices.Clone(g.NixOption.pairs)
	if g.MaxJobs != "" {
		settings = append(settings, [2]string{"max-jobs", g.MaxJobs})
	}
	if g.Builders != nil {
		settings = append(settings, [2]string{"builders", *g.Builders})
	}
	if g.AcceptFlakeConfig {
		settings = append(settings, [2]string{"accept-flake-config", "true"})
	}
	return settings
}

// selectFlags pick and order the nodes.
type selectFlags struct {
	plan.OnFlag
	Transitive  bool `help:"If c depends on b and b on a, make c wait for a even when b is not selected."`
	WholeHive   bool `xor:"whole" help:"Read every node's deployment options. This is the default."`
	NoWholeHive bool `xor:"whole" help:"When --on names one node, read only that. A limit that only another node declares is then missed."`
}

func (f selectFlags) selection() fleet.Selection {
	return fleet.Selection{On: f.On, Transitive: f.Transitive, NoWholeHive: f.NoWholeHive}
}

// addressFlag is for the commands that reach nodes.
type addressFlag struct {
	TargetHost graph.Address `placeholder:"[USER@]HOST[:PORT]" help:"Reach the one selected node at this address."`
}

// visitFlags pick and order the nodes of such a command.
type visitFlags struct {
	selectFlags
	addressFlag
}

func (f visitFlags) selection() fleet.Selection {
	selection := f.selectFlags.selection()
	selection.TargetHost = f.TargetHost
	return selection
}

// buildFlags say how systems are built.
type buildFlags struct {
	KeepGoing       bool `help:"If some systems fail to build, deploy the other nodes, except those that depend on a failed one."`
	KeepResult      bool `help:"Keep the systems from garbage collection, under .gcroots beside the hive."`
	BuildOnTarget   bool `xor:"builder" help:"Have every node build its own system."`
	NoBuildOnTarget bool `xor:"builder" help:"Have no node build its own system."`
}

func (f buildFlags) building() fleet.Building { return fleet.Building(f) }

// planFlags are all that decide a plan. The flags that the script takes too are defined in plan/flags.go.
type planFlags struct {
	visitFlags
	buildFlags
	plan.RebootFlags
	Settings plan.Settings `embed:""`
}

func (f planFlags) settings(goal string) plan.Settings {
	s := f.Settings
	s.Goal, s.On, s.Transitive, s.Reboot = goalFor(goal), strings.Join(f.On, ","), f.Transitive, f.Policy()
	return s
}

// goalFor allows for Colmena's name of a goal.
func goalFor(word string) string {
	if word == "upload-keys" {
		return "keys"
	}
	return word
}

// alteringSteps names what was given that a saved plan has decided already.
func (f planFlags) alteringSteps(goal string) []string {
	return slices.Concat(
		script.Arguments{}.Flag("a goal", goal != "").Flag("--on", f.On != nil).Flag("--transitive", f.Transitive).Flag("--target-host", !f.TargetHost.IsZero()),
		plan.AlteringSteps(f.RebootFlags), plan.AlteringSteps(f.Settings),
		script.Arguments{}.Flag("--whole-hive", f.WholeHive).Flag("--no-whole-hive", f.NoWholeHive).Flag("--keep-going", f.KeepGoing).Flag("--keep-result", f.KeepResult).
			Flag("--build-on-target", f.BuildOnTarget).Flag("--no-build-on-target", f.NoBuildOnTarget),
	)
}

// deployFlags are all that a command which makes a script takes.
type deployFlags struct {
	planFlags
	plan.TurnFlags
	plan.CopyFlags
}

// argsOf gives the script's arguments for the flags of a command, or of a group of them.
// Those that a plan holds reach the script in the plan.
func argsOf(flags any) script.Arguments { return plan.Args(flags) }

// nodeFlags gives the flags whose selectors are resolved against the hive.
func nodeFlags(reach plan.ReachFlags, ignoreLimit []string) []fleet.NodeFlag {
	return []fleet.NodeFlag{{Name: "--allow-unreachable", Selectors: reach.AllowUnreachable}, {Name: "--ignore-limit", Selectors: ignoreLimit}}
}
