package nixeval

import (
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
)

func TestSystemsAreFetchedForWhileOthersEvaluate(t *testing.T) {
	oneWorker(t)
	f := newFixture(t)
	cache := "file://" + nixtest.TempDir(t)
	cached := f.run("nix-build", "--no-out-link", "--expr", scoped(`file "cached"`))
	f.nix("copy", "--to", cache, cached)
	f.run("nix-store", "--delete", cached)
	f.options.NixOptions = [][2]string{{"substituters", cache}, {"require-sigs", "false"}, {"substitute", "true"}}
	calls := f.recordCalls("nix-store")

	// The last node's evaluation waits for the cached path.
	e := f.hiveNix(`{
		a = { config = { deployment.buildOnTarget = true; system.build.toplevel = file "elsewhere"; }; };
		b = withSystem (run "top" "echo ${file "cached"} ${file "uncached"} >$out");
		c = withSystem (file (builtins.readFile (run "wait" ''
			tries=0
			until [ -e ` + cached + ` ]; do [ $((tries += 1)) -lt 600 ] && /bin/sleep 0.1 || exit; done
			printf last >$out
		'')));
	}`)
	e.FetchWhileEvaluating()
	systems := f.systems(e, "a", "b", "c")

	contains(t, calls(), systems["b"].Derivation)
	equal(t, false, strings.Contains(calls(), systems["a"].Derivation))
	equal(t, false, exists(systems["b"].Path))
	equal(t, false, strings.Contains(f.log.String(), "error"))
}
