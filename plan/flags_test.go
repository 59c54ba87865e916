package plan

import (
	"slices"
	"strings"
	"testing"
)

// A misspelled tag would leave a flag unchecked, without a word.
func TestTheTagsOfEachFlagMeanSomething(t *testing.T) {
	for field := range fieldsOf(scriptFlags{}) {
		flag := flagOf(field)
		if len(flag.Sets) == 0 {
			t.Errorf("%s names no variable of the script", flag.Name)
		}
		if isSwitch := field.Type.Name() == "bool"; isSwitch != (flag.Placeholder == "") {
			t.Errorf("%s must have a placeholder if it takes a value, and only then", flag.Name)
		}
		if form := field.Tag.Get("value"); form != "" && flag.Form == nil {
			t.Errorf("%s has the unknown form %q", flag.Name, form)
		}
		for word := range strings.FieldsSeq(field.Tag.Get("is")) {
			if !slices.Contains([]string{"steps", "deploy", "resolved"}, word) {
				t.Errorf("%s is %q, which means nothing", flag.Name, word)
			}
		}
	}
}

func TestACommandsFlagsReachThePlanOrTheArguments(t *testing.T) {
	command := struct {
		Goal     string `arg:""`
		Sudo     bool
		NoKeys   bool
		Parallel *int
		TurnFlags
	}{"boot", true, true, new(int), TurnFlags{DryRun: true, KeysDir: "a b", IgnoreLimit: []string{"web"}}}

	if got, want := Args(command), []string{"--dry-run", "--keys-dir", "a b"}; !slices.Equal(got, want) {
		t.Errorf("the arguments are %q, want %q", got, want)
	}
	saved := Settings{Force: true, Parallel: new(3)}.With(command)
	if got, want := saved.Args(), []string{"--force", "--no-keys", "--parallel", "0"}; !slices.Equal(got, want) {
		t.Errorf("the plan holds %q, want %q", got, want)
	}
	if got := AlteringSteps(command); !slices.Equal(got, []string{"--no-keys"}) {
		t.Errorf("%q would alter the steps, want only --no-keys", got)
	}
}

func TestTheFormsOfHalt(t *testing.T) {
	for policy, isTaken := range map[string]bool{
		"1": true, "25%": true, "soon,fail=1": true, "never": true,
		"0": false, "101%": false, "now,fail=1": false, "soon,fail=": false, "soon,fail=never": false,
	} {
		if err := (Settings{Halt: policy}).Validate(); (err == nil) != isTaken {
			t.Errorf("--halt %s gives %v", policy, err)
		}
	}
}
