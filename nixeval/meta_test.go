package nixeval

import (
	"path/filepath"
	"testing"

	"waggle/hive"
	"waggle/nixeval/nixtest"
)

// tellsFlavour is a node whose only tag is what its overlays made of `flavour`.
const tellsFlavour = `{ pkgs, ... }: { deployment.tags = [ pkgs.flavour ]; }`

func TestNixpkgsInEachForm(t *testing.T) {
	f := newModuleFixture(t)
	f.write("pinned.nix", `import ./nixpkgs { overlays = [ (_: _: { flavour = "pinned"; }) ]; }`)
	t.Setenv("NIX_PATH", "nixpkgs="+filepath.Join(f.dir, "nixpkgs"))
	for meta, want := range map[string]string{
		`{ }`:                             "plain",
		`{ nixpkgs = ./nixpkgs; }`:        "plain",
		`{ nixpkgs = import ./nixpkgs; }`: "plain",
		`{ nixpkgs = { outPath = ./nixpkgs; }; }`: "plain",
		`{ nixpkgs = ./pinned.nix; }`:             "pinned",
		`{ nixpkgs = import ./pinned.nix; }`:      "pinned",
	} {
		equal(t, []string{want}, f.nodes(f.hiveNix(`{ meta = ` + meta + `; a = ` + tellsFlavour + `; }`))["a"].Tags)
	}
}

func TestNixpkgsThatCannotBeUsed(t *testing.T) {
	f := newModuleFixture(t)
	for meta, want := range map[string]string{
		`{ }`:                                    "meta.nixpkgs: a hive of modules in a flake has to set it",
		`{ nixpkgs = ./nixpkgs; }`:               "meta.nixpkgs: pure evaluation cannot tell which system",
		`{ nixpkgs = 1; }`:                       "meta.nixpkgs: expected a path to nixpkgs",
		`{ nixpkgs = pkgs; nodeNixpkgs.a = 1; }`: "meta.nodeNixpkgs.a: expected a path to nixpkgs",
	} {
		says(t, f.refusal(f.flake(`colmena = { meta = `+meta+`; a = { }; };`)), want, "hint: write meta.n")
	}
}

func TestEachNodeGetsItsOwnPackages(t *testing.T) {
	f := newModuleFixture(t)
	e := f.flake(`colmena = let add = word: _: prev: { flavour = "${prev.flavour} ${word}"; }; in {
		meta.nixpkgs = import ./nixpkgs { inherit system; overlays = [ (add "hive") ]; config.level = "hive"; };
		meta.nodeNixpkgs.pinned = import ./nixpkgs { system = "riscv64-linux"; overlays = [ (add "pin") ]; };
		defaults = { pkgs, ... }: { deployment.tags = [ pkgs.flavour pkgs.config.own or pkgs.config.level or "" pkgs.stdenv.hostPlatform.system ]; };
		untouched = { };
		pinned = { };
		overlaid.nixpkgs.overlays = [ (add "node") ];
		configured.nixpkgs.config.own = "node";
		native.nixpkgs.hostPlatform = system;
		foreign.nixpkgs.hostPlatform = "armv7l-linux";
		legacy.nixpkgs.system = "i686-linux";
	};`)
	tags := map[string][]string{}
	for name, node := range f.nodes(e) {
		tags[name] = node.Tags
	}
	here := nixtest.System()
	equal(t, map[string][]string{
		"untouched":  {"plain hive", "hive", here},
		"pinned":     {"plain pin", "", "riscv64-linux"},
		"overlaid":   {"plain hive node", "hive", here},
		"configured": {"plain hive", "node", here},
		"native":     {"plain hive", "hive", here},
		"foreign":    {"plain hive", "hive", "armv7l-linux"},
		"legacy":     {"plain hive", "hive", "i686-linux"},
	}, tags)
	equal(t, "riscv64-linux", f.systems(e, "pinned")["pinned"].Platform)
}

func TestNodesThatAddNothingShareTheirPackages(t *testing.T) {
	f := newModuleFixture(t)
	oneWorker(t)
	e := f.flake(`colmena = {
		meta.nixpkgs = import ./nixpkgs { inherit system; overlays = [ (_: _: { flavour = builtins.trace "a package set" "x"; }) ]; };
		defaults = { pkgs, ... }: { notes = [ pkgs.flavour ]; };
		a = { }; b = { }; c = { };
	};`)
	f.systems(e, "a", "b", "c")
	equal(t, 1, f.traces("a package set"))
}

func TestSpecialArgs(t *testing.T) {
	f := newModuleFixture(t)
	f.write("role.nix", `{ site, ... }: { deployment.tags = [ site ]; }`)
	// A flake's `self` has an outPath and a _type, and is a set all the same.
	for _, more := range []string{`{ }`, `self`} {
		nodes := f.nodes(f.flake(`colmena = {
			meta = { nixpkgs = pkgs; specialArgs = ` + more + ` // { site = "north"; role = ./role.nix; }; nodeSpecialArgs.b.site = "south"; };
			defaults = { role, ... }: { imports = [ role ]; };
			a = { }; b = { };
		};`))
		equal(t, []string{"north"}, nodes["a"].Tags)
		equal(t, []string{"south"}, nodes["b"].Tags)
	}
}

func TestMetaForTheDeploy(t *testing.T) {
	f := newModuleFixture(t)
	want := hive.Meta{MachinesFile: filepath.Join(f.dir, "machines")}
	for _, meta := range []string{
		`meta = { name = "n"; description = "d"; allowApplyAll = false; machinesFile = ./machines; };`,
		`network = { allowApplyAll = false; machinesFile = toString ./machines; };`,
		`meta = { nixpkgs = pkgs; imports = [ { machinesFile = ./machines; } ]; allowApplyAll = pkgs.lib.mkForce false; };`,
	} {
		equal(t, want, f.outline(f.hiveNix("{"+meta+"}")).Meta)
	}
}

func TestMachinesFileServesEvaluationToo(t *testing.T) {
	f := newFixture(t)
	calls := f.recordCalls("nix-instantiate")
	f.nodes(f.hiveNix(`{ meta.machinesFile = "/site/machines"; a = plain { }; }`))
	contains(t, calls(), "--option builders @/site/machines")
}

func TestFaultyMeta(t *testing.T) {
	f := newFixture(t)
	for text, want := range map[string]string{
		`meta.allowApplyAl = false;`:      "meta.allowApplyAl: there is no such option\nhint: did you mean \"allowApplyAll\"?",
		`meta.allowApplyAll = "no";`:      "meta.allowApplyAll: expected true or false",
		`meta.machinesFile = "machines";`: "meta.machinesFile: expected an absolute path or null",
		`meta.specialArgs = [ ];`:         "meta.specialArgs: expected a set, but got a list",
		`meta = { }; network = { };`:      "both `meta` and `network`",
	} {
		says(t, f.refusal(f.hiveNix("{"+text+"}")), want)
	}
}
