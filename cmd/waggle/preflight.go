package main

import (
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/hive"
	"waggle/nixeval"
)

// preflight refuses, before anything is evaluated, a command that would destroy its
// own input or that lacks a program.
func preflight(s *session.Session, parsed *kong.Context) error {
	if err := checkOutputs(s, parsed); err != nil {
		return err
	}
	if command, ok := parsed.Selected().Target.Interface().(toolUser); ok {
		return script.CheckTools(s, command.tools())
	}
	return nil
}

// outputFlagNames are the flags that name a file to be replaced.
var outputFlagNames = []string{"output", "output-plan", "runtime", "report", "joblog", "events"}

// checkOutputs guards the files that only Go reads. The script guards the reports that it reads.
func checkOutputs(s *session.Session, parsed *kong.Context) error {
	inputs := nixeval.FilesOf(s.Hive)
	for _, flag := range parsed.Flags() {
		if flag.Name == "plan" {
			inputs = append(inputs, flag.Target.String())
		}
	}
	for _, flag := range parsed.Flags() {
		if !slices.Contains(outputFlagNames, flag.Name) {
			continue
		}
		for _, input := range inputs {
			if files.WouldReplace(flag.Target.String(), input) {
				return hive.Problem{
					Message: fmt.Sprintf("--%s would replace %s, which this command reads", flag.Name, hive.Printable(input)),
					Hint:    "name another file",
				}
			}
		}
	}
	return nil
}

// A toolUser is a command that runs shell code on this machine, with these programs.
type toolUser interface{ tools() []string }

var toolsToReachNodes = slices.Concat(codegen.Utilities, []string{"ssh"})

func toolsIf(needed bool, tools []string) []string {
	if needed {
		return tools
	}
	return nil
}

func (c applyCommand) tools() []string      { return toolsIf(c.Goal != "build", toolsToReachNodes) }
func (c applyLocalCommand) tools() []string { return toolsIf(c.Goal != "build", codegen.Utilities) }
func (c planCommand) tools() []string       { return toolsIf(!c.Offline, toolsToReachNodes) }
func (c diffCommand) tools() []string       { return toolsIf(c.Build, codegen.ComparisonUtilities) }
func (uploadKeysCommand) tools() []string   { return toolsToReachNodes }
func (execCommand) tools() []string         { return toolsToReachNodes }
func (sshCommand) tools() []string          { return toolsToReachNodes }
func (showFlags) tools() []string           { return toolsToReachNodes }
func (upkeepFlags) tools() []string         { return toolsToReachNodes }
