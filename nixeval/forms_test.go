package nixeval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waggle/hive"
	"waggle/nixeval/nixtest"
)

func TestOutputsAreTriedInOrder(t *testing.T) {
	outputs := []string{
		`colmenaHive = colmenaHive "v0.5" { } { first = { }; };`,
		`colmena.second = plain { };`,
		`nixosConfigurations.third = plain { };`,
	}
	f := newModuleFixture(t)
	for index, want := range []string{"first", "second", "third"} {
		equal(t, []string{want}, f.outline(f.flake(strings.Join(outputs[index:], "\n"))).Names)
	}
	says(t, f.refusal(f.flake(`packages = { };`)), "no hive", "colmenaHive, colmena, nixosConfigurations and deploy")
}

func TestAttributePicksTheHive(t *testing.T) {
	f := newFixture(t)
	f.writeFlake(`colmena.a = plain { }; sites.north.b = plain { };`)
	equal(t, []string{"b"}, f.outline(f.open(f.dir+"#sites.north")).Names)
	says(t, f.refusal(f.open(f.dir+"#sites.south")), `no attribute "sites.south"`, "there is: north")

	f.write("sites.nix", scoped(`{ }: { south.c = plain { }; }`))
	equal(t, []string{"c"}, f.outline(f.open(f.dir+"/sites.nix#south")).Names)
}

func TestSchemasOfColmenaHive(t *testing.T) {
	f := newModuleFixture(t)
	for _, schema := range []string{"v0", "v0.20241006", "v0.5"} {
		e := f.flake(`colmenaHive = colmenaHive "` + schema + `" { allowApplyAll = false; machinesFile = "/m"; } { a = { }; };`)
		equal(t, hive.Meta{MachinesFile: "/m"}, f.outline(e).Meta)
		equal(t, defaultNode("a"), f.nodes(e)["a"])
	}
	says(t, f.refusal(f.flake(`colmenaHive = colmenaHive "v9" { } { };`)), `the schema "v9"`, "v0, v0.20241006, v0.5")
}

func TestHiveAsFunction(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{`{ name ? "a" }: { ${name} = plain { }; }`, `{ __functor = _: _: { a = plain { }; }; }`} {
		equal(t, []string{"a"}, f.outline(f.hiveNix(text)).Names)
	}
	says(t, f.refusal(f.hiveNix(`[ ]`)), "a hive is a set of nodes", "of type list")
}

func TestNodesAsSetsFunctionsPathsAndLists(t *testing.T) {
	f := newModuleFixture(t)
	f.write("node.nix", `{ deployment.tags = [ "path" ]; }`)
	e := f.hiveNix(`{
		network.nixpkgs = pkgs;
		defaults = { name, ... }: { deployment.tags = [ "default-${name}" ]; };
		set.deployment.tags = [ "set" ];
		function = { name, ... }: { deployment.tags = [ name ]; };
		path = ./node.nix;
		list = [ ./node.nix { deployment.tags = [ "list" ]; } ];
	}`)
	tags := map[string][]string{}
	for name, node := range f.nodes(e) {
		tags[name] = node.Tags
	}
	// The module system puts later modules' items first.
	equal(t, map[string][]string{
		"set": {"set", "default-set"}, "function": {"function", "default-function"},
		"path": {"path", "default-path"}, "list": {"list", "path", "default-list"},
	}, tags)
}

func TestOptionsComputedFromConfigAndNodes(t *testing.T) {
	const modules = `{
		db = { config, ... }: { networking.hostName = "pg"; deployment.targetHost = "${config.networking.hostName}.lan"; };
		web = { nodes, lib, ... }: {
			deployment.dependsOn = lib.attrNames (lib.filterAttrs (_: n: n.config.networking.hostName == "pg") nodes);
			deployment.jumpHost = nodes.db.config.deployment.targetHost;
		};
	}`
	f := newModuleFixture(t)
	for _, outputs := range []string{
		`colmena = { meta.nixpkgs = pkgs; } // ` + modules + `;`,
		`colmenaHive = colmenaHive "v0.5" { } (builtins.mapAttrs (_: m: { imports = [ waggle.nixosModules.colmena m ]; }) ` + modules + `);`,
		`nixosConfigurations = builtins.mapAttrs (_: m: nixos [ waggle.nixosModules.default m { _module.args.nodes = self.nixosConfigurations; } ]) ` + modules + `;`,
	} {
		web := f.nodes(f.flake(outputs), "web")["web"]
		equal(t, []string{"db"}, web.DependsOn)
		equal(t, "pg.lan", web.JumpHost)
	}
}

