package kinds

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// userManager stands for user@.service, which logind starts for a user who lingers.
const userManager = `[Service]
User=shop
Type=notify
Delegate=yes
RuntimeDirectory=user/1000
RuntimeDirectoryMode=0700
Environment=XDG_RUNTIME_DIR=/run/user/1000 SYSTEMD_UNIT_PATH=/etc/user-units SYSTEMD_GENERATOR_PATH=/nowhere SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/nowhere
ExecStart=/usr/lib/systemd/systemd --user
`

func TestAProfileReachesItsUsersSystemd(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web", Systemd: true, OtherUsers: []string{"shop"}, System: lab.System{Units: map[string]string{"manager.service": userManager}}})
	web.WriteFile("/etc/user-units/default.target", "[Unit]\n")
	web.WriteFile("/etc/user-units/shop.service", "[Unit]\nDefaultDependencies=no\n[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart="+lab.Path+"/lab-note restarted\n")
	web.Sh("systemctl start manager")
	const restart = "systemctl --user restart shop"
	write(f, "colmena.web = "+withoutSystem(`healthTimeout = 1;`+fixture.Checks("systemctl --user is-active shop")+fixture.Hook("after", "target", restart)+
		appProfile("1", `user = "shop"; activate = "`+restart+`";`)+homeProfile(lab.Home{User: "shop", Activate: restart}))+";")
	f.Apply(0).Ends(statuses{"web": "done", "web.home": "done"})
	f.AssertCount(4, fixture.Noted("restarted"))
}

func TestAProfilesUserNeedsNoHome(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web", User: "ops", Sudo: lab.SudoWantsPassword, OtherUsers: []string{"shop", "guest"}})
	web.Sh("mkdir -p -m 555 /var/empty; sed -i 's|/home/shop|/var/empty|; s|/home/guest|/var/empty|' /etc/passwd")
	release := func(version string) {
		write(f, "colmena.web = "+withoutSystem(`targetUser = "ops"; sudoPasswordCommand = [ "echo" `+lab.Quote(lab.Password)+" ];"+
			appProfile(version, `user = "shop"; activate = "./bin/start";`))+";",
			"colmena.guest = "+withoutSystem(`targetHost = "web"; targetUser = "guest";`+appProfile(version, ""))+";")
	}
	const folder = "/nix/var/nix/profiles/per-user/shop"

	release("1")
	// This login cannot become root.
	fixture.AssertContains(t, f.Apply(1, "--on", "guest").Says("guest has no writable home").Nodes["guest"].Hint, "install -d -o guest")
	f.Apply(0, "--on", "web").Ends(statuses{"web": "done"})
	f.Apply(0, "--on", "web").Ends(statuses{"web": "unchanged"})
	f.AssertCount(1, ranBy(web, "shop"))
	release("2")
	f.Apply(0, "--on", "web")
	web.Sh(`nix-env -p "$1/app" --delete-generations old; nix-collect-garbage -d`, folder)
	f.Deployer.Waggle("rollback", "--on", "web").Expect(0)
	assertEnds(t, web.StorePath(folder+"/app"), "app-1")
}

// runsOf counts the changes in a part's history.
func runsOf(f *fixture.Fleet, part string) int {
	return strings.Count(f.Deployer.Waggle("history", "--json", "--on", part).Expect(0).Stdout, `"run":`)
}

func TestOneHomeOnTwoMachines(t *testing.T) {
	f := newFleet(t)
	// Hosts that deploy have the deployer's folder, which stands in for the file server.
	hosts := f.Hosts(lab.Spec{Name: "a", User: "ann", Deploys: true}, lab.Spec{Name: "b", User: "ann", Deploys: true})
	home := f.Deployer.Path("home")
	f.Deployer.Sh(`chmod 755 .; install -d -o 1000 "$1"; mkdir flake; mv standins flake`, home)
	for _, h := range hosts {
		h.Sh(`sed -i "s|/home/ann|$1|" /etc/passwd`, home)
		// They were made from one image.
		h.WriteFile("/etc/machine-id", strings.Repeat("a", 32)+"\n")
	}
	release := func(profile string) {
		node := withoutSystem(`targetUser = "ann";` + profile)
		f.Deployer.WriteFile("flake/flake.nix", "{ outputs = _: { colmena = { a = "+node+"; b = "+node+"; }; }; }")
	}
	apply := func(args ...string) fixture.Run { return f.Apply(0, append(args, "-f", "./flake")...) }

	release(appProfile("1", `activate = "./bin/start"; profilePath = "`+home+`/app";`))
	apply("--on", "a")
	apply("--on", "b").Ends(statuses{"b": "done"})
	hosts[1].Sh(`nix-store --gc; test -e "$1/app/version"`, home)
	apply().Ends(statuses{"a": "unchanged", "b": "unchanged"})

	both := f.Rendezvous(2)
	for _, h := range hosts {
		h.OnActivate(lab.Activation{Gate: both})
	}
	apply("--force").Ends(statuses{"a": "done", "b": "done"})
	history := f.Deployer.Waggle("history", "--json", "-f", "./flake").Expect(0).Stdout
	fixture.AssertEqual(t, "the changes in both histories", strings.Count(history, `"run":`), 4)

	release(homeProfile(lab.Home{User: "ann", Directory: home}))
	apply("--on", "a")
	apply("--on", "b").Ends(statuses{"b": "done"})
	apply().Ends(statuses{"a": "unchanged", "b": "unchanged"})
	f.AssertCount(3, ranBy(hosts[1], "ann"))
}

