package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	completion "github.com/jotaen/kong-completion"

	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

// version is set by the linker in a release.
var version string

type cli struct {
	globalFlags

	Apply      applyCommand      `cmd:"" group:"Deploy:" aliases:"deploy" help:"Evaluate, build and deploy, in dependency order."`
	ApplyLocal applyLocalCommand `cmd:"" group:"Deploy:" help:"Deploy the machine that this runs on."`
	UploadKeys uploadKeysCommand `cmd:"" group:"Deploy:" help:"Upload deployment.keys, and no system."`

	Plan    planCommand    `cmd:"" group:"Look first:" help:"Show or save the steps that apply would take. Changes no node."`
	Explain explainCommand `cmd:"" group:"Look first:" aliases:"explain-plan" help:"Show a saved plan."`
	Diff    diffCommand    `cmd:"" group:"Look first:" help:"Show what this tree changes against a git revision. Contacts no node."`
	Graph   graphCommand   `cmd:"" group:"Look first:" help:"Show the order in which the nodes are deployed."`
	Check   checkCommand   `cmd:"" group:"Look first:" help:"Check the whole hive's options, selectors and cycles."`

	upkeepCommands `group:"Run the fleet:"`
	Exec           execCommand `cmd:"" group:"Run the fleet:" help:"Run a command as root on the nodes."`
	SSH            sshCommand  `cmd:"" group:"Run the fleet:" name:"ssh" help:"Open a shell on a node, through its jump hosts."`

	Build   buildCommand   `cmd:"" group:"Build and ship:" help:"Build the systems, and print their store paths."`
	Compile compileCommand `cmd:"" group:"Build and ship:" help:"Write the deploy script. Builds nothing and contacts nothing."`
	Bundle  bundleCommand  `cmd:"" group:"Build and ship:" help:"Write the script and every closure to a folder, for an air gap."`

	Init       initCommand       `cmd:"" group:"Set up and explore:" help:"Write a first flake, or show what an existing one needs."`
	Eval       evalCommand       `cmd:"" group:"Set up and explore:" aliases:"introspect" help:"Evaluate a function of { nodes, pkgs, lib }."`
	Repl       replCommand       `cmd:"" group:"Set up and explore:" help:"Start Nix's REPL with nodes, pkgs and lib in scope."`
	Completion completionCommand `cmd:"" group:"Set up and explore:" help:"Set up completion for bash, zsh or fish."`
	Man        manCommand        `cmd:"" group:"Set up and explore:" help:"Print the man page."`
}

const description = `Deploys a NixOS fleet in dependency order.

The machines are called nodes, and the flake or hive.nix that lists them is the hive. To start, run waggle init.

Example:

  waggle apply --reboot --on @routers,@servers

Exit status: 0 if every node is done, 1 if some node is not, 2 if the run was refused and changed nothing, 3 if a comparison found differences, and 130 or 143 after an interrupt.`

type completionCommand struct{ completion.Completion }

func (completionCommand) Help() string {
	return "Shows the line to add to your shell's startup file.\n\nExample:\n\n  waggle completion fish"
}

func newParser(c *cli) (*kong.Kong, error) {
	return kong.New(c, append(valueTypes(),
		kong.Name("waggle"), kong.Description(description), kong.Vars{"version": "waggle " + versionOf()}, goalLists(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 100}), kong.Help(printHelp),
	)...)
}

// goalLists gives the goals as the help of each command lists them.
func goalLists() kong.Vars {
	marked := plan.GoalsInHelp()
	return kong.Vars{"scriptGoals": plan.OneOf(plan.Goals), "goals": plan.OneOf(marked), "goalsOrBuild": plan.OneOf(append(marked, "build"))}
}

// dispatch parses the arguments, and runs the command that they name.
func dispatch(s *session.Session) error {
	var c cli
	parser, err := newParser(&c)
	if err != nil {
		return err
	}
	completion.Register(parser)
	args := s.Args
	if len(args) == 0 {
		return showHelpAndRefuse(parser)
	}
	if args[0] == "help" {
		args = append(args[1:len(args):len(args)], "--help")
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return usageProblem(err)
	}
	s.Hive, s.Nix = c.Config, c.nixOptions(s.Console)
	s.Nix.OnBuild = s.Console.ShowBuilds
	s.Nix.BuildLogs = s.Nix.BuildLogs || slices.ContainsFunc(parsed.Flags(), func(flag *kong.Flag) bool {
		return flag.Name == "verbose" && flag.Target.Bool()
	})
	s.Console.ChooseColor(c.Color)
	if err := preflight(s, parsed); err != nil {
		return err
	}
	return parsed.Run(s)
}

// showHelpAndRefuse keeps the help off standard output, as a caller may have lost its command.
func showHelpAndRefuse(parser *kong.Kong) error {
	parser.Stdout = parser.Stderr
	nothing, err := kong.Trace(parser, nil)
	if err != nil {
		return err
	}
	return cmp.Or(nothing.PrintUsage(false), error(session.Refused))
}

var unknownWord = regexp.MustCompile(`^(?:unknown flag|unexpected argument) (\S+?)(?:,|$)`)

// usageProblem gives a mistyped command or flag the hint that other errors have.
func usageProblem(err error) error {
	problem := hive.Problem{Message: err.Error(), Hint: "see waggle --help"}
	var parse *kong.ParseError
	if !errors.As(err, &parse) || parse.Context == nil {
		return problem
	}
	var candidates []string
	command := parse.Context.Selected()
	if command != nil {
		problem.Hint = fmt.Sprintf("see waggle %s --help", command.Name)
	}
	found := unknownWord.FindStringSubmatch(problem.Message)
	switch {
	case found == nil:
		return problem
	case strings.HasPrefix(found[1], "--"):
		problem.Message = "unknown flag " + hive.Printable(found[1])
		for _, flag := range parse.Context.Flags() {
			if !flag.Hidden {
				candidates = append(candidates, "--"+flag.Name)
			}
		}
	case command == nil && !strings.HasPrefix(found[1], "-"):
		problem.Message = fmt.Sprintf("unknown command %q", found[1])
		for _, child := range parse.Context.Model.Children {
			candidates = append(candidates, child.Name)
		}
	default:
		return problem
	}
	problem.Hint = cmp.Or(hive.DidYouMean(found[1], candidates), problem.Hint)
	return problem
}

func versionOf() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