func TestConfigurationsNeedNoModuleAndReserveNoName(t *testing.T) {
	f := newModuleFixture(t)
	e := f.flake(`nixosConfigurations = { meta = nixos [ ]; defaults = nixos [ ]; };`)
	equal(t, map[string]hive.Node{"meta": defaultNode("meta"), "defaults": defaultNode("defaults")}, f.nodes(e))
	equal(t, nixtest.System(), f.systems(e, "meta")["meta"].Platform)
}

func TestRawHiveMayImportTheModulesToo(t *testing.T) {
	f := newModuleFixture(t)
	e := f.flake(`colmena = {
		meta.nixpkgs = pkgs;
		a = { imports = [ waggle.nixosModules.colmena ]; deployment.dependsOn = [ "b" ]; };
		b.imports = [ waggle.nixosModules.default ];
		c = { };
	};`)
	equal(t, []string{"b"}, f.nodes(e)["a"].DependsOn)
	systems := f.systems(e, "a", "b", "c")
	equal(t, systems["c"], systems["a"])
	equal(t, systems["c"], systems["b"])
}

func TestBrokenNeighbourIsNotRead(t *testing.T) {
	f := newModuleFixture(t)
	e := f.flake(`colmena = {
		meta.nixpkgs = pkgs;
		good = { };
		broken = abort "the node was forced";
		unbuildable.system.build.toplevel = abort "the system was forced";
	};`)
	equal(t, []string{"broken", "good", "unbuildable"}, f.outline(e).Names)
	equal(t, 2, len(f.nodes(e, "good", "unbuildable")))
	equal(t, 1, len(f.systems(e, "good")))
}

func TestWhatIsNoNodeIsNamed(t *testing.T) {
	f := newFixture(t)
	says(t, f.refusal(f.flake(`nixosConfigurations = { a = 1; b = plain { }; };`)), "a: ", "this is not a node")
	says(t, f.refusal(f.flake(`nixosConfigurations."" = plain { };`)), "a node's name is empty")
}

func TestFlakeInSubfolderOfDirtyRepository(t *testing.T) {
	f := newFixture(t)
	flake := func(host string) string {
		return `{ outputs = _: with import ../fixture.nix "x"; { colmena.a = plain {
			targetHost = "` + host + `"; sshOptions = [ ./own ../above ];
		}; }; }`
	}
	f.write("infra/flake.nix", flake("committed"))
	nixtest.Commit(t, f.dir)
	f.write("infra/flake.nix", flake("dirty"))

	for _, config := range []string{f.dir + "/infra", "git+file://" + f.dir + "?dir=infra"} {
		e := f.open(config)
		node := f.nodes(e)["a"]
		equal(t, "dirty", node.TargetHost)
		equal(t, []hive.Arg{{"", "/own"}, {"", "/../above"}}, node.SSHOptions)
		equal(t, f.dir+"/infra", e.Dir())
	}

	pinned := f.open("git+file://" + f.dir + "?dir=infra&ref=main&rev=" + f.run("git", "rev-parse", "HEAD"))
	equal(t, "committed", f.nodes(pinned)["a"].TargetHost)
	if !strings.HasPrefix(pinned.Dir(), os.Getenv("NIX_STORE_DIR")) || !exists(filepath.Join(pinned.Dir(), "flake.nix")) {
		t.Errorf("the folder of a pinned flake is %s, not its copy in the store", pinned.Dir())
	}
}

func TestFlakeIsPureUnlessAsked(t *testing.T) {
	f := newFixture(t)
	t.Setenv("SITE", "north")
	const outputs = `colmena.a = plain { tags = [ (builtins.getEnv "SITE") ]; };`
	f.options.NixOptions = [][2]string{{"pure-eval", "false"}}
	equal(t, []string{""}, f.nodes(f.flake(outputs))["a"].Tags)
	f.options.Impure = true
	equal(t, []string{"north"}, f.nodes(f.flake(outputs))["a"].Tags)
}

func TestInputWithinTheRepository(t *testing.T) {
	for _, subfolder := range []string{"", "/infra"} {
		f := newFixture(t)
		top := f.dir
		f.dir += subfolder
		f.write("fixture.nix", fixtureText)
		f.write("site/flake.nix", `{ outputs = _: { tag = "north"; }; }`)
		f.write("flake.nix", `{ inputs.site.url = "path:./site"; outputs = { self, site }: `+scoped(`{ colmena.a = plain { tags = [ site.tag ]; }; }`)+`; }`)
		nixtest.Commit(t, top)
		equal(t, []string{"north"}, f.nodes(f.open(f.dir))["a"].Tags)
	}
}
