package nixeval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waggle/hive"
	"waggle/nixeval/nixtest"
)

func TestFindingTheHive(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena.flake = plain { }; other.other = plain { };`)
	f.write("hive.nix", scoped(`{ hive = plain { }; }`))
	f.write("near/hive.nix", `{ near = { }; }`)
	f.write("near/deep/file", "")
	f.write("empty/file", "")
	for _, c := range []struct{ from, config, want string }{
		{".", "", "flake"},
		{"empty", "", "flake"},
		{"empty", "#other", "other"},
		{"near/deep", "", "near"},
		{".", "near", "near"},
		{".", "hive.nix", "hive"},
		{"near", "../flake.nix", "flake"},
		{".", ".#other", "other"},
		{"near", "path:" + f.dir + "#other", "other"},
	} {
		t.Chdir(filepath.Join(f.dir, c.from))
		equal(t, []string{c.want}, f.outline(f.open(c.config)).Names)
	}
}

func TestNoHive(t *testing.T) {
	f := newFixture(t)
	t.Chdir(f.dir)
	for config, want := range map[string]string{
		"":           "there is no flake.nix or hive.nix in " + f.dir + " or above it",
		".":          f.dir + " holds neither flake.nix nor hive.nix",
		"absent.nix": "absent.nix: no such file",
	} {
		_, err := Open(t.Context(), config, f.options)
		says(t, err, "no hive: ", want, "hint: ", "-f")
	}
}

func TestNoNix(t *testing.T) {
	f := newFixture(t)
	e := f.hiveNix(`{ }`)
	f.writeFlake("")
	t.Setenv("PATH", nixtest.TempDir(t))
	says(t, f.refusal(e), "Nix is not installed", "hint: install Nix")
	_, err := Open(t.Context(), f.dir, f.options)
	says(t, err, "Nix is not installed", "hint: install Nix")
}

func TestSyntaxErrorKeepsNixsWords(t *testing.T) {
	f := newFixture(t)
	says(t, f.refusal(f.hiveNix("{\na = ;\n}")), "syntax error", "hive.nix:2:5")
}

func TestErrorLeavesOutTheEvaluatorsOwnFrames(t *testing.T) {
	f := newFixture(t)
	err := f.refusal(f.flake(`colmena.a = plain { tags = throw "the hive's words"; };`))
	says(t, err, "the hive's words")
	if strings.Contains(err.Error(), "/eval/") {
		t.Errorf("the error shows the evaluator:\n%v", err)
	}
}

func TestUntrackedFile(t *testing.T) {
	f := newFixture(t)
	f.write("hosts/tracked.nix", "{ }")
	nixtest.Commit(t, f.dir)
	f.writeFlake(`colmena = { a = import ./hosts/a.nix; b = import ./hosts/b; c = import ./hosts/absent.nix; };`)
	_, err := Open(t.Context(), f.dir, f.options)
	says(t, err, "git does not track "+f.dir+"/flake.nix", "git add")

	nixtest.Commit(t, f.dir)
	f.write("hosts/a.nix", "{ }")
	f.write("hosts/b/default.nix", "{ }")
	err = f.refusal(f.open(f.dir))
	says(t, err, "git does not track "+f.dir+"/hosts/a.nix", "git does not track "+f.dir+"/hosts/b,", "absent.nix")
	equal(t, 2, strings.Count(err.Error(), "git add"))
}

func TestHiveSavedWithCRLF(t *testing.T) {
	f := newFixture(t)
	const nodes = "{\r\n# comment\r\na = plain {\r\ntags = [\r\n\"web\"\r\n];\r\nhostKey = builtins.readFile ./key.pub;\r\n};\r\n}"
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA a\r\n"
	f.write("key.pub", key)
	for _, e := range []*Evaluator{f.hiveNix(nodes + "\r\n"), f.flake("colmena = " + nodes + ";\r\n")} {
		node := f.nodes(e)["a"]
		equal(t, []string{"web"}, node.Tags)
		f.must(node.Validate())
	}
}

func TestFoldersWithSpacesAndAccents(t *testing.T) {
	const nodes = `{ a = plain { keys.k.keyFile = ./. + "/clé privée"; }; }`
	for kind, folder := range map[string]string{"accents": "mon dépôt", "signs": "a#b?c%20 ${d}"} {
		for form, open := range map[string]func(*fixture) *Evaluator{
			"hive.nix": func(f *fixture) *Evaluator { return f.hiveNix(nodes) },
			"flake":    func(f *fixture) *Evaluator { return f.flake("colmena = " + nodes + ";") },
			"git": func(f *fixture) *Evaluator {
				f.writeFlake("colmena = " + nodes + ";")
				nixtest.Commit(f, f.dir)
				return f.open(f.dir)
			},
			"dirty": func(f *fixture) *Evaluator {
				f.writeFlake("colmena = { };")
				nixtest.Commit(f, f.dir)
				f.writeFlake("colmena = " + nodes + ";")
				return f.open(f.dir)
			},
			"subfolder": func(f *fixture) *Evaluator {
				f.writeFlake("colmena = " + nodes + ";")
				nixtest.Commit(f, filepath.Dir(f.dir))
				return f.open(f.dir)
			},
		} {
			t.Run(kind+"-"+form, func(t *testing.T) {
				f := newFixture(t)
				temporary := filepath.Join(nixtest.TempDir(t), folder)
				f.must(os.Mkdir(temporary, 0o700))
				t.Setenv("TMPDIR", temporary)
				f.dir = filepath.Join(f.dir, folder)
				f.write("fixture.nix", fixtureText)
				e := open(f)
				equal(t, hive.Arg{"", "/clé privée"}, f.nodes(e)["a"].Keys[0].File)
				equal(t, f.dir, e.Dir())
			})
		}
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	f := newFixture(t)
	temporary := nixtest.TempDir(t)
	t.Setenv("TMPDIR", temporary)
	e := f.flake(`colmena.a = plain { };`)
	f.nodes(e)
	f.must(e.Close())
	left, err := os.ReadDir(temporary)
	f.must(err)
	equal(t, 0, len(left))
}
