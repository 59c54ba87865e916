package codegen

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAFactIsOneLineWhateverItsValue(t *testing.T) {
	program := runtimeSource(t, "node/common/session/serve.sh") + `mark=M
		fact holder 'a
M end 0'
		printf '%s\n%s' ' /* b' 'c\n' | fact_for_each entry`
	for _, shell := range shells {
		words := append(strings.Fields(shell), "-c", program)
		got, err := exec.Command(words[0], words[1:]...).CombinedOutput()
		if want := "M holder a M end 0\nM entry  /* b\nM entry c\\n\n"; err != nil || string(got) != want {
			t.Errorf("%s: got %q (%v), want %q", shell, got, err, want)
		}
	}
}
