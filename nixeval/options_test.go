package nixeval

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"waggle/hive"
)

const everyOption = `{
	targetHost = "2001:db8::7"; targetPort = 2222; targetUser = null;
	sshOptions = [ "-i" ./keys/id "-oUserKnownHostsFile=${toString ./known}" ];
	privilegeEscalationCommand = [ ]; tags = [ "a@b" "é" ]; dependsOn = [ "@routers" ];
	jumpHost = "gate"; hostKey = "ssh-ed25519 AAAA"; reboot = "if-needed";
	rebootTimeout = 5; activationTimeout = 6;
	healthTimeout = 7; maxUnavailable = { "@etcd" = 1; "db-*" = 2; }; rollback = { enable = true; timeout = 8; };
	healthChecks.cmd = [ { cmd = [ "true" ]; } { cmd = [ "a" "b c" ]; description = "d"; period = 3; timeout = 4; } ];
	healthChecks.http = [ { } {
		scheme = "https"; host = "h"; port = 8443; path = "/up"; headers.Host = "x"; insecureSSL = true;
		description = "e"; period = 9; timeout = 10;
	} ];
	hooks = {
		before = [ { command = [ ./drain "x" ]; } { command = [ "stop" ]; on = "target"; } ];
		after = [ { command = [ "after" ]; on = "deployer"; } ];
		onFailure = [ { command = [ "page" ]; } ];
		duringReboot = [ { command = [ "unlock" ]; } ];
	};
	buildOnTarget = true; replaceUnknownProfiles = false; allowLocalDeployment = true;
	keys.written.text = "planted";
	keys.read = {
		keyFile = ./keys/read; name = "other"; destDir = "/var/keys";
		user = "u"; group = "g"; permissions = "0640"; uploadAt = "post-activation";
	};
	keys.run.keyCommand = [ "cat" "${toString ./keys/run}" ];
}`

var everyOptionRead = hive.Node{
	Name: "full", TargetHost: "2001:db8::7", TargetPort: 2222,
	SSHOptions: []hive.Arg{{"-i"}, {"", "/keys/id"}, {"-oUserKnownHostsFile=", "/known"}},
	Tags:       []string{"a@b", "é"}, DependsOn: []string{"@routers"},
	JumpHost: "gate", HostKey: "ssh-ed25519 AAAA", Reboot: hive.RebootIfNeeded,
	RebootTimeout: 5, ActivationTimeout: 6, BuildOnTarget: true, AllowLocalDeployment: true,
	HealthTimeout: 7, MaxUnavailable: map[string]int{"@etcd": 1, "db-*": 2}, Rollback: hive.Rollback{Enable: true, Timeout: 8},
	HealthChecks: []hive.HealthCheck{
		{Command: []hive.Arg{{"true"}}, Period: 2, Timeout: 5},
		{Command: []hive.Arg{{"a"}, {"b c"}}, Description: "d", Period: 3, Timeout: 4},
		{HTTP: &hive.HTTPCheck{Scheme: "http", Path: "/"}, Period: 2, Timeout: 5},
		{
			HTTP:        &hive.HTTPCheck{Scheme: "https", Host: "h", Port: 8443, Path: "/up", Headers: map[string]string{"Host": "x"}, InsecureSSL: true},
			Description: "e", Period: 9, Timeout: 10,
		},
	},
	Hooks: hive.Hooks{
		Before:       []hive.Hook{{Command: []hive.Arg{{"", "/drain"}, {"x"}}}, {Command: []hive.Arg{{"stop"}}, OnTarget: true}},
		After:        []hive.Hook{{Command: []hive.Arg{{"after"}}}},
		OnFailure:    []hive.Hook{{Command: []hive.Arg{{"page"}}}},
		DuringReboot: []hive.Hook{{Command: []hive.Arg{{"unlock"}}}},
	},
	Keys: []hive.Key{
		{Name: "read", File: hive.Arg{"", "/keys/read"}, Path: "/var/keys/other", User: "u", Group: "g", Permissions: "0640", UploadAt: "post-activation"},
		{Name: "run", Command: []hive.Arg{{"cat"}, {"", "/keys/run"}}, Path: "/run/keys/run", User: "root", Group: "root", Permissions: "0600", UploadAt: "pre-activation"},
		{Name: "written", Text: true, Path: "/run/keys/written", User: "root", Group: "root", Permissions: "0600", UploadAt: "pre-activation"},
	},
}

