package codegen

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"waggle/plan"
)

func TestAScriptWithOtherWhiteSpaceSaysThatItIsDamaged(t *testing.T) {
	script, err := Script(plan.Plan{Layers: [][]string{{"web"}}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	whole := string(script)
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
		file := filepath.Join(t.TempDir(), "deploy")
		if err := os.WriteFile(file, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, shell := range [][]string{{"dash"}, {"bash"}, {"busybox", "ash"}, {"mksh"}} {
			t.Run(name+"/"+shell[0], func(t *testing.T) {
				if _, err := exec.LookPath(shell[0]); err != nil {
					t.Skip(err)
				}
				cmd := exec.Command(shell[0], append(shell[1:], file, "--help")...)
				output, err := cmd.CombinedOutput()
				if cmd.ProcessState.ExitCode() != c.exit || !regexp.MustCompile(c.says).Match(output) {
					t.Errorf("want exit %d and %s, got %v:\n%s", c.exit, c.says, err, output)
				}
			})
		}
	}
}