func TestAUsersStateStaysWithItsMachine(t *testing.T) {
	f := newFleet(t)
	desk := f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
	write(f, "colmena.desk = "+withoutSystem(`targetUser = "ann";`+appProfile("1", `activate = "./bin/start";`))+";")
	f.Apply(0)
	for _, c := range []struct {
		change string
		runs   int
	}{
		{"hostname renamed", 1},
		{"hostname desk; echo 1111 >/etc/machine-id", 1},
		{"rm /etc/ssh/*.pub", 0},
	} {
		desk.Sh(c.change)
		fixture.AssertEqual(t, "the changes after "+c.change, runsOf(f, "desk"), c.runs)
	}
}

func TestAHomeThatMovesItsStateFolder(t *testing.T) {
	f := newFleet(t)
	desk := f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
	release := func(version, folder string) {
		home := lab.Home{User: "ann", Version: version, Files: map[string]string{"only-" + version: ""}}
		if folder != "" {
			home.Files[".bashrc"] = "export XDG_STATE_HOME=$HOME/" + folder
		}
		write(f, "colmena.desk = "+withoutSystem(`targetUser = "ann";`+homeProfile(home))+";")
	}
	deploy := func(version, folder string) {
		t.Helper()
		release(version, folder)
		f.Apply(0).Ends(statuses{"desk": "done"})
		f.Apply(0).Ends(statuses{"desk": "unchanged"})
		fixture.AssertEqual(t, "the home's files", desk.Sh("cd /home/ann; echo only-*"), "only-"+version)
	}
	deploy("1", "state")
	first := desk.CurrentHome("ann")
	deploy("2", "state")

	// By hand, home-manager starts afresh in the new folder.
	f.Deployer.Sh(`ssh ann@desk "PATH=\$PATH:$2 $1/activate; rm only-2"`, first, lab.NixBin)
	f.Deployer.Waggle("status", "--exit-code").Expect(3)
	deploy("3", "")
}

func TestAWrappedHomeThatMovesItsStateFolder(t *testing.T) {
	f := newFleet(t)
	desk := f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
	home := lab.Home{User: "ann", Files: map[string]string{".bashrc": "export XDG_STATE_HOME=$HOME/state"}}
	write(f, `deploy.nodes.desk = { hostname = "desk"; sshUser = "ann"; profiles.home.path = `+lab.DeployRS+".home-manager "+home.Expr()+"; };")
	f.Apply(0).Ends(statuses{"desk": "done"})
	f.Apply(0).Ends(statuses{"desk": "unchanged"})
	f.AssertCount(1, ranBy(desk, "ann"))
}

// Each root that a user makes sets off a garbage collection there.
func TestAUsersProfileBelowMinFree(t *testing.T) {
	f := newFleet(t)
	desk := f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent, NixConf: "min-free = 1000000000000000"})
	const profile = "/home/ann/app"
	for _, version := range []string{"1", "2"} {
		write(f, "colmena.desk = "+withoutSystem(`targetUser = "ann"; healthChecks.cmd = [ { cmd = [ "/bin/sh" (builtins.toFile "check" ": `+version+`") ]; } ];`+
			appProfile(version, `profilePath = "`+profile+`";`))+";")
		f.Apply(0)
	}
	desk.Sh(`nix-env -p "$1" --delete-generations old`, profile)
	f.Deployer.Waggle("rollback").Expect(0)
	assertEnds(t, desk.StorePath(profile), "app-1")
}
