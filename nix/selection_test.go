package nix_test

import (
	"encoding/json"
	"testing"

	"waggle/graph"
	"waggle/nixeval/nixtest"
)

// mkDeploy cannot ask Go for the selector that it gives the compiler, so it escapes names itself.
func TestNixEscapesNamesAsGoDoes(t *testing.T) {
	characters := []string{"é", "日", "\u00a0", "\u0085", "\t", "\n", "\v", "\f", "\r"}
	for c := ' '; c <= '~'; c++ {
		characters = append(characters, string(c))
	}
	var names, want []string
	for _, c := range characters {
		for _, name := range []string{c, c + "a", "a" + c + "a", "a" + c, c + c + c} {
			names, want = append(names, name), append(want, graph.Literal(name)+",@"+graph.Literal(name))
		}
	}
	encoded, err := json.Marshal(names)
	must(t, err)

	nixtest.Isolate(t)
	const selectors = `{ names }: map
		(name: ((import ./deploy/selection.nix { } { }).select false [ { inherit name; } { tag = name; } ]).selector)
		(builtins.fromJSON names)`
	output := nixtest.Run(t, "", "nix-instantiate", "--eval", "--strict", "--json", "--argstr", "names", string(encoded), "--expr", selectors)
	var got []string
	must(t, json.Unmarshal([]byte(output), &got))
	equal(t, want, got)
}
