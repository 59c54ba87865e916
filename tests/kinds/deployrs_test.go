package kinds

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func wrappedNixOS(name string, system lab.System) string {
	return lab.DeployRS + ".nixos " + nixos(name, system, "")
}

func wrappedApp(version string) string {
	return lab.DeployRS + ".custom " + lab.Package{Version: version}.Expr() + ` "./bin/start"`
}

func TestAFlakeOfDeployRS(t *testing.T) {
	f := newFleet(t)
	d := f.Deployer
	web := f.Host(lab.Spec{Name: "web", Port: 2222, User: "ops", OtherUsers: []string{"app", "ann"}})
	mac := f.Host(lab.Spec{Name: "mac", Behind: web, Kind: lab.Mac, User: "ops", Sudo: lab.SudoWantsPassword, Darwin: &lab.Darwin{}})
	release := func(version, kernel string) {
		write(f, fmt.Sprintf(`deploy = {
			sshUser = "ops";
			user = "root";
			nodes.front = {
				hostname = "web";
				sshOpts = [ "-p 2222" ];
				profilesOrder = [ "system" "home" ];
				profiles.system.path = %s;
				profiles.home = { user = "ann"; path = %s; };
				profiles.app = { user = "app"; path = %s; };
			};
			nodes.mac = { hostname = "mac"; jumpHost = "front"; dependsOn = [ "front.app" ]; interactiveSudo = true; profiles.system.path = %s; };
		};`, wrappedNixOS("web", lab.System{Version: version, Kernel: kernel}), lab.DeployRS+".home-manager "+lab.Home{User: "ann", Version: version}.Expr(),
			wrappedApp(version), lab.DeployRS+".darwin "+lab.Darwin{Version: version}.Expr("mac")))
	}
	typing := func(args ...string) lab.Result {
		p := d.Start(lab.Cmd{Args: append([]string{f.WagglePath()}, args...), Terminal: true})
		p.AwaitOutput("Password for sudo")
		p.Type(lab.Password + "\r")
		return p.Wait()
	}

	release("1", "")
	fixture.AssertContains(t, d.Waggle("apply").Expect(2).Stderr, "interactiveSudo needs a terminal")
	typing("apply").Expect(0)
	f.AssertOrder(activated(web), ranBy(web, "ann"), ranBy(web, "app"), ranBy(mac, "root"))
	fixture.AssertContains(t, web.Profile(), "activatable-nixos-system-web-1")
	fixture.AssertContains(t, mac.Profile(), "activatable-darwin-system-1")
	running := web.Running()
	f.ClearEvents()
	typing("status", "--exit-code").Expect(0)
	f.Apply(0, "--on", "front").Ends(statuses{"front": "unchanged", "front.home": "unchanged", "front.app": "unchanged"})
	f.AssertNone(activated(web))

	release("2", "6.99")
	fixture.AssertContains(t, d.Waggle("plan", "--on", "front.system").Expect(0).Output(), "reboot pending: kernel")
	f.Apply(0, "--on", "front", "--reboot-if-needed").Ends(statuses{"front": "done", "front.home": "done", "front.app": "done"})
	f.Apply(0, "--on", "front.system", "--reboot-if-needed").Ends(statuses{"front": "unchanged"})
	f.AssertCount(1, web.Did(lab.Booted))
	assertEnds(t, web.Booted(), "nixos-system-web-2")

	d.Waggle("rollback", "--on", "front").Expect(0)
	fixture.AssertEqual(t, "the system", web.Running(), running)
	fixture.AssertEqual(t, "the home's file", web.ReadFile("/home/ann/.home-version"), "1")

	release("3", "")
	f.Apply(0, "test", "--on", "front.system").Ends(statuses{"front": "done"})
	f.Apply(0, "test", "--on", "front.system").Ends(statuses{"front": "unchanged"})
	fixture.AssertContains(t, web.Profile(), "activatable-nixos-system-web-1")
}

