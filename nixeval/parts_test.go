package nixeval

import (
	"maps"
	"slices"
	"testing"

	"waggle/hive"
)

func TestProfilesAreNodesOfTheirOwn(t *testing.T) {
	f := newModuleFixture(t)
	e := f.hiveNix(`{
		meta.nixpkgs = pkgs;
		"web.db" = { };
		web = { lib, ... }: { deployment = {
			jumpHost = "web";
			keys.k.text = "secret";
			healthChecks.cmd = [ { cmd = [ "node" ]; } ];
			profiles.app = { path = file "app"; user = "app"; activate = "${file "tool"} up"; healthChecks = { }; };
			profiles.db.path = throw "not asked for";
		}; };
		desk.deployment = { systemType = "none"; profiles.home = { type = "home-manager"; path = file "home"; }; };
	}`)
	nodes := f.nodes(e)
	equal(t, []string{"desk", "web", "web.app", "web.db", "web/db"}, slices.Sorted(maps.Keys(nodes)))
	equal(t, []hive.Part{
		{Node: "desk", Profile: "home", Kind: hive.Home, FullName: "desk.home"},
		{Node: "web", Profile: "system", FullName: "web.system", HasSiblings: true},
		{Node: "web", Profile: "db", Kind: hive.Profile, FullName: "web/db", HasSiblings: true},
		{},
	}, []hive.Part{nodes["desk"].Part, nodes["web"].Part, nodes["web/db"].Part, nodes["web.db"].Part})
	app, db := nodes["web.app"], nodes["web/db"]
	equal(t, []string{"web", "web.app", "web", ""}, []string{app.Follows, db.Follows, app.TargetHost, app.JumpHost})
	equal(t, []int{1, 0, 0, 1}, []int{len(nodes["web"].Keys), len(app.Keys), len(app.HealthChecks), len(db.HealthChecks)})

	systems := f.systems(e, "desk", "web", "web.app")
	equal(t, []string{"home", "app"}, []string{nameOf(systems["desk"].Path), nameOf(systems["web.app"].Path)})
	equal(t, "tool", nameOf(systems["web.app"].Tools[0].Path))
}

func TestMistakesInProfiles(t *testing.T) {
	f := newFixture(t)
	for deployment, want := range map[string]string{
		`profiles.app = { path = file "a"; usr = "x"; };`:            `did you mean "user"?`,
		`profiles.app = { path = file "a"; activate = [ "x" ]; };`:   "deployment.profiles.app.activate: expected a string",
		`profiles.app = { path = file "a"; healthChecks.cmd = 1; };`: "in its profile app",
		`profiles.app = "a";`:              "deployment.profiles.app: expected a set",
		`profiles.system.path = file "a";`: "give the profile another name",
		`systemType = "none";`:             "there is nothing to deploy",
		`systemType = "macos";`:            `expected one of "nixos", "darwin", "none", null`,
	} {
		says(t, f.refusal(f.hiveNix("{ web = plain { "+deployment+" }; }")), want)
	}
}

func TestAHivesOwnOptionCalledProfilesIsLeftAlone(t *testing.T) {
	f := newModuleFixture(t)
	e := f.hiveNix(`{ meta.nixpkgs = pkgs; web = { lib, ... }: {
		options.deployment = { profiles = lib.mkOption { default.server.enable = true; }; systemType = lib.mkOption { default = "nixos"; }; };
	}; }`)
	nodes := f.nodes(e)
	equal(t, 1, len(nodes))
	equal(t, hive.Part{}, nodes["web"].Part)
}

func TestAMacInARawHive(t *testing.T) {
	f := newModuleFixture(t)
	const nixDarwin = `meta.nix-darwin.lib.darwinSystem = { lib, modules, specialArgs, ... }: lib.evalModules {
		class = "darwin";
		inherit specialArgs;
		modules = modules ++ [ {
			options = lib.genAttrs [ "launchd" "nixpkgs" "system" ] (_: lib.mkOption { type = lib.types.attrs; });
			config.system.build.toplevel = file "darwin-system";
		} ];
	};`
	const nodes = `meta.nixpkgs = pkgs; web = { }; mac = { deployment.systemType = "darwin"; deployment.keys.k.text = "k"; };`
	e := f.flake("darwinConfigurations.named = null; colmena = {" + nixDarwin + nodes + `named = { };
		darwinDefaults.deployment.tags = [ "macs" ]; nixosDefaults.deployment.tags = [ "linux" ]; };`)
	read := f.nodes(e)
	equal(t, 3, len(read))
	equal(t, []string{"macs", "macs", "linux"}, slices.Concat(read["mac"].Tags, read["named"].Tags, read["web"].Tags))
	equal(t, []hive.Kind{hive.Darwin, hive.NixOS}, []hive.Kind{read["mac"].Part.Kind, read["web"].Part.Kind})
	equal(t, "darwin-system", nameOf(f.systems(e, "mac", "web")["mac"].Path))

	_, failed, err := f.hiveNix("{"+nodes+"}").Systems(f.Context(), []string{"mac"})
	f.must(err)
	says(t, failed["mac"], "set meta.nix-darwin")
}

