package nixeval

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waggle/hive"
	"waggle/nixeval/nixtest"
)

// withFlakes starts a nix.conf that has settings for flakes, which Nix would otherwise ignore.
const withFlakes = "experimental-features = nix-command flakes\n"

// writeTelling writes a flake whose one system holds all that the flake is told
// about itself and its inputs, so that any difference gives another derivation.
func (f *fixture) writeTelling(head string) {
	f.write("fixture.nix", fixtureText)
	f.write("flake.nix", `{ `+head+` outputs = inputs: `+scoped(`let
		about = flake: [
			(map (name: flake.${name} or null) [
				"rev" "shortRev" "revCount" "dirtyRev" "dirtyShortRev" "lastModified" "narHash" "outPath" "submodules" "says"
			])
			(builtins.mapAttrs (_: about) flake.inputs or { })
		];
	in {
		colmena.a = withSystem inputs.self.told;
		told = run "system" (builtins.toJSON [ (about inputs.self) (toString ./.) ]);
		# Nix looks here first for what is named after a "#".
		packages.${system}.colmena = file "the-other-tool";
	}`)+`; }`)
}

// repository makes a flake in a git repository of its own, and gives its folder.
func (f *fixture) repository(head, says string) string {
	dir := nixtest.TempDir(f)
	nixtest.Write(f, dir, map[string]string{"flake.nix": `{ ` + head + ` outputs = { self, ... }: { says = ` + says + `; }; }`})
	nixtest.Commit(f, dir)
	return dir
}

// commitLocked commits the flake with its lock file, as the repository top.
func (f *fixture) commitLocked(top string) {
	nixtest.Commit(f, top)
	f.nix("flake", "lock")
	nixtest.Commit(f, top)
}

func (f *fixture) withSite() (site string) {
	site = f.repository("", `"site"`)
	f.writeTelling(`inputs.site.url = "git+file://` + site + `";`)
	return site
}

func (f *fixture) withSubmodule(head string) {
	f.writeTelling(head)
	nixtest.Commit(f, f.dir)
	f.run("git", "config", "--global", "protocol.file.allow", "always")
	f.run("git", "submodule", "--quiet", "add", f.repository("", "1"), "part")
	nixtest.Commit(f, f.dir)
}

func (f *fixture) override(input, url string) {
	f.options.OverrideInputs = append(f.options.OverrideInputs, [2]string{input, url})
}

func (f *fixture) version() version {
	nix, err := nixVersion(f.Context(), f.options)
	f.must(err)
	return nix
}

func (f *fixture) skipBefore(major, minor int) {
	if nix := f.version(); nix.before(major, minor) || nix.isLix() {
		f.Skipf("%s does not have this", nix)
	}
}

// flakeShapes each make a flake in the fixture's folder, and give what -f names it by from there.
var flakeShapes = map[string]func(f *fixture) string{
	"outside git": func(f *fixture) string { f.withSite(); f.nix("flake", "lock"); return "." },
	"committed":   func(f *fixture) string { f.withSite(); f.commitLocked(f.dir); return "." },
	"by its URL":  func(f *fixture) string { f.withSite(); f.commitLocked(f.dir); return "git+file://" + f.dir },
	"by its branch": func(f *fixture) string {
		f.withSite()
		f.commitLocked(f.dir)
		return "git+file://" + f.dir + "?ref=main"
	},
	"as a path":    func(f *fixture) string { f.withSite(); f.commitLocked(f.dir); return "path:" + f.dir },
	"never locked": func(f *fixture) string { f.withSite(); nixtest.Commit(f, f.dir); return "." },
	"never committed": func(f *fixture) string {
		f.writeTelling("")
		f.run("sh", "-c", "git init -q && git add .")
		return "."
	},
	"in a subfolder": func(f *fixture) string {
		top := f.dir
		f.dir += "/infra"
		f.withSite()
		f.commitLocked(top)
		return "."
	},
	"relative input": func(f *fixture) string {
		f.write("app/flake.nix", `{ outputs = { self }: { says = self.shortRev or "dirty"; }; }`)
		f.writeTelling(`inputs.app.url = "path:./app";`)
		f.commitLocked(f.dir)
		return "."
	},
	"ignored lock file": func(f *fixture) string {
		if f.version().isLix() {
			f.Skip("Lix gives self.submodules only to the flake that it was started on, which here is the wrapper")
		}
		f.withSite()
		f.write(".gitignore", "flake.lock\n")
		f.commitLocked(f.dir)
		return "."
	},
	"unwritten lock file": func(f *fixture) string {
		f.withSite()
		nixtest.Commit(f, f.dir)
		f.options.NoWriteLockFile = true
		return "."
	},
	"unlocked input from the registry": func(f *fixture) string {
		nixtest.Write(f, os.Getenv("NIX_CONF_DIR"), map[string]string{"global.json": `{"version": 2, "flakes": [
			{"from": {"type": "indirect", "id": "site"}, "to": {"type": "git", "url": "file://` + f.repository("", "1") + `"}}]}`})
		f.Setenv("NIX_CONFIG", withFlakes+"flake-registry = "+os.Getenv("NIX_CONF_DIR")+"/global.json")
		f.writeTelling(`inputs.site.url = "flake:site";`)
		nixtest.Commit(f, f.dir)
		f.options.NoWriteLockFile = true
		return "."
	},
	"submodules in the URL": func(f *fixture) string { f.withSubmodule(""); return ".?submodules=1" },
	"submodules in the flake": func(f *fixture) string {
		f.skipBefore(2, 27)
		f.withSubmodule("inputs.self.submodules = true;")
		return "."
	},
	"files that git filters": func(f *fixture) string {
		f.run("git", "config", "--global", "filter.secret.clean", "tr a-z A-Z")
		f.write(".gitattributes", "secret filter=secret\n")
		f.write("secret", "in clear")
		f.writeTelling("")
		nixtest.Commit(f, f.dir)
		return "."
	},
	"overridden input": func(f *fixture) string {
		f.withSite()
		f.commitLocked(f.dir)
		other := f.repository("", `"other"`)
		nixtest.Write(f, other, map[string]string{"flake.nix": `{ outputs = _: { says = "edited"; }; }`})
		f.override("site", other)
		return "."
	},
	"overridden input of an input": func(f *fixture) string {
		site := f.repository(`inputs.base = { url = "git+file://`+f.repository("", "1")+`"; flake = false; };`, "2")
		f.writeTelling(`inputs.site.url = "git+file://` + site + `"; inputs.same.follows = "site";`)
		f.commitLocked(f.dir)
		f.override("site/base", "git+file://"+f.repository("", "3"))
		return "."
	},
}

