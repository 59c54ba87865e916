package main

import (
	"strings"
	"testing"
)

func helpFor(t *testing.T, args ...string) string {
	t.Helper()
	var shown strings.Builder
	parser := parserForTest(t)
	parser.Stdout, parser.Exit = &shown, func(int) {}
	// kong goes on where it would have exited, and may then miss an argument.
	_, _ = parser.Parse(args)
	return shown.String()
}

func TestTheShortHelpFitsAScreenAndTheLongOneHasEveryFlag(t *testing.T) {
	for _, columns := range []string{"80", "100"} {
		t.Setenv("COLUMNS", columns)
		model := parserForTest(t).Model
		for _, command := range model.Children {
			short, long := helpFor(t, command.Name, "-h"), helpFor(t, command.Name, "--help")
			if lines := strings.Count(short, "\n"); lines > 45 || !strings.HasSuffix(short, "Run \"waggle "+command.Name+" --help\" for all flags.\n") {
				t.Errorf("at %s columns, -h has %d lines:\n%s", columns, lines, short)
			}
			for _, flag := range append(command.Flags, model.Flags...) {
				if !flag.Hidden && !strings.Contains(long, " --"+flag.Name) {
					t.Errorf("%s --help lacks --%s", command.Name, flag.Name)
				}
			}
			if command.Group == nil {
				t.Errorf("%s is under no heading", command.Name)
			}
		}
	}
}

func TestEveryFlagOfApplyIsUnderAHeading(t *testing.T) {
	long, short := helpFor(t, "apply", "--help"), helpFor(t, "apply", "-h")
	if strings.Contains(long, "\nFlags:") {
		t.Errorf("some flags have no topic:\n%s", long)
	}
	for _, name := range everydayFlags {
		if !strings.Contains(short, " --"+name) {
			t.Errorf("-h lacks --%s:\n%s", name, short)
		}
	}
}
