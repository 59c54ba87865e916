package codegen

import (
	"strings"
	"testing"
)

func TestAScriptWithOtherWhiteSpaceSaysThatItIsDamaged(t *testing.T) {
	script, err := Script(onlyWeb, Options{})
	if err != nil {
		t.Fatal(err)
	}
	short, runtime := splitForTest(t, "runtime")
	t.Run("one file", func(t *testing.T) { testOtherWhiteSpace(t, string(script), "") })
	t.Run("two files", func(t *testing.T) { testOtherWhiteSpace(t, short, runtime) })
}

func testOtherWhiteSpace(t *testing.T, whole, runtime string) {
	const refusal = `^error: this script is damaged: .*\nhint: .*\n$`
	for name, c := range map[string]struct {
		text, says string
		exit       int
	}{
		"whole":             {whole, "Usage: ", 0},
		"CRLF":              {strings.ReplaceAll(whole, "\n", "\r\n"), refusal, 2},
		"tabs as one space": {strings.ReplaceAll(whole, "\t", " "), refusal, 2},
		"indented by four":  {strings.ReplaceAll(whole, "\n\t", "\n    "), refusal, 2},
		"both":              {strings.NewReplacer("\t", "  ", "\n", "\r\n").Replace(whole), refusal, 2},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, map[string]string{"deploy": c.text, "runtime": runtime})
			expectOfEachShell(t, dir, c.exit, c.says, "deploy", "--help")
		})
	}
}

func TestAShortScriptThatIsCutRunsNothing(t *testing.T) {
	script, runtime := splitForTest(t, "runtime")
	for _, cut := range []int{2, 4, 5, 6, 8, 11, 12, 13, 14, 40, 200, 1000} {
		dir := folderWith(t, map[string]string{"deploy": script[:len(script)-cut], "runtime": runtime})
		expectOfEachShell(t, dir, 2, "this script is cut short", "deploy", "--help")
	}
}