// TestTheDerivationIsTheOneThatNixGives also edits the flake after it was opened,
// which must change nothing until it is opened again.
func TestTheDerivationIsTheOneThatNixGives(t *testing.T) {
	for name, shape := range flakeShapes {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			reference := shape(f)
			t.Chdir(f.dir)
			flags, err := f.options.lockFlags()
			f.must(err)
			before := ""
			for _, edit := range []string{"# one\n", "# two\n", "# six\n"} {
				e := f.open(reference)
				want := f.nix(slices.Concat([]string{"eval", "--raw", reference + "#told.drvPath"}, flags, eagerTrees(e))...)
				f.write("fixture.nix", fixtureText+edit)
				equal(t, want, f.systems(e, "a")["a"].Derivation)
				equal(t, name == "by its branch" && before != "", want == before)
				before = want
			}
			if log := f.log.String(); strings.Contains(log, "waggle-") {
				t.Errorf("the log speaks of Waggle's own references:\n%s", log)
			}
		})
	}
}

// eagerTrees gives the flags under which `toString ./.` is the same each time.
func eagerTrees(e *Evaluator) []string {
	if e.nix.hasLazyTrees() {
		return []string{"--option", "lazy-trees", "false"}
	}
	return nil
}

func TestAnOverriddenInputIsReadAsItWasAtOpen(t *testing.T) {
	f := newFixture(t)
	f.write("flake.nix", `{ inputs.site.url = "git+file://`+f.repository("", `"locked"`)+`"; outputs = { self, site }: `+scoped(`{ colmena = `+tagged("site.says")+`; }`)+`; }`)
	f.commitLocked(f.dir)
	other := f.repository("", `"committed"`)
	t.Chdir(filepath.Dir(other))
	f.override("site", "./"+filepath.Base(other))
	say := func(word string) {
		nixtest.Write(t, other, map[string]string{"flake.nix": `{ outputs = _: { says = "` + word + `"; }; }`})
	}
	say("one")
	e := f.open(f.dir)
	say("two")
	equal(t, []string{"one"}, f.nodes(e)["a"].Tags)
	contains(t, f.repl(e, "nodes.a.config.deployment.tags"), `"one"`)
	f.expect(f.dir, "two", true)
	f.expect(f.dir, "two", false)
	equal(t, "", f.run("git", "status", "--porcelain"))

	f.write("hive.nix", "{ }")
	_, err := Open(t.Context(), f.dir+"/hive.nix", f.options)
	says(t, err, "--override-input goes only with a flake")
}

func TestALockErrorIsNixsOwn(t *testing.T) {
	for _, folder := range []string{"plain", "my hive", "me@work"} {
		t.Run(folder, func(t *testing.T) {
			f := newFixture(t)
			f.dir = filepath.Join(f.dir, folder)
			f.withSite()
			nixtest.Commit(t, f.dir)
			f.options.NoUpdateLockFile = true
			_, err := Open(t.Context(), f.dir, f.options)
			says(t, err, "requires lock file changes")
			equal(t, false, exists(f.dir+"/flake.lock"))
		})
	}
}