func TestConfigurationsBesideTheHiveAreNotEvaluated(t *testing.T) {
	f := newFixture(t)
	e := f.flake(`nixosConfigurations.web = plain { }; homeConfigurations = import ./missing.nix; deploy = abort "unused";`)
	equal(t, hive.Meta{AllowApplyAll: true, PassesOverDeploy: true}, f.outline(e).Meta)
	equal(t, defaultNode("web"), f.nodes(e)["web"])

	beside, err := f.flake(`colmena.web = plain { }; darwinConfigurations = { web = null; mac = null; };`).Beside(f.Context())
	f.must(err)
	equal(t, []string{"mac"}, beside)
}

func TestTheSettingsOfDeployRS(t *testing.T) {
	f := newFixture(t)
	e := f.flake(`darwinConfigurations = { }; deploy = {
		sshUser = "ops"; user = "root"; sshOpts = [ "-A" ]; confirmTimeout = 9; tags = [ "all" ];
		nodes.empty = { hostname = "e"; profiles = { }; };
		nodes.web = {
			hostname = "192.0.2.1"; sshOpts = [ "-p" "2" ]; remoteBuild = true; user = null; sudo = "doas -u"; tags = [ "web" ]; dependOn = [ ];
			keys.k.text = "k";
			profilesOrder = [ "first" "first" ];
			profiles.first = { path = file "activatable-app"; sshUser = "app"; user = "app"; sshOpts = [ "-4" ]; magicRollback = false; profilePath = "/srv/app"; };
			profiles.system = { path = file "activatable-nixos-system-web-1"; fastConnection = true; };
			profiles.home = { path = abort "not asked for"; user = "ann"; autoRollback = false; magicRollback = false; };
		};
		nodes.desk = { hostname = "desk"; user = "ann"; profiles.system.path = file "activatable-home-manager-generation"; };
	};`)
	equal(t, []string{"desk", "web"}, f.outline(e).Names)
	nodes := f.nodes(e)
	system, first, home := nodes["web"], nodes["web.first"], nodes["web.home"]

	equal(t, hive.Target{Owner: "root", IsWrapped: true, NoSubstitutes: true}, system.Target)
	equal(t, hive.Target{
		Owner: "app", ProfilePath: "/srv/app", IsWrapped: true, RollsBackOn: "failure",
	}, first.Target)
	equal(t, hive.Part{Node: "web", Profile: "first", Kind: hive.Profile, FullName: "web.first", HasSiblings: true}, first.Part)
	equal(t, []hive.Kind{hive.Profile, hive.Profile}, []hive.Kind{home.Part.Kind, nodes["desk"].Part.Kind})
	equal(t, []string{"", "web.first", "web"}, []string{first.Follows, system.Follows, home.Follows})
	equal(t, []hive.Arg{{"-4"}, {"-p"}, {"2"}, {"-A"}}, first.SSHOptions)
	equal(t, []string{"192.0.2.1", "ops", "app"}, []string{first.TargetHost, system.TargetUser, first.TargetUser})
	equal(t, []string{"doas", "-u"}, home.PrivilegeEscalationCommand)
	equal(t, []hive.Rollback{{Enable: true, Timeout: 9}, {Timeout: 9}}, []hive.Rollback{system.Rollback, home.Rollback})
	equal(t, []int{240, 1800, 1, 0}, []int{system.ActivationTimeout, first.ActivationTimeout, len(system.Keys), len(first.Keys)})
	equal(t, []string{"web", "all"}, home.Tags)
	equal(t, true, home.BuildOnTarget)
	says(t, system.Unknown[0], "deploy.nodes.web.dependOn", `did you mean "dependsOn"?`)

	for path, want := range map[string]hive.Kind{`file "activatable-darwin-system-1"`: hive.Darwin, `file "activatable-other"`: hive.Profile, `throw "broken"`: hive.NixOS} {
		equal(t, want, f.nodes(f.flake(`deploy.nodes.a = { hostname = "a"; sshUser = "root"; profiles.system.path = ` + path + "; };"))["a"].Part.Kind)
	}
	says(t, f.refusal(f.flake(`deploy.nodes.a = { hostname = "a"; user = "a"; profilesOrder = [ "b" ]; profiles.c.path = file "c"; };`)), `profilesOrder names "b"`)
}
