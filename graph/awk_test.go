package graph

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"pgregory.net/rapid"

	"waggle/hive"
	"waggle/tests/awktest"
)

// eachAwk runs a test under every awk on PATH. The test gets a function that has
// select.awk answer for a hive and a selector.
func eachAwk(t *testing.T, test func(*testing.T, func(tester, hive.Hive, string) awkAnswer)) {
	t.Parallel()
	for _, name := range awktest.Commands() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := strings.Fields(name)
			if _, err := exec.LookPath(command[0]); err != nil {
				t.Skip(err)
			}
			test(t, func(t tester, h hive.Hive, selector string) awkAnswer { return askAwk(t, command, h, selector) })
		})
	}
}

type awkAnswer struct {
	problem            string
	selected, literals []string
}

// Newlines go as this character, so that each text is one line.
const lineBreak = "\x1e"

func askAwk(t tester, command []string, h hive.Hive, selector string) awkAnswer {
	t.Helper()
	lines := []string{"s" + selector}
	for _, name := range h.Names {
		lines = append(lines, "n"+name)
		for _, key := range h.Nodes[name].SelectorKeys() {
			line := "kn"
			if key.IsFallback {
				line = "ky"
			}
			if key.Spelling != nil {
				line += key.Spelling.String()
			}
			lines = append(lines, line+" "+key.Text)
		}
		for _, tag := range h.Nodes[name].Tags {
			lines = append(lines, "t"+tag)
		}
	}
	var input strings.Builder
	for _, line := range lines {
		input.WriteString(strings.ReplaceAll(line, "\n", lineBreak) + "\n")
	}
	runtime := filepath.Join("..", "codegen", "runtime")
	awk := exec.Command(command[0], slices.Concat(command[1:], []string{
		"-f", filepath.Join(runtime, "base", "text.awk"), "-f", filepath.Join(runtime, "hive", "select.awk"), "-f", filepath.Join("testdata", "ask.awk"),
	})...)
	awk.Env, awk.Stdin = append(os.Environ(), "LC_ALL=C"), strings.NewReader(input.String())
	output, err := awk.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var answer awkAnswer
	for line := range strings.Lines(string(output)) {
		text := strings.ReplaceAll(line[1:len(line)-1], lineBreak, "\n")
		switch line[0] {
		case 'p':
			answer.problem = text
		case 'c':
			answer.selected = append(answer.selected, text)
		case 'l':
			answer.literals = append(answer.literals, text)
		default:
			t.Fatalf("awk says %q", line)
		}
	}
	return answer
}

// agree requires Go's selection, or else Go's first problem.
func agree(t tester, h hive.Hive, selector string, answer awkAnswer) {
	t.Helper()
	for i, name := range h.Names {
		same(t, "the literal", Literal(name), answer.literals[i])
	}
	names, err := pick(h, selector)
	var problem hive.Problem
	if !errors.As(err, &problem) {
		same(t, "the problem", "", answer.problem)
		same(t, fmt.Sprintf("%q selects", selector), names, answer.selected)
		return
	}
	message, hint, _ := strings.Cut(answer.problem, "\nhint: ")
	same(t, "the problem", problem.Message, message)
	// Of names and tags that are equally near, the two may name different ones.
	var rule, want, got string
	if n, _ := fmt.Sscanf(message+problem.Hint+hint, "%q matches no nodedid you mean %q?did you mean %q?", &rule, &want, &got); n < 3 {
		same(t, "the hint", problem.Hint, hint)
		return
	}
	distance := func(text string) int {
		return levenshtein.ComputeDistance(strings.ToLower(rule), strings.ToLower(text))
	}
	same(t, fmt.Sprintf("the distance to %q", got), distance(want), distance(got))
	picked(t, h, got)
}

func TestAwkAgreesOnTheTables(t *testing.T) {
	eachAwk(t, func(t *testing.T, ask func(tester, hive.Hive, string) awkAnswer) {
		h := selectorHive()
		for _, c := range selections {
			agree(t, h, c.selector, ask(t, h, c.selector))
		}
		for _, c := range badSelections {
			agree(t, h, c.selector, ask(t, h, c.selector))
		}
	})
}

func TestAwkAgreesOnRandomSelectors(t *testing.T) {
	char := rapid.RuneFrom([]rune("abA01.éü日🐝-=@!^[]*?,&\\\" \t\n\x1c"))
	word := rapid.StringOfN(char, 1, 4, -1)
	eachAwk(t, func(t *testing.T, ask func(tester, hive.Hive, string) awkAnswer) {
		rapid.Check(t, func(t *rapid.T) {
			var nodes []hive.Node
			var rules []string
			for _, name := range rapid.SliceOfNDistinct(word, 1, 8, rapid.ID).Draw(t, "names") {
				n := node(name, tags(rapid.SliceOfN(word, 0, 2).Draw(t, "tags")...))
				nodes, rules = append(nodes, n), append(rules, drawPattern(t, name, char))
				for _, tag := range n.Tags {
					rules = append(rules, "@"+drawPattern(t, tag, char))
				}
			}
			h := hiveOf(nodes...)
			rule := rapid.OneOf(rapid.SampledFrom(rules), rapid.SampledFrom(rules), rapid.SampledFrom(rules), word)
			for range 2 {
				var entries []string
				for _, rule := range rapid.SliceOfN(rule, 1, 3).Draw(t, "rules") {
					entries = append(entries, rapid.SampledFrom([]string{"", " ", "\n", "!", " ! "}).Draw(t, "before")+rule)
				}
				selector := strings.Join(entries, ",")
				agree(t, h, selector, ask(t, h, selector))
			}
		})
	})
}

// drawPattern gives a glob that is likely to match text, since few random ones would.
func drawPattern(t *rapid.T, text string, char *rapid.Generator[rune]) string {
	var pattern strings.Builder
	for _, r := range text {
		other := char.Draw(t, "other")
		pattern.WriteString(rapid.SampledFrom([]string{
			Literal(string(r)), "?", "*", "*" + Literal(string(r)),
			fmt.Sprintf("[%c%c]", r, other), fmt.Sprintf("[!%c]", other), fmt.Sprintf("[%c-%c]", min(r, other), max(r, other)),
		}).Draw(t, "token"))
	}
	return pattern.String()
}

func TestAwkTakesThousandsOfNames(t *testing.T) {
	eachAwk(t, func(t *testing.T, ask func(tester, hive.Hive, string) awkAnswer) {
		h := halves(5000)
		answer := ask(t, h, strings.Join(h.Names[1:], ","))
		same(t, "the problem", "", answer.problem)
		same(t, "all but the first are selected", true, slices.Equal(h.Names[1:], answer.selected))
	})
}