func TestEveryOptionInEveryForm(t *testing.T) {
	const modules = `{ full.deployment = OPTIONS; bare = { }; local.deployment.targetHost = null; }`
	const plainNodes = `{ full = plain OPTIONS; bare = withSystem (file "s"); local = plain { targetHost = null; }; }`
	for form, c := range map[string]struct {
		fixture func(*testing.T) *fixture
		open    func(*fixture, string) *Evaluator
		text    string
	}{
		"plain nodes":         {newFixture, (*fixture).flake, `nixosConfigurations = ` + plainNodes + `;`},
		"plain hive.nix":      {newFixture, (*fixture).hiveNix, plainNodes},
		"colmena":             {newModuleFixture, (*fixture).flake, `colmena = { meta.nixpkgs = pkgs; } // ` + modules + `;`},
		"hive.nix":            {newModuleFixture, (*fixture).hiveNix, `{ meta.nixpkgs = pkgs; } // ` + modules},
		"nixosConfigurations": {newModuleFixture, (*fixture).flake, `nixosConfigurations = builtins.mapAttrs (_: m: nixos [ waggle.nixosModules.default m ]) ` + modules + `;`},
		"colmenaHive":         {newModuleFixture, (*fixture).flake, `colmenaHive = colmenaHive "v0.5" { } (builtins.mapAttrs (_: m: { imports = [ waggle.nixosModules.colmena m ]; }) ` + modules + `);`},
	} {
		t.Run(form, func(t *testing.T) {
			f := c.fixture(t)
			e := c.open(f, strings.Replace(c.text, "OPTIONS", everyOption, 1))
			local := defaultNode("local")
			local.TargetHost = ""
			equal(t, hive.Hive{Meta: hive.Meta{AllowApplyAll: true}, Names: []string{"bare", "full", "local"}, Nodes: map[string]hive.Node{}}, f.outline(e))
			equal(t, map[string]hive.Node{"full": everyOptionRead, "bare": defaultNode("bare"), "local": local}, f.nodes(e))
			equal(t, 3, len(f.systems(e, "bare", "full", "local")))
			// Now they come from the systems' records.
			equal(t, map[string]hive.Node{"full": everyOptionRead, "bare": defaultNode("bare"), "local": local}, f.nodes(e))
			equal(t, f.dir, e.Dir())

			texts, err := e.KeyTexts(t.Context(), []string{"full", "bare"})
			f.must(err)
			equal(t, map[string]map[string][]byte{"full": {"written": []byte("planted")}, "bare": {}}, texts)
		})
	}
}

