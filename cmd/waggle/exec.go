package main

import (
	"slices"
	"strconv"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/hive"
	"waggle/plan"
)

type execCommand struct {
	visitFlags
	plan.ExecFlags
	Parallel    *int     `short:"p" placeholder:"N" help:"At most N nodes at once; 0 means all. The default is all, or 1 with --rolling."`
	Eager       bool     `help:"With --ordered, start a node once its own dependencies are done."`
	Halt        string   `placeholder:"N" help:"Start no more nodes once N nodes, or N% of the selected nodes, have failed."`
	IgnoreLimit []string `sep:"none" placeholder:"SELECTOR" help:"With --rolling, run on these nodes even if that exceeds deployment.maxUnavailable. For emergencies."`
	plan.MessageFlag
	plan.ReachFlags
	plan.OutputFlags
	Command []string `arg:"" passthrough:"partial" help:"The command. As with ssh, a shell on the node reads its words."`
}

func (execCommand) Help() string {
	return "Example:\n\n  waggle exec --on @servers -- systemctl --failed"
}

func (c execCommand) Run(s *session.Session) error {
	settings := plan.Settings{Transitive: c.Transitive, Parallel: new(int)}.With(c)
	if err := settings.Validate(); err != nil {
		return err
	}
	if !c.Rolling && (c.Message != "" || c.IgnoreLimit != nil) {
		return hive.Problem{Message: "--message and --ignore-limit go only with --rolling"}
	}
	if err := s.AskPassword(c.AskSudoPassword); err != nil {
		return err
	}
	// The retry command is these arguments, and the script adds the command again.
	s.Args = s.Args[:max(0, len(s.Args)-len(c.Command))]
	purpose := fleet.ToVisit
	if c.Ordered || c.Rolling {
		purpose = fleet.ToVisitInOrder
	}
	f, err := fleet.Select(s, fleet.Request{Selection: c.selection(), Purpose: purpose, NodeFlags: nodeFlags(c.ReachFlags, c.IgnoreLimit)})
	if err != nil {
		return err
	}
	args, err := f.WithNodeFlags(append(script.Arguments{"exec"}, argsOf(c)...))
	if err != nil {
		return err
	}
	if !c.Rolling {
		return runOnNodes(s, f, settings, args, c.Command)
	}
	if err := f.PrepareFor(noSystems, fleet.Building{}); err != nil {
		return err
	}
	// The script has other defaults for --rolling, which only its command line overrides.
	args = args.Value("--halt", c.Halt)
	if c.Parallel != nil {
		args = args.Value("--parallel", strconv.Itoa(*c.Parallel))
	}
	return script.Run(s, script.Launch{Plan: f.Plan(settings), Options: noSystems, Args: withCommand(f, args, c.Command)})
}

type sshCommand struct {
	Node string `arg:"" help:"The node: its name, or a selector that matches only it."`
	addressFlag
	plan.TTYFlag
	Verbose bool     `short:"v" help:"Also show logins."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"A command in place of the shell. A shell on the node reads its words."`
}

func (sshCommand) Help() string {
	return "Exits as ssh does: with the command's status, or 255 if the login fails.\n\nExample:\n\n  waggle ssh zone-a-server -- journalctl -b"
}

func (c sshCommand) Run(s *session.Session) error {
	f, err := fleet.Select(s, fleet.Request{Selection: fleet.Selection{On: []string{c.Node}, TargetHost: c.TargetHost}, Purpose: fleet.ToVisit})
	if err != nil {
		return err
	}
	return runOnNodes(s, f, plan.Settings{}, append(script.Arguments{"ssh"}, argsOf(c)...), c.Command)
}

// noSystems are the options of a script that brings no system from the hive.
var noSystems = codegen.Options{NoSystems: true}

// runOnNodes runs a command by such a script.
func runOnNodes(s *session.Session, f *fleet.Fleet, settings plan.Settings, args script.Arguments, command []string) error {
	if err := f.PrepareLogins(fleet.Building{}); err != nil {
		return err
	}
	return script.Run(s, script.Launch{Plan: f.Plan(settings), Options: noSystems, Args: withCommand(f, args, command), NeedsNoRoot: args[0] == "ssh"})
}

// withCommand adds a command as kong has passed it through.
func withCommand(f *fleet.Fleet, args script.Arguments, command []string) script.Arguments {
	if len(command) > 0 && command[0] == "--" {
		command = command[1:]
	}
	return slices.Concat(args, []string{"--hive-dir", f.Dir(), "--"}, command)
}
