package codegen

import (
	"strings"
	"testing"
)

func TestValidateRefusesWhatOnlySomeShellsRun(t *testing.T) {
	for program, what := range map[string]string{
		"f() { local x; }": "local", "[[ -n x ]]": "[[", "x=$'a'": "$'...'", "a+=b": "+=", "source x": "source", "echo -e x": "echo -e",
		"set -o pipefail": "pipefail", "wait -n": "wait -n", "((x = 1))": "((", "for n in {1..3}; do :; done": "brace", "read -p x y": "read -p",
		"x=$(local y)": "local", "cat <(ls)": "not POSIX", "if true; then": "not POSIX", "echo \x00": "NUL",
	} {
		if err := Validate("test", program); err == nil || !strings.Contains(err.Error(), what) {
			t.Errorf("%q: want an error about %s, got %v", program, what, err)
		}
	}
	if err := Validate("test", "read -r x; ( (:) ); echo '[[ local {1..3}' \\$'a' $((x + 1))"); err != nil {
		t.Error(err)
	}
}

func TestEveryShellFileIsInTheScript(t *testing.T) {
	shared, err := sharedRuntime()
	if err != nil {
		t.Fatal(err)
	}
	var r runtime
	for _, file := range runtimeSources(t, ".sh", ".awk") {
		if !strings.Contains(shared, r.read(file)) {
			t.Errorf("%s is left out", file)
		}
	}
}

// The deployer tells a node how many bytes its program has, and some shells count characters.
func TestTheNodesProgramsAreASCII(t *testing.T) {
	for _, file := range runtimeSources(t, ".sh") {
		if strings.HasPrefix(file, "node/") && strings.ContainsFunc(runtimeSource(t, file), func(r rune) bool { return r > 127 }) {
			t.Errorf("%s is not", file)
		}
	}
}
