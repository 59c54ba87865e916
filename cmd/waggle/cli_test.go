package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/shell"

	"waggle/cmd/waggle/internal/manpage"
)

func parserForTest(t *testing.T) *kong.Kong {
	t.Helper()
	parser, err := newParser(new(cli))
	if err != nil {
		t.Fatal(err)
	}
	return parser
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	example := regexp.MustCompile(`Example:\s+waggle ([^|\n]+)`)
	for _, command := range parserForTest(t).Model.Children {
		found := example.FindStringSubmatch(command.Detail)
		if found == nil {
			t.Errorf("%s has no example", command.Name)
			continue
		}
		args, err := shell.Fields(found[1], nil)
		if err == nil {
			_, err = parserForTest(t).Parse(args)
		}
		if err != nil || args[0] != command.Name {
			t.Errorf("the example of %s, %q: %v", command.Name, found[1], err)
		}
	}
}

func TestTheManualListsEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	assertListsEverything(t, "docs/commands.md", string(page))
}

func TestTheManPageListsEveryCommandAndFlag(t *testing.T) {
	assertListsEverything(t, "the man page", strings.ReplaceAll(manpage.Render(parserForTest(t).Model, "v1"), `\-`, "-"))
}

func assertListsEverything(t *testing.T, title, page string) {
	t.Helper()
	words := regexp.MustCompile(`[\w-]+`).FindAllString(page, -1)
	model := parserForTest(t).Model
	for _, command := range append(model.Children, model.Node) {
		names := append([]string{command.Name}, command.Aliases...)
		for _, flag := range command.Flags {
			if !flag.Hidden {
				names = append(names, "--"+flag.Name)
			}
		}
		for _, name := range names {
			if !slices.Contains(words, name) {
				t.Errorf("%s lacks %s", title, name)
			}
		}
	}
}
