package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"waggle/codegen"
	"waggle/hive"
)

type compileCommand struct {
	Goal          string `arg:"" optional:"" help:"The script's default goal: switch, boot, test, dry-activate, push or keys."`
	Output        string `short:"o" placeholder:"FILE" help:"Write the script here, not to standard output."`
	Check         bool   `help:"Write nothing, and exit 3 with a diff if FILE is out of date."`
	IgnoreSystems bool   `help:"With --check, compare all but store paths."`
	Plan          string `placeholder:"FILE" help:"Compile this saved plan, with its check that it is not stale."`
	deployFlags

	// mkDeploy runs the compiler as a derivation's builder, on what Nix has evaluated.
	Evaluated  string `hidden:""`
	Derivation bool   `hidden:""`
}

func (compileCommand) Help() string {
	return "Flags that steer a run become the script's defaults.\n\nExample:\n\n  waggle compile --reboot-if-needed -o deploy.sh"
}

var errCompiledIgnoreLimit = hive.Problem{
	Message: "--ignore-limit is for one run, and is not compiled into a script",
	Hint:    "give it to the script when it is run",
}

func (c compileCommand) Run(s *session) error {
	switch {
	case c.Check && (c.Output == "" || c.Output == "-"):
		return hive.Problem{Message: "--check needs the file to compare with", Hint: "name it with -o FILE"}
	case c.IgnoreSystems && !c.Check:
		return hive.Problem{Message: "--ignore-systems goes only with --check"}
	case c.IgnoreLimit != nil:
		return errCompiledIgnoreLimit
	case c.KeepResult:
		return hive.Problem{Message: "compile builds nothing for --keep-result to keep", Hint: "use waggle build --keep-result"}
	}
	script, err := c.script(s)
	switch {
	case err != nil:
		return err
	case c.Check:
		return c.compare(script)
	case c.Derivation:
		c.Output = filepath.Join(os.Getenv("out"), "bin", "deploy")
		if err := os.MkdirAll(filepath.Dir(c.Output), 0o755); err != nil {
			return err
		}
	}
	return writeFile(c.Output, script, 0o755)
}

func (c compileCommand) script(s *session) ([]byte, error) {
	if c.Plan != "" {
		p, args, err := s.savedPlan(c.Plan, c.Goal, c.deployFlags)
		if err != nil {
			return nil, err
		}
		options := optionsFor(p.Settings)
		options.Flags = args
		return codegen.Script(p, options)
	}
	f, options, err := s.selectForScript(c.Goal, c.deployFlags, c.Evaluated)
	if err != nil {
		return nil, err
	}
	if err := f.evaluate(c.buildFlags); err != nil {
		return nil, err
	}
	for _, name := range f.floating() {
		f.failed[name] = floatingProblem(name, "use apply, bundle, or plan -o and then compile --plan")
	}
	if err := f.settle(c.buildFlags); err != nil {
		return nil, err
	}
	return codegen.Script(f.plan(c.settings(c.Goal), false), options)
}

// selectForScript selects the nodes of a script that is run later, by itself.
func (s *session) selectForScript(goal string, flags deployFlags, evaluated string) (*fleet, codegen.Options, error) {
	if err := flags.settings(goal).Validate(); err != nil {
		return nil, codegen.Options{}, err
	}
	f, err := s.selectFleet(request{selectFlags: flags.selectFlags, evaluated: evaluated, deploys: true, whole: flags.needsWholeHive(), systems: true})
	if err != nil {
		return nil, codegen.Options{}, err
	}
	args, err := f.scriptFlags(flags.runFlags)
	return f, codegen.Options{Flags: args, NeedsSelector: flags.On == nil && !f.hive.Meta.AllowApplyAll}, err
}

const diffLines = 40

var storePaths = regexp.MustCompile(`/[0-9a-df-np-sv-z]{32}-[\w+.?=-]+`)

func (c compileCommand) compare(script []byte) error {
	name := hive.Printable(c.Output)
	old, err := os.ReadFile(c.Output)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Printf("%s does not exist; compile it without --check\n", name)
		return exitCode(exitDifferences)
	} else if err != nil {
		return err
	}
	if c.IgnoreSystems {
		old, script = storePaths.ReplaceAll(old, []byte("/...")), storePaths.ReplaceAll(script, []byte("/..."))
	}
	switch {
	case bytes.Equal(old, script):
		return nil
	case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), script):
		fmt.Printf("%s has CRLF line ends, which no shell runs; mark it eol=lf in .gitattributes\n", name)
	default:
		lines := strings.SplitAfter(udiff.Unified(name, "compiled", string(old), string(script)), "\n")
		fmt.Print(strings.Join(lines[:min(len(lines), diffLines)], ""))
		if more := len(lines) - 1 - diffLines; more > 0 {
			fmt.Printf("... and %s more\n", count(more, "line"))
		}
	}
	fmt.Printf("%s is out of date; compile it again without --check\n", name)
	return exitCode(exitDifferences)
}
