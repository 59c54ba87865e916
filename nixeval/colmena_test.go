package nixeval

import (
	"testing"

	"waggle/hive"
)

func TestAColmenaHiveIsWhatItExports(t *testing.T) {
	f := newModuleFixture(t)
	e := f.flake(`colmenaHive = colmenaHive "v0.5" { } {
		web = { imports = [ waggle.nixosModules.colmena ]; deployment = { dependsOn = [ "db" ]; tags = [ "unexported" ]; }; };
	} // {
		deploymentConfig.web = { targetHost = "other"; keys.token.text = "exported"; forAnotherTool = 1; };
		toplevel.web = file "exported";
	};`)
	for range 2 {
		web := f.nodes(e)["web"]
		equal(t, "other", web.TargetHost)
		equal(t, nil, web.Tags)
		equal(t, []string{"db"}, web.DependsOn)
		// The second time, the options come from the system's record.
		equal(t, "exported", nameOf(f.systems(e, "web")["web"].Path))
	}
	texts, err := e.KeyTexts(t.Context(), []string{"web"})
	f.must(err)
	equal(t, "exported", string(texts["web"]["token"]))
}

func TestAColmenaHiveWhoseNodesAreOnlyNames(t *testing.T) {
	f := newFixture(t)
	for _, exports := range []string{
		`deploymentConfig = each { targetPort = 2200; }; toplevel = each (file "system");`,
		`deploymentConfigSelected = _: each { targetPort = 2200; }; evalSelected = _: each (file "system");`,
	} {
		e := f.flake(`colmenaHive = let each = value: { a = value; b = value; }; in {
			__schema = "v0.20241006"; metaConfig = { }; nodes = { a = null; b = throw "unused"; }; ` + exports + ` };`)
		equal(t, 2200, f.nodes(e)["b"].TargetPort)
		equal(t, 2, len(f.systems(e, "a", "b")))
	}
}

func TestTheHivesOwnDeclarationWins(t *testing.T) {
	const modules = `let own = declarations: deployment: { lib, ... }: {
		options.deployment = declarations lib;
		config = { inherit deployment; };
	}; in {
		fitting = own (lib: { dependsOn = lib.mkOption { type = lib.types.listOf lib.types.str; default = [ "a" ]; }; }) { };
		unfitting = own (lib: { reboot = lib.mkEnableOption "reboots"; rebootTimeout = lib.mkOption { default = "5m"; }; }) { reboot = true; };
		invalid = own (lib: { hostKey = lib.mkOption { default = "/etc/key"; }; }) { };
		undefined = own (lib: { reboot = lib.mkOption { type = lib.types.bool; }; }) { };
		nested = own (lib: { rollback.enable = lib.mkOption { default = true; }; }) { };
	}`
	f := newModuleFixture(t)
	for _, outputs := range []string{
		`colmena = { meta.nixpkgs = pkgs; } // (` + modules + `);`,
		`colmenaHive = colmenaHive "v0.5" { } (` + modules + `);`,
	} {
		e := f.flake(outputs)
		for range 2 {
			nodes := f.nodes(e)
			equal(t, []string{"a"}, nodes["fitting"].DependsOn)
			equal(t, []string{"dependsOn"}, nodes["fitting"].OwnOptions)
			equal(t, hive.RebootUnset, nodes["unfitting"].Reboot)
			equal(t, 600, nodes["unfitting"].RebootTimeout)
			equal(t, "", nodes["invalid"].HostKey)
			equal(t, hive.Rollback{Enable: true, Timeout: 60}, nodes["nested"].Rollback)
			for name, ignored := range map[string]int{"fitting": 0, "unfitting": 2, "invalid": 1, "undefined": 0, "nested": 0} {
				equal(t, ignored, len(nodes[name].Ignored))
			}
			f.systems(e, f.outline(e).Names...)
		}
	}
}
