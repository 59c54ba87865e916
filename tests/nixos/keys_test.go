package nixos

import (
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// unitsHive is a hive whose system has the units and the activation step that
// Waggle's module gives it, written out as NixOS does.
const unitsHive = `{
	meta.nixpkgs = ./nixpkgs;
	defaults = { config, lib, ... }: let
		line = name: value: "${name}=${if lib.isBool value then lib.boolToString value else toString value}\n";
		lines = set: lib.concatStrings (lib.mapAttrsToList line set);
		each = name: values: lib.concatMapStrings (line name) values;
		script = text: "/bin/sh -e ${builtins.toFile "script" text}";
		render = unit: "[Unit]\n" + each "After" unit.after or [ ] + each "Before" unit.before or [ ] + each "Wants" unit.wants or [ ]
			+ lines unit.unitConfig or { }
			+ (if unit ? pathConfig then "[Path]\n" + lines unit.pathConfig else "[Service]\n" + lines unit.serviceConfig
				+ lib.optionalString (unit ? preStart) (line "ExecStartPre" (script unit.preStart)) + line "ExecStart" (script unit.script))
			+ "[Install]\n" + each "WantedBy" unit.wantedBy or [ ] + each "RequiredBy" unit.requiredBy or [ ];
		unitsOf = kind: lib.mapAttrs' (name: unit: lib.nameValuePair "${name}.${kind}" (render unit));
	in {
		options.services.userborn.enable = lib.mkEnableOption "userborn";
		config.system.build.toplevel = import ./system.nix {
			name = "web";
			buildPlatform = builtins.currentSystem;
			activate = config.system.activationScripts.colmena-chown-keys.text or "";
			units = unitsOf "service" config.systemd.services // unitsOf "path" config.systemd.paths;
		};
	};
	web = ./web.nix;
}`

func webWithModule(t *testing.T, module string) (*fixture.Fleet, *lab.Host) {
	f := fixture.New(t)
	nixtest.Nixpkgs(t, f.Deployer.Path("nixpkgs"))
	f.Deployer.WriteSystemNix()
	f.Deployer.WriteFile("hive.nix", unitsHive)
	f.Deployer.WriteFile("web.nix", module)
	h := f.Host(lab.Spec{Name: "web", Systemd: true})
	h.AwaitSettled()
	return f, h
}

const waitsForItsKey = `{
	deployment.keys.token = { text = "sesame"; uploadAt = "post-activation"; };
	systemd.services.app = {
		wantedBy = [ "multi-user.target" ]; wants = [ "token-key.service" ]; after = [ "token-key.service" ];
		serviceConfig = { Type = "oneshot"; RemainAfterExit = true; };
		script = "lab-note $(cat /run/keys/token)";
	};
}`

func TestAServiceThatWantsAPostActivationKey(t *testing.T) {
	f, h := webWithModule(t, waitsForItsKey)
	f.Apply(0).Says("the activation waits for token-key.service, so the keys go now")
	f.AssertOrder(h.Did(lab.ActivationStarted), lab.Event{Text: "sesame"}, h.Did(lab.ActivationEnded))
	f.Apply(0, "--reboot")
	f.AssertCount(2, lab.Event{Text: "sesame"})
	f.AssertCount(1, lab.Event{Kind: lab.ActivationStarted, Action: "switch"})
}

func TestAnActivationThatWaitsForAKeyThatIsNotSentSaysSo(t *testing.T) {
	f, _ := webWithModule(t, waitsForItsKey)
	run := f.StartApply("--no-keys")
	run.AwaitOutput("the activation waits for token-key.service, and this run uploads no keys")
	f.Deployer.Waggle("upload-keys").Expect(0)
	f.Finish(run, 0)
}

func TestAnEarlyKeyWhoseOwnerIsMadeByAService(t *testing.T) {
	f, h := webWithModule(t, `{
		deployment.keys.token = { text = "sesame"; user = "app"; };
		services.userborn.enable = true;
		systemd.services.userborn = {
			wantedBy = [ "sysinit.target" ]; requiredBy = [ "sysinit-reactivation.target" ];
			before = [ "sysinit.target" "sysinit-reactivation.target" ];
			unitConfig.DefaultDependencies = false;
			serviceConfig = { Type = "oneshot"; RemainAfterExit = true; };
			script = "sleep 0.5; echo app:x:900:100::/:/bin/false >>/etc/passwd";
		};
		systemd.services.app = {
			wantedBy = [ "multi-user.target" ];
			serviceConfig = { Type = "oneshot"; User = "app"; };
			script = "grep -q sesame /run/keys/token";
		};
	}`)
	h.Sh("chmod 755 /run/keys")
	f.Apply(0)
	fixture.AssertEqual(t, "the key's owner", h.Sh("stat -c %U /run/keys/token"), "app")
}
