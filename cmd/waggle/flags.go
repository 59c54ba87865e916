package main

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/nixeval"
	"waggle/plan"
)

type globalFlags struct {
	Config         string    `short:"f" placeholder:"HIVE" help:"A hive.nix, flake.nix, folder or flake URI, with #attr to pick an output. By default, the nearest from here upwards."`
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
	On         []string `sep:"none" placeholder:"SELECTOR" help:"Only these nodes: names, globs, @tags and !exclusions. May be repeated."`
	Transitive bool     `help:"If c depends on b and b on a, make c wait for a even when b is not selected."`
	WholeHive  bool     `help:"Read every node's deployment options even when --on names one node, so that no maxUnavailable limit is missed."`
}

func (f selectFlags) selection() fleet.Selection { return fleet.Selection(f) }

// buildFlags say how systems are built.
type buildFlags struct {
	KeepGoing       bool `help:"If some systems fail to build, deploy the other nodes, except those that depend on a failed one."`
	KeepResult      bool `help:"Keep the systems from garbage collection, under .gcroots beside the hive."`
	BuildOnTarget   bool `xor:"builder" help:"Have every node build its own system."`
	NoBuildOnTarget bool `xor:"builder" help:"Have no node build its own system."`
}

func (f buildFlags) building() fleet.Building { return fleet.Building(f) }

// stepFlags decide the steps, so a saved plan holds them.
type stepFlags struct {
	Reboot                      bool               `xor:"reboot" help:"Reboot every node. Makes boot the default goal."`
	RebootIfNeeded              bool               `xor:"reboot" help:"Reboot the nodes that need it, and switch the rest."`
	Force                       bool               `help:"Activate a system even if it is unchanged, or cannot be switched to without a reboot."`
	ForceReplaceUnknownProfiles bool               `help:"Replace a node's system even if it is not in this machine's store, despite deployment.replaceUnknownProfiles = false."`
	NoKeys                      bool               `help:"Upload no keys."`
	TakeOver                    bool               `help:"Deploy to a machine that belongs to another node of the hive."`
	PruneKeys                   bool               `help:"Remove the keys that the hive no longer has."`
	Specialisation              specialisationName `xor:"specialisation" placeholder:"NAME" help:"Switch to, or test, this specialisation of each node's system."`
	NoSpecialisation            bool               `xor:"specialisation" help:"Run the base system, whatever deployment.specialisation says."`
	InstallBootloader           bool               `help:"Install the boot loader anew, even if nothing else changes."`
}

// paceFlags decide when each node starts.
type paceFlags struct {
	Parallel  *int   `short:"p" placeholder:"N" help:"At most N nodes at once (10; 0 is no limit)."`
	Eager     bool   `help:"Start a node once its own dependencies are done."`
	Halt      string `placeholder:"soon,fail=N" help:"Start no more nodes once N nodes, or N% of the selected nodes, have failed."`
	PushFirst bool   `help:"Copy to every reachable node before any is changed."`
	waveFlags
	Soak              string `placeholder:"10m" help:"Keep checking each wave for this long before the next one starts."`
	RollbackOnFailure bool   `help:"After a failure, stop, and roll back every node that the run has changed."`
}

// waveFlags part the nodes into batches.
type waveFlags struct {
	Waves  string   `placeholder:"1,25%,100%" help:"Deploy in batches, so that this many nodes are done after each. A failure stops the run."`
	Canary []string `sep:"none" placeholder:"SELECTOR" help:"The first batch: these nodes, and the nodes that they wait for."`
}

// messageFlag is for the commands that change nodes at once.
type messageFlag struct {
	Message note `short:"m" placeholder:"TEXT" help:"A note on why you do this, kept in the history of each node that changes."`
}

func (f messageFlag) withMessage(args script.Arguments) script.Arguments {
	return args.Value("--message", string(f.Message))
}

// reachFlags are for every command that becomes root on several nodes.
type reachFlags struct {
	AskSudoPassword  bool     `help:"Ask once for the password of sudo or doas on the nodes."`
	AllowUnreachable []string `sep:"none" placeholder:"SELECTOR" help:"These nodes may be offline without failing the run."`
}

func (f reachFlags) nodeFlags() []fleet.NodeFlag {
	return []fleet.NodeFlag{{Name: "--allow-unreachable", Selectors: f.AllowUnreachable}}
}

// turnFlags steer any run that changes nodes, without deciding its steps.
type turnFlags struct {
	DryRun  bool `help:"Look at the nodes and show the steps. Change nothing."`
	Confirm bool `help:"Show the steps, and ask before taking them."`
	reachFlags
	IgnoreLimit []string `sep:"none" placeholder:"SELECTOR" help:"Change these nodes even if that exceeds deployment.maxUnavailable. For emergencies."`
	KeysDir     string   `placeholder:"DIR" help:"Take keys from DIR/NODE/KEY where there is such a file."`
	HiveDir     string   `placeholder:"DIR" help:"The hive's folder, for the files in it that keys, hooks and health checks name."`
	outputFlags
}