func TestAWrappedHomeThatWasSwitchedByHand(t *testing.T) {
	for _, profile := range []string{"home", "home-manager"} {
		t.Run(profile, func(t *testing.T) {
			f := newFleet(t)
			desk := f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
			release := func(version string) {
				write(f, `deploy.nodes.desk = { hostname = "desk"; sshUser = "ann"; `+sickOn("~/.home-version", "sick")+
					"profiles."+profile+".path = "+lab.DeployRS+".home-manager "+lab.Home{User: "ann", Version: version}.Expr()+"; };")
			}
			release("1")
			f.Apply(0)
			first := desk.CurrentHome("ann")
			release("2")
			f.Apply(0).Ends(statuses{"desk": "done"})
			f.Apply(0).Ends(statuses{"desk": "unchanged"})

			f.Deployer.Sh(`ssh ann@desk "PATH=\$PATH:$2 $1/activate"`, first, lab.NixBin)
			f.Deployer.Waggle("status", "--exit-code").Expect(3)
			release("sick")
			f.Apply(1).Ends(statuses{"desk": "rolled-back"})
			fixture.AssertEqual(t, "the generation", desk.CurrentHome("ann"), first)
		})
	}
}

func TestTheRollbacksOfDeployRS(t *testing.T) {
	for name, c := range map[string]struct{ settings, failed, lockedOut string }{
		"both":       {"", "rolled-back", "rolled-back"},
		"only auto":  {"magicRollback = false;", "rolled-back", "failed"},
		"only magic": {"autoRollback = false;", "failed", "rolled-back"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t)
			web := f.Host(lab.Spec{Name: "web"})
			release := func(version string) {
				write(f, `deploy.nodes.web = { hostname = "web"; user = "root"; confirmTimeout = 2; activationTimeout = 10; `+c.settings+
					"profiles.system.path = "+wrappedNixOS("web", lab.System{Version: version})+"; };")
			}
			ends := func(status, before, after string) {
				t.Helper()
				if status == "rolled-back" {
					after = before
				}
				assertEnds(t, web.Running(), after)
				assertEnds(t, web.Profile(), after)
			}
			release("1")
			web.OnActivate(lab.Activation{Exit: 2, Once: true})
			f.Apply(1).Ends(statuses{"web": c.failed})
			ends(c.failed, web.Initial, "web-1")
			f.Apply(0)

			release("2")
			gate := f.Gate()
			web.OnActivate(lab.Activation{Gate: gate, SSH: lab.SSHStopped})
			run := f.StartApply()
			gate.Await(1)
			web.OnActivate(lab.Activation{SSH: lab.SSHRestarted})
			gate.Open()
			if result := f.Finish(run, 1); c.lockedOut == "rolled-back" {
				result.Ends(statuses{"web": c.lockedOut})
			}
			ends(c.lockedOut, "web-1", "web-2")
		})
	}
}