func TestFaultyOptionsOfPlainNodes(t *testing.T) {
	faults := [][2]string{
		{`{ dependOn = [ ]; }`, "deployment.dependOn: there is no such option\nhint: did you mean \"dependsOn\"?"},
		{`{ healthChecks = [ ]; }`, "deployment.healthChecks: expected a set, but got a list"},
		{`{ healthChecks.cmds = [ ]; }`, "deployment.healthChecks.cmds: there is no such option\nhint: did you mean \"cmd\"?"},
		{`{ healthChecks.cmd = [ "true" ]; }`, "deployment.healthChecks.cmd[1]: expected a set, but got a string"},
		{`{ healthChecks.cmd = [ { } ]; }`, "deployment.healthChecks.cmd[1].cmd: expected a list of one or more strings, but got null"},
		{`{ healthChecks.http = [ { } { scheme = "ftp"; } ]; }`, `deployment.healthChecks.http[2].scheme: expected one of "http", "https"`},
		{`{ healthChecks.http = [ { headers.Age = 1; } ]; }`, "deployment.healthChecks.http[1].headers.Age: expected a string, but got 1"},
		{`{ hooks.before = { command = [ "a" ]; }; }`, "deployment.hooks.before: expected a list of sets, but got a set"},
		{`{ hooks.after = [ { command = "drain"; } ]; }`, "hint: write command = [ \"drain\" ];"},
		{`{ hooks.after = [ { command = [ "a" ]; on = ""; } ]; }`, `deployment.hooks.after[1].on: expected "deployer", "target" or the name of a node`},
		{`{ maxUnavailable = 1; }`, "deployment.maxUnavailable: expected a set, but got a number"},
		{`{ maxUnavailable."@a" = 0; }`, "deployment.maxUnavailable.@a: expected a whole number of nodes above 0, but got 0"},
		{`{ rollback = true; }`, "deployment.rollback: expected a set, but got a bool"},
		{`{ rollback.enabled = true; }`, "deployment.rollback.enabled: there is no such option\nhint: did you mean \"enable\"?"},
		{`{ dependsOn = "@routers"; }`, "deployment.dependsOn: expected a list of strings, but got the string \"@routers\"\nhint: write dependsOn = [ \"@routers\" ];"},
		{`{ tags = [ "a" 1 ]; }`, "deployment.tags: expected a list of strings, but got a list that holds 1"},
		{`{ tags = _: [ ]; }`, "deployment.tags: expected a list of strings, but got a function"},
		{`{ targetPort = "22"; }`, "deployment.targetPort: expected a port from 1 to 65535, or null, but got the string \"22\"\nhint: write targetPort = 22;"},
		{`{ targetPort = 65536; }`, "deployment.targetPort: expected a port"},
		{`{ targetHost = ""; }`, "deployment.targetHost: expected a string that is not empty"},
		{`{ reboot = true; }`, `deployment.reboot: expected one of "never", "if-needed", "always", null, but got true`},
		{`{ rebootTimeout = 1.5; }`, "deployment.rebootTimeout: expected a whole number of seconds above 0, but got a float"},
		{`{ activationTimeout = 0; }`, "deployment.activationTimeout: expected a whole number"},
		{`{ buildOnTarget = null; }`, "deployment.buildOnTarget: expected true or false, but got null"},
		{`[ ]`, "deployment: expected a set, but got a list"},
		{`{ keys = [ ]; }`, "deployment.keys: expected a set, but got a list"},
		{`{ keys.k = "x"; }`, "deployment.keys.k: expected a set, but got a string"},
		{`{ keys.k = { }; }`, "deployment.keys.k: a key needs exactly one source"},
		{`{ keys.k = { text = ""; keyFile = "/k"; }; }`, "deployment.keys.k: a key needs exactly one source"},
		{`{ keys.k.keyFile = "relative"; }`, "deployment.keys.k.keyFile: expected an absolute path"},
		{`{ keys.k.keyCommand = [ ]; }`, "deployment.keys.k.keyCommand: expected a list of one or more strings, or null, but got an empty list"},
		{`{ keys.k = { text = ""; name = 1; }; }`, "deployment.keys.k.name: expected a string, but got 1"},
		{`{ keys.k = { text = ""; permissions = 600; }; }`, "deployment.keys.k.permissions: expected a string, but got 600"},
		{`{ keys.k = { text = ""; usr = "u"; }; }`, "deployment.keys.k.usr: there is no such option\nhint: did you mean \"user\"?"},
		{`{ tags = throw "Nix's own words"; }`, "Nix's own words"},
	}
	var nodes strings.Builder
	for index, fault := range faults {
		fmt.Fprintf(&nodes, "n%02d = plain %s;\n", index, fault[0])
	}
	f := newFixture(t)
	err := f.refusal(f.flake("nixosConfigurations = {" + nodes.String() + "};"))

	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || len(joined.Unwrap()) != len(faults) {
		t.Fatalf("want %d problems, one a node; got:\n%v", len(faults), err)
	}
	for index, err := range joined.Unwrap() {
		var problem hive.Problem
		errors.As(err, &problem)
		equal(t, fmt.Sprintf("n%02d", index), problem.Node)
		says(t, err, faults[index][1])
	}
}

func TestFaultyOptionsOfModules(t *testing.T) {
	f := newModuleFixture(t)
	f.write("typo.nix", `{ config, lib, ... }: { deployment = lib.mkIf (config.notes == [ ]) { dependOn = [ ]; }; }`)
	says(t, f.refusal(f.flake(`colmena = {
		meta.nixpkgs = pkgs;
		misspelt.imports = [ ./typo.nix ];
		mistyped.deployment.dependsOn = "@routers";
		nested.deployment.rollback.enabled = true;
	};`)),
		"misspelt: deployment.dependOn: there is no such option\nhint: did you mean \"dependsOn\"?",
		"mistyped: ", "`deployment.dependsOn' is not of type `list of string'", "flake.nix", "hint: write dependsOn = [ ",
		"nested: ", "`deployment.rollback.enabled' does not exist")
}