// runFlags add those for a run that copies systems.
type runFlags struct {
	turnFlags
	NoSubstitute bool `aliases:"no-substitutes" help:"Use no binary cache while deploying, here or on the nodes. The build may still use one."`
	NoGzip       bool `help:"Compress neither connections nor copies."`
	NoDelta      bool `help:"Send whole store paths, and keep no systems here for later deltas."`
}

// outputFlags say where a run is recorded.
type outputFlags struct {
	Report  string `placeholder:"FILE" help:"Write each node's result as JSON."`
	Joblog  string `placeholder:"FILE" help:"Write each node's times, as GNU parallel does."`
	Events  string `placeholder:"FILE" help:"Write progress as lines of JSON."`
	Verbose bool   `short:"v" help:"Also show build logs, logins and copied paths, and no live view."`
}

// deployFlags are all that a command which makes a script takes.
type deployFlags struct {
	selectFlags
	buildFlags
	stepFlags
	paceFlags
	runFlags
}

func (f deployFlags) settings(goal string) plan.Settings {
	if goal == "upload-keys" {
		goal = "keys"
	}
	s := plan.Settings{
		Goal: goal, On: strings.Join(f.On, ","), Transitive: f.Transitive,
		Force: f.Force, ReplaceUnknownProfiles: f.ForceReplaceUnknownProfiles, NoKeys: f.NoKeys, TakeOver: f.TakeOver,
		PruneKeys: f.PruneKeys, Specialisation: string(f.Specialisation), NoSpecialisation: f.NoSpecialisation, InstallBootloader: f.InstallBootloader,
	}
	switch {
	case f.Reboot:
		s.Reboot = plan.RebootAll
	case f.RebootIfNeeded:
		s.Reboot = plan.RebootIfNeeded
	}
	return f.pace(s)
}

// alteringSteps names what was given that a saved plan has decided already.
func (f deployFlags) alteringSteps(goal string) []string {
	return script.Arguments{}.Flag("a goal", goal != "").Flag("--on", f.On != nil).Flag("--transitive", f.Transitive).
		Flag("--reboot", f.Reboot).Flag("--reboot-if-needed", f.RebootIfNeeded).Flag("--force", f.Force).
		Flag("--force-replace-unknown-profiles", f.ForceReplaceUnknownProfiles).Flag("--no-keys", f.NoKeys).
		Flag("--take-over", f.TakeOver).Flag("--prune-keys", f.PruneKeys).Flag("--install-bootloader", f.InstallBootloader).
		Flag("--specialisation", f.Specialisation != "").Flag("--no-specialisation", f.NoSpecialisation).Flag("--whole-hive", f.WholeHive).
		Flag("--keep-going", f.KeepGoing).Flag("--keep-result", f.KeepResult).
		Flag("--build-on-target", f.BuildOnTarget).Flag("--no-build-on-target", f.NoBuildOnTarget)
}

// pace overrides settings with the flags that were given.
func (f paceFlags) pace(s plan.Settings) plan.Settings {
	if f.Parallel != nil {
		s.Parallel = f.Parallel
	}
	if f.Halt != "" {
		s.Halt = f.Halt
	}
	s.Eager, s.PushFirst = s.Eager || f.Eager, s.PushFirst || f.PushFirst
	s.Waves, s.Soak = cmp.Or(f.Waves, s.Waves), cmp.Or(f.Soak, s.Soak)
	if f.Canary != nil {
		s.Canary = strings.Join(f.Canary, ",")
	}
	s.RollbackOnFailure = s.RollbackOnFailure || f.RollbackOnFailure
	return s
}

func (f turnFlags) nodeFlags() []fleet.NodeFlag {
	return append(f.reachFlags.nodeFlags(), fleet.NodeFlag{Name: "--ignore-limit", Selectors: f.IgnoreLimit})
}

// args leaves out the nodeFlags, which are resolved against the hive.
func (f turnFlags) args() script.Arguments {
	return f.outputFlags.args().Flag("--dry-run", f.DryRun).Flag("--confirm", f.Confirm).Value("--keys-dir", f.KeysDir).Value("--hive-dir", f.HiveDir)
}

func (f runFlags) args() script.Arguments { return append(f.turnFlags.args(), f.copyArgs()...) }

// compiledArgs are those for a script that is run later, and then has to ask by itself.
func (f runFlags) compiledArgs() script.Arguments {
	return f.args().Flag("--ask-sudo-password", f.AskSudoPassword)
}

func (f runFlags) copyArgs() script.Arguments {
	return script.Arguments{}.Flag("--no-substitute", f.NoSubstitute).Flag("--no-gzip", f.NoGzip).Flag("--no-delta", f.NoDelta)
}

func (f outputFlags) args() script.Arguments {
	return script.Arguments{}.Value("--report", f.Report).Value("--joblog", f.Joblog).Value("--events", f.Events).Flag("--verbose", f.Verbose)
}
