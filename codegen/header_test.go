package codegen

import (
	"regexp"
	"strings"
	"testing"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

func TestTextInTheOpeningCommentStaysText(t *testing.T) {
	const text = "a\nexit 9\r\x1b[2J\u202e\xff\\"
	command := []hive.Arg{{text}}
	script, err := Script(plan.Plan{
		Layers: [][]string{{text}},
		Nodes: map[string]plan.Node{text: {
			After: []string{text}, Failure: text, Checks: []plan.Check{{Command: command}}, Hooks: []plan.Hook{{When: text, On: text, Command: command}},
		}},
		Groups: []graph.Group{{Name: text, Members: []string{text}}},
		Limits: []graph.Limit{{Name: text, Members: []string{text}}},
		Logins: []graph.Login{{ID: plan.LoginID(text), Host: text, User: text, Via: "hop"}, {ID: "hop", Node: text, Host: text}},
	}, Options{Flags: []string{"--hive-dir", "a\nexit 9"}})
	if err != nil {
		t.Fatal(err)
	}
	got, _, _ := strings.Cut(string(script), opening)
	if !regexp.MustCompile(`^(#[ -~]*\n)+$`).MatchString(got) || strings.Count(got, `a\nexit 9`) != 14 {
		t.Errorf("want only printable comments, which show the text 14 times:\n%s", got)
	}
}