func TestMissingImportGivesTheLine(t *testing.T) {
	f := newModuleFixture(t)
	says(t, f.refusal(f.flake(`nixosConfigurations.a = nixos [ { deployment.dependsOn = [ "b" ]; } ];`)),
		"a: deployment.dependsOn: ", "imports = [ waggle.nixosModules.default ];")
	says(t, f.refusal(f.flake(`nixosConfigurations.a = (nixos [ ]).extendModules { modules = [ { deployment.tags = [ ]; } ]; };`)),
		"a: deployment.tags: ", "imports = [ waggle.nixosModules.default ];")
	says(t, f.refusal(f.flake(`nixosConfigurations.a = pkgs.lib.evalModules { modules = [ { deployment.tags = [ ]; } ]; };`)),
		"a: ", "imports = [ waggle.nixosModules.default ];")
	says(t, f.refusal(f.flake(`colmenaHive = colmenaHive "v0.5" { } { a.deployment.dependsOn = [ "b" ]; };`)),
		"a: deployment.dependsOn: ", "imports = [ waggle.nixosModules.colmena ];")
}

func TestUsersOwnDeploymentOptionsAreLeftAlone(t *testing.T) {
	f := newModuleFixture(t)
	e := f.flake(`colmena = { meta.nixpkgs = pkgs; a = { lib, options, ... }: {
		options.deployment.rack = lib.mkOption { };
		config.deployment = { rack = 4; } // lib.optionalAttrs (options.deployment ? dependsOn) { dependsOn = [ "b" ]; };
	}; };`)
	equal(t, []string{"b"}, f.nodes(e)["a"].DependsOn)
}

func TestHiveTextStaysText(t *testing.T) {
	const name = "a\"${b}\\ $(c) ''\n\t\r\x1b[1m é.x"
	f := newFixture(t)
	e := f.flake(fmt.Sprintf(`nixosConfigurations.%[1]s = plain { tags = [ %[1]s ]; keys.%[1]s.text = %[1]s; };`, nixString(name)))
	equal(t, []string{name}, f.nodes(e)[name].Tags)
	texts, err := e.KeyTexts(t.Context(), []string{name})
	f.must(err)
	equal(t, name, string(texts[name][name]))
}

func TestLowestLimitOfSeveralModulesWins(t *testing.T) {
	f := newModuleFixture(t)
	e := f.hiveNix(`{
		meta.nixpkgs = pkgs;
		defaults.deployment.maxUnavailable."*" = 2;
		a.deployment.maxUnavailable."*" = 1;
		b.deployment.maxUnavailable."*" = 3;
	}`)
	nodes := f.nodes(e)
	equal(t, map[string]int{"*": 1}, nodes["a"].MaxUnavailable)
	equal(t, map[string]int{"*": 2}, nodes["b"].MaxUnavailable)
}

func TestKeysGetTheirUnits(t *testing.T) {
	f := newModuleFixture(t)
	e := f.hiveNix(`{ meta.nixpkgs = pkgs; bare = { }; a.deployment.keys = {
		early = { text = ""; user = "web"; destDir = "/var/my keys"; };
		late = { text = ""; uploadAt = "post-activation"; };
	}; }`)
	read := func(node, expression string) string {
		return f.eval(e, `{ nodes, ... }: with nodes.`+node+`.config; `+expression)
	}
	equal(t, `["early-key","late-key"]`, read("a", `attrNames systemd.services`))
	equal(t, `"/var/my keys/early"`, read("a", `systemd.paths.early-key.pathConfig.PathExists`))
	chown := read("a", `system.activationScripts.colmena-chown-keys.text`)
	contains(t, chown, `web:root`)
	equal(t, false, strings.Contains(chown, "late"))
	equal(t, `[{},{},["users"]]`, read("bare", `[ systemd.services systemd.paths (attrNames system.activationScripts) ]`))
}
