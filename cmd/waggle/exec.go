package main

import (
	"slices"

	"waggle/cmd/waggle/internal/fleet"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/plan"
)

type execCommand struct {
	selectFlags
	Ordered  bool   `help:"Go in dependency order, and skip the dependents of a failure."`
	Parallel int    `short:"p" placeholder:"N" help:"At most N nodes at once (0, which is no limit)."`
	Eager    bool   `help:"With --ordered, start a node once its own dependencies are done."`
	Halt     string `placeholder:"soon,fail=N" help:"Start nothing new after N failures, or N%."`
	offlineFlags
	outputFlags
	Command []string `arg:"" passthrough:"partial" help:"The command. As with ssh, a shell on the node reads its words."`
}

func (execCommand) Help() string {
	return "Example:\n\n  waggle exec --on @servers -- systemctl --failed"
}

func (c execCommand) Run(s *session.Session) error {
	settings := plan.Settings{Transitive: c.Transitive, Parallel: &c.Parallel, Eager: c.Eager, Halt: c.Halt}
	if err := settings.Validate(); err != nil {
		return err
	}
	// The retry command is these arguments, and the script adds the command again.
	s.Args = s.Args[:max(0, len(s.Args)-len(c.Command))]
	purpose := fleet.ToVisit
	if c.Ordered {
		purpose = fleet.ToVisitInOrder
	}
	f, err := fleet.Select(s, fleet.Request{Selection: c.selection(), Purpose: purpose, NodeFlags: c.nodeFlags()})
	if err != nil {
		return err
	}
	args, err := f.WithNodeFlags(append(c.args(), "exec").Flag("--ordered", c.Ordered))
	if err != nil {
		return err
	}
	return runOnNodes(s, f, settings, args, c.Command)
}

type sshCommand struct {
	Node    string   `arg:"" help:"The node: its name, or a selector that matches only it."`
	TTY     bool     `short:"t" name:"tty" help:"Give the command a terminal, as ssh -t does."`
	Verbose bool     `short:"v" help:"Also show logins."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"A command in place of the shell. A shell on the node reads its words."`
}

func (sshCommand) Help() string {
	return "Exits as ssh does: with the command's status, or 255 if the login fails.\n\nExample:\n\n  waggle ssh zone-a-server -- journalctl -b"
}

func (c sshCommand) Run(s *session.Session) error {
	f, err := fleet.Select(s, fleet.Request{Selection: fleet.Selection{On: []string{c.Node}}, Purpose: fleet.ToVisit})
	if err != nil {
		return err
	}
	return runOnNodes(s, f, plan.Settings{}, script.Arguments{"ssh"}.Flag("--tty", c.TTY).Flag("--verbose", c.Verbose), c.Command)
}

// runOnNodes runs a script that holds no systems, for a command as kong has passed it through.
func runOnNodes(s *session.Session, f *fleet.Fleet, settings plan.Settings, args script.Arguments, command []string) error {
	if err := f.PrepareLogins(fleet.Building{}); err != nil {
		return err
	}
	if len(command) > 0 && command[0] == "--" {
		command = command[1:]
	}
	return script.Run(s, script.Launch{
		Plan: f.Plan(settings), Options: codegen.Options{NoSystems: true},
		Args: slices.Concat(args, []string{"--hive-dir", f.Dir(), "--"}, command),
	})
}
