package nixeval

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
)

// tagged is a hive whose one node holds a tag, and has a system named after it.
func tagged(tag string) string {
	return `let tag = ` + tag + `; in builtins.trace "evaluated" {
		a.config = { deployment.tags = [ tag ]; system.build.toplevel = file tag; };
	}`
}

// expect reads all of a tagged hive anew, and says whether Nix should have evaluated it.
func (f *fixture) expect(config, tag string, evaluated bool) {
	f.Helper()
	f.log.Reset()
	e := f.open(config)
	equal(f, []string{tag}, f.nodes(e)["a"].Tags)
	system := f.systems(e, "a")["a"]
	equal(f, tag, nameOf(system.Path))
	equal(f, true, exists(system.Derivation))
	if got := f.traces("evaluated") > 0; got != evaluated {
		f.Errorf("evaluated: %t, want %t", got, evaluated)
	}
}

func (f *fixture) cacheFiles() []string {
	home, err := os.UserCacheDir()
	f.must(err)
	files, err := filepath.Glob(filepath.Join(home, "waggle", "eval", "*"))
	f.must(err)
	return files
}

func TestCacheFollowsTheSource(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena = ` + tagged(`builtins.readFile ./tag`) + `;`)
	f.write("tag", "one")
	nixtest.Commit(t, f.dir)
	f.expect(f.dir, "one", true)
	f.expect(f.dir, "one", false)

	// The same size and time, so that only the content tells.
	f.write("tag", "two")
	f.expect(f.dir, "two", true)
	f.expect(f.dir, "two", false)
	before, err := os.Stat(filepath.Join(f.dir, "tag"))
	f.must(err)
	f.write("tag", "six")
	f.must(os.Chtimes(filepath.Join(f.dir, "tag"), before.ModTime(), before.ModTime()))
	f.expect(f.dir, "six", true)

	f.write("tag", "ten")
	nixtest.Commit(t, f.dir)
	f.expect(f.dir, "ten", true)
	f.write("untracked", "")
	f.expect(f.dir, "ten", false)
}

func TestCacheFollowsTheRevisionAndTheAttribute(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena = ` + tagged(`self.rev`) + `; other = ` + tagged(`"other"`) + `;`)
	for range 2 {
		nixtest.Commit(t, f.dir)
		f.expect(f.dir, f.run("git", "rev-parse", "HEAD"), true)
	}
	f.expect(f.dir+"#other", "other", true)
}

func TestCacheFollowsTheInputs(t *testing.T) {
	f := newFixture(t)
	input := nixtest.TempDir(t)
	publish := func(tag string) {
		nixtest.Write(t, input, map[string]string{"flake.nix": `{ outputs = _: { tag = "` + tag + `"; }; }`})
		nixtest.Commit(t, input)
	}
	publish("old")
	f.write("flake.nix", `{ inputs.site.url = "git+file://`+input+`"; outputs = { self, site }: `+scoped(`{ colmena = `+tagged(`site.tag`)+`; }`)+`; }`)
	nixtest.Commit(t, f.dir)
	// There is no lock file yet.
	f.expect(f.dir, "old", true)
	publish("new")
	f.expect(f.dir, "old", false)
	f.nix("flake", "update")
	f.expect(f.dir, "new", true)
}

func TestCollectedDerivationIsEvaluatedAgain(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena = ` + tagged(`"kept"`) + `;`)
	f.expect(f.dir, "kept", true)
	f.run("nix-store", "--delete", f.systems(f.open(f.dir), "a")["a"].Derivation)
	f.expect(f.dir, "kept", true)
	f.expect(f.dir, "kept", false)
}

func TestCollectedToolIsEvaluatedAgain(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena.a = plain { hooks.before = [ { command = [ (file "drain") ]; } ]; };`)
	tool := f.systems(f.open(f.dir), "a")["a"].Tools[0]
	f.run("nix-store", "--delete", tool.Derivation)
	equal(t, tool, f.systems(f.open(f.dir), "a")["a"].Tools[0])
	equal(t, true, exists(tool.Derivation))
}

func TestWhatIsNeverCached(t *testing.T) {
	f := newFixture(t)
	f.write("hive.nix", scoped(tagged(`builtins.getEnv "TAG"`)))
	f.writeFlake(`colmena = import ./hive.nix; fixed = ` + tagged(`"fixed"`) + `;`)
	for _, tag := range []string{"one", "two"} {
		t.Setenv("TAG", tag)
		f.expect(f.dir+"/hive.nix", tag, true)
		f.options.Impure = true
		f.expect(f.dir, tag, true)
		f.options.Impure, f.options.NoCache = false, true
		f.expect(f.dir+"#fixed", "fixed", true)
		f.options.NoCache = false
	}
	equal(t, 0, len(f.cacheFiles()))

	f.expect(f.dir+"#fixed", "fixed", true)
	f.options.NoCache = true
	f.expect(f.dir+"#fixed", "fixed", true)
}

func TestFailureIsNotCached(t *testing.T) {
	f := newFixture(t)
	// The build that evaluation waits for fails until the file is there.
	ready := filepath.Join(f.home, "ready")
	f.writeFlake(`colmena = ` + tagged(`import (run "tag" "[ -e `+ready+` ] && echo '\"late\"' >$out")`) + `;`)
	says(t, f.refusal(f.open(f.dir)), "a: ", "tag.drv")
	nixtest.Write(t, f.home, map[string]string{"ready": ""})
	f.expect(f.dir, "late", true)
}

func TestDamagedCacheIsAMiss(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena = ` + tagged(`"whole"`) + `;`)
	f.expect(f.dir, "whole", true)
	for _, file := range f.cacheFiles() {
		f.must(os.Truncate(file, 40))
	}
	f.expect(f.dir, "whole", true)
	f.expect(f.dir, "whole", false)
}

func TestOldCacheFilesAreRemoved(t *testing.T) {
	f := newFixture(t)
	f.outline(f.flake(`colmena.old = plain { };`))
	old, past := f.cacheFiles()[0], time.Now().Add(-cacheLifetime-time.Hour)
	f.must(os.Chtimes(old, past, past))
	f.outline(f.flake(`colmena.new = plain { };`))
	equal(t, false, exists(old))
	equal(t, 1, len(f.cacheFiles()))
}