func TestRefreshFollowsABranchAtOnce(t *testing.T) {
	f := newFixture(t)
	// Nix treats this repository as a remote one, whose state it remembers for an hour.
	t.Setenv("_NIX_FORCE_HTTP", "1")
	publish := func(tag string) {
		f.writeFlake(`colmena = ` + tagged(`"`+tag+`"`) + `;`)
		nixtest.Commit(t, f.dir)
	}
	url := "git+file://" + f.dir + "?ref=main"
	publish("old")
	f.expect(url, "old", true)
	publish("new")
	f.expect(url, "old", false)
	f.options.Refresh = true
	f.expect(url, "new", true)
}

func TestNixConfigAppliesOnlyOnceAccepted(t *testing.T) {
	f := newFixture(t)
	cache, ready := "file://"+f.home+"/cache", f.home+"/ready"
	f.write("flake.nix", `{ nixConfig = { extra-substituters = [ "`+cache+`" ]; require-sigs = false; };
		outputs = _: `+scoped(`{ colmena.a = withSystem (run "system" "[ -e `+ready+` ] && echo >$out"); }`)+`; }`)
	builds := func() bool {
		e := f.open(f.dir)
		system := f.systems(e, "a")["a"]
		roots := nixtest.TempDir(t)
		failed, err := Build(t.Context(), []hive.StorePath{system.StorePath}, roots, "", e.Options())
		f.must(err)
		if f.must(os.RemoveAll(roots)); len(failed) == 0 {
			f.nix("copy", "--to", cache, system.Path)
			f.run("nix-store", "--delete", "--ignore-liveness", system.Path)
		}
		return len(failed) == 0
	}
	// From here on only the cache has the system.
	nixtest.Write(t, f.home, map[string]string{"ready": ""})
	equal(t, true, builds())
	f.must(os.Remove(ready))

	equal(t, false, builds())
	contains(t, f.log.String(), "the flake's setting extra-substituters is not accepted")
	t.Setenv("NIX_CONFIG", withFlakes+"accept-flake-config = true")
	equal(t, true, builds())
	t.Setenv("NIX_CONFIG", "")
	for _, answer := range []bool{false, true} {
		nixtest.Write(t, os.Getenv("XDG_DATA_HOME"), map[string]string{
			"nix/trusted-settings.json": fmt.Sprintf(`{"extra-substituters": {%q: %t}, "require-sigs": {"false": true}}`, cache, answer),
		})
		equal(t, answer, builds())
	}
}

func TestNixConfigEnablesAFeatureOfTheLanguage(t *testing.T) {
	f := newFixture(t)
	f.skipBefore(2, 24)
	f.write("tag.nix", `"piped" |> toString`)
	f.write("flake.nix", `{ nixConfig.extra-experimental-features = [ "pipe-operators" ]; outputs = _: `+scoped(`{ colmena = `+tagged("import ./tag.nix")+`; }`)+`; }`)
	says(t, f.refusal(f.open(f.dir)), "pipe-operators")
	f.options.NixOptions = [][2]string{{"accept-flake-config", "true"}}
	f.expect(f.dir, "piped", true)
	f.expect("path:"+f.dir, "piped", false)
}

func TestPureEvaluationInNixConf(t *testing.T) {
	f := newFixture(t)
	t.Setenv("NIX_CONFIG", "pure-eval = true")
	equal(t, 1, len(f.systems(f.hiveNix(`{ a = plain { }; }`), "a")))
	equal(t, 1, len(f.systems(f.flake(`colmena.a = plain { };`), "a")))
}

func TestFilesOfAnInputAreInTheStore(t *testing.T) {
	f := newFixture(t)
	f.write("flake.nix", `{ inputs.site.url = "git+file://`+f.repository("", "toString ./flake.nix")+`"; outputs = { self, site }: `+
		scoped(`{ colmena.a = plain { keys.k.keyFile = site.says; }; }`)+`; }`)
	f.commitLocked(f.dir)
	f.run("nix-store", "--gc")
	equal(t, true, exists(f.nodes(f.open(f.dir))["a"].Keys[0].File.String()))
}

// lazyNix does what Nix 2.35 does: `nix flake metadata` names the source's path,
// and leaves it out of the store.
const lazyNix = `#!/bin/sh
case " $* " in *" flake metadata "*) ;; *) exec '%[1]s' "$@" ;; esac
metadata=$('%[1]s' "$@") || exit
nix-store --delete "$(printf %%s "$metadata" | jq -r .path)" >/dev/null 2>&1 || exit
printf '%%s\n' "$metadata"
`

func TestANixThatDoesNotCopyTheSource(t *testing.T) {
	f := newFixture(t)
	original, err := exec.LookPath("nix")
	f.must(err)
	f.writeFlake(`colmena = ` + tagged(`builtins.readFile ./tag`) + `;`)
	f.write("tag", "committed")
	nixtest.Commit(t, f.dir)
	f.must(os.WriteFile(f.home+"/nix", fmt.Appendf(nil, lazyNix, original), 0o755))
	t.Setenv("PATH", f.home+":"+os.Getenv("PATH"))

	f.expect(f.dir, "committed", true)
	f.write("tag", "dirty")
	e := f.open(f.dir)
	f.write("tag", "later")
	equal(t, []string{"dirty"}, f.nodes(e)["a"].Tags)
}