func TestTheOtherSettingsOfDeployRS(t *testing.T) {
	f := newFleet(t)
	d := f.Deployer
	cache := "require-sigs = false\nsubstituters = file://" + d.Path("cache")
	near := f.Host(lab.Spec{Name: "near", User: "ops", Sudo: lab.SudoWantsPassword, OtherUsers: []string{"app"}})
	f.Hosts(lab.Spec{Name: "fast", Deploys: true, NixConf: cache}, lab.Spec{Name: "slow", Deploys: true, NixConf: cache})
	builder := f.Host(lab.Spec{Name: "builder"})
	write(f, `deploy = { sshUser = "root"; nodes = {
		near = { hostname = "near"; sshUser = "ops"; user = "app"; sudo = "doas -u"; interactiveSudo = true; profiles.app.path = `+wrappedApp("1")+`; };
		fast = { hostname = "fast"; fastConnection = true; profiles.app.path = `+wrappedApp("1")+`; };
		slow = { hostname = "slow"; profiles.app.path = `+wrappedApp("1")+`; };
		builder = { hostname = "builder"; remoteBuild = true; profiles.app.path = `+wrappedApp("2")+"; }; }; };")

	built := f.Apply(0, "--on", "builder").Nodes["builder"].System
	f.AssertCount(1, ranBy(builder, "root"))
	d.Run("test", "-e", built).Expect(1)

	app := strings.Fields(d.Waggle("build", "--on", "slow").Expect(0).Stdout)[1]
	d.Nix("copy", "--to", "file://"+d.Path("cache"), app).Expect(0)
	for name, want := range map[string]bool{"fast": false, "slow": true} {
		fixture.AssertEqual(t, "whether "+name+" fetched from its cache", f.Apply(0, "--on", name).Nodes[name].Copy.Sent == 0, want)
	}

	d.Waggle("bundle", "--on", "near", "-o", "/tmp/bundle").Expect(0)
	run := d.Start(lab.Cmd{Args: []string{"sh", "/tmp/bundle/deploy"}, Terminal: true})
	run.AwaitOutput("Password for sudo")
	run.Type(lab.Password + "\r")
	run.Wait().Expect(0)
	f.AssertCount(1, ranBy(near, "app"))
}

func TestDeployRSAsADerivation(t *testing.T) {
	f := newFleet(t)
	d := f.Deployer
	web := f.Host(lab.Spec{Name: "web", OtherUsers: []string{"app"}})
	compiler := d.Sh(`mkdir -p /tmp/compiler/bin; cp "$1" /tmp/compiler/bin; cp -R "$2/nix" waggle; nix-store --add /tmp/compiler`, f.WagglePath(), lab.Source())
	write(f, "nixosConfigurations.web = "+nixos("web", lab.System{}, "")+";",
		`deploy.nodes.web = { hostname = "web"; sshUser = "root"; profiles.system.path = `+wrappedNixOS("web", lab.System{})+
			`; profiles.app = { user = "app"; path = `+wrappedApp("1")+"; }; };",
		fmt.Sprintf(`packages.%[1]s = let make = on: import ./waggle/deploy { } { inherit on; system = %[1]q; hive = self.deploy; compiler = %[2]q; };
			in {
				all = make null;
				app = make "web.app";
				bare = import ./waggle/deploy { } { on = "web.system"; system = %[1]q; hive = self.nixosConfigurations; compiler = %[2]q; };
			};`, lab.NativePlatform, compiler))

	fixture.AssertContains(t, d.Waggle("check").Expect(0).Stderr, "-f '.#deploy'")
	d.Nix("build", "--no-link", ".#bare").Expect(0)
	d.Nix("run", ".#app").Expect(0)
	fixture.AssertOn(t, web, web.Initial)
	d.Nix("run", ".#all").Expect(0)
	f.AssertCount(1, ranBy(web, "app"))
	f.Apply(0, "-f", ".#deploy").Ends(statuses{"web": "unchanged", "web.app": "unchanged"})
}

func TestATrialBootOfAWrappedSystem(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web"})
	release := func(version string) {
		write(f, `deploy.nodes.web = { hostname = "web"; sshUser = "root"; profiles.system.path = `+wrappedNixOS("web", lab.System{Version: version, Kernel: "6.1" + version})+"; };")
	}
	release("1")
	f.Apply(0, "--reboot").Says("a trial boot: unless it is confirmed")
	running, profile := web.Running(), web.Profile()
	fixture.AssertContains(t, profile, "activatable-nixos-system-web-1")
	release("2")
	web.BreakBoot("2", lab.Panics)
	f.Apply(1, "--reboot").Ends(statuses{"web": "rolled-back"})
	fixture.AssertEqual(t, "what runs, what boots and the profile", web.Running()+web.BootDefault()+web.Profile(), running+running+profile)
	fixture.AssertEqual(t, "the traces", len(web.BootTraces()), 0)
}
