package kinds

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestProfilesBesideASystem(t *testing.T) {
	f := newFleet(t)
	d := f.Deployer
	web, db := f.Host(lab.Spec{Name: "web", User: "ops", OtherUsers: []string{"app", "ann"}}), f.Host(lab.Spec{Name: "db"})
	release := func(version, command string) {
		write(f, "colmena = {", "db = "+nixos("db", lab.System{}, `dependsOn = [ "web" ];`)+";",
			"web = "+nixos("web", lab.System{Version: version}, `targetUser = "ops"; keys.k.text = "k";`+homeProfile(lab.Home{User: "ann", Version: version})+
				appProfile(version, `user = "app"; profilePath = "/home/app/it's here/current"; activate = `+lab.Quote(command)+";"))+"; };")
	}
	version := func() string { return web.ReadFile("/home/app/it's here/current/version") }

	release("1", "./bin/start\nlab-note \"$PROFILE\"")
	f.Apply(0).Ends(statuses{"web": "done", "web.app": "done", "web.home": "done", "db": "done"})
	f.AssertOrder(activated(web), ranBy(web, "app"), fixture.Noted("/home/app/it's here/current"), ranBy(web, "ann"), activated(db))
	f.Apply(0, "--on", "web").Ends(statuses{"web": "unchanged", "web.app": "unchanged", "web.home": "unchanged"})
	d.Waggle("plan", "--on", "web.app", "--force", "-o", "/tmp/plan.json").Expect(0)
	fixture.AssertContains(t, d.Waggle("explain", "/tmp/plan.json", "--node", "web.app").Expect(0).Stdout, "app is reached by: sudo -u app -H -- /bin/sh")
	fixture.AssertContains(t, d.Waggle("compile").Expect(0).Stdout, "#     deploys: home-manager, as ann\n", `#     activates with: "./bin/start\nlab-note`)
	fixture.AssertEqual(t, "who runs a command", strings.Count(d.Waggle("exec", "--on", "web", "--", "echo by-$(id -un)").Expect(0).Output(), "by-"), 1)
	fixture.AssertContains(t, d.Waggle("exec", "--on", "web.app", "--", "echo by-$(id -un)").Expect(0).Output(), "by-app")

	release("1", "lab-note second")
	d.Waggle("status", "--exit-code").Expect(3)
	f.Apply(0, "--on", "web.app").Ends(statuses{"web.app": "done"}).Says("its activate command has changed")

	release("2", "lab-note third")
	f.ClearEvents()
	f.Apply(0, "dry-activate", "--on", "web.app,web.home").Says("would run: lab-note third")
	f.AssertNone(fixture.Noted("third"), lab.Event{Action: "switch"})
	f.Apply(0, "--on", "web.app").Ends(statuses{"web.app": "done"})
	fixture.AssertEqual(t, "the version", version(), "2")

	// Only Waggle's own root still holds the earlier package.
	web.Sh(`nix-env -p "$1" --delete-generations old; nix-store --gc`, "/home/app/it's here/current")
	d.Waggle("rollback", "--on", "web.app").Expect(0)
	f.AssertOrder(fixture.Noted("third"), fixture.Noted("second"))
	fixture.AssertEqual(t, "the version", version(), "1")

	web.OnActivate(lab.Activation{Exit: 1, Once: true})
	f.Apply(1, "--on", "web.system").Ends(statuses{"web": "failed"}).Says("--on 'web.system'")
	f.Apply(0, "--on", "web", "--reboot").Ends(statuses{"web": "done", "web.app": "done", "web.home": "done"})
	f.AssertCount(1, web.Did(lab.Booted))
}

func TestAFailedActivationOfAProfileIsNotForgotten(t *testing.T) {
	f := newFleet(t)
	box := f.Host(lab.Spec{Name: "box", Kind: lab.PlainLinux})
	write(f, "colmena.box = "+withoutSystem(appProfile("1", `activate = "test -e /ready\n./bin/start";`))+";")
	f.Apply(1).Stops("box", "activate").Says("the activation exited 1")
	f.AssertNone(activated(box))
	box.PowerOn()
	f.Apply(1).Stops("box", "activate")
	box.WriteFile("/ready", "")
	f.Apply(0).Ends(statuses{"box": "done"})
	f.Apply(0).Ends(statuses{"box": "unchanged"})
	fixture.AssertEqual(t, "the version", box.ReadFile("/nix/var/nix/profiles/per-user/root/app/version"), "1")
}

func TestAProfileCalledSystemLeavesNixOSAlone(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web"})
	write(f, "colmena.web = "+withoutSystem("profiles.system.path = "+lab.Package{}.Expr()+";")+";")
	f.Apply(0).Ends(statuses{"web": "done"})
	f.AssertUntouched(web)
	assertEnds(t, web.StorePath("/nix/var/nix/profiles/per-user/root/system"), "app-1")
}

func TestAHomeIsJudgedByWhatWasActivated(t *testing.T) {
	for name, kind := range map[string]lab.HostKind{"on Linux": lab.PlainLinux, "on a Mac": lab.Mac} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t)
			desk := f.Host(lab.Spec{Name: "desk", Kind: kind, User: "ann", Sudo: lab.SudoAbsent})
			home := desk.HomeOf("ann")
			release := func(h lab.Home) {
				if h.User, h.Directory = "ann", home; kind == lab.Mac {
					h.Platform = lab.MacPlatform
				}
				write(f, "colmena.desk = "+withoutSystem(`targetUser = "ann";`+homeProfile(h))+";")
			}

			release(lab.Home{Old: true, Files: map[string]string{"old": "old"}})
			f.Apply(0).Ends(statuses{"desk": "done"})
			old := desk.CurrentHome("ann")
			release(lab.Home{Version: "2", Files: map[string]string{"note": "new"}})
			desk.WriteFile(home+"/note", "mine")
			f.Apply(1).Stops("desk", "activate").Says("clobbered")
			fixture.AssertEqual(t, "the generation", desk.CurrentHome("ann"), old)
			desk.Sh(`rm "$1/note"`, home)
			f.Apply(0).Ends(statuses{"desk": "done"})
			fixture.AssertEqual(t, "the files", desk.Sh(`cd "$1"; cat note; ls`, home), "newnote")

			f.Deployer.Sh(`ssh ann@desk "PATH=\$PATH:$2 $1/activate"`, old, lab.NixBin)
			f.Deployer.Waggle("status", "--exit-code").Expect(3)
			f.Apply(0).Ends(statuses{"desk": "done"})
			fixture.AssertEqual(t, "root's state", desk.Sh("ls /nix/var"), "nix")
		})
	}
}

func TestAWrongPasswordIsTriedOnceForAllProfiles(t *testing.T) {
	f := newFleet(t)
	f.Host(lab.Spec{Name: "web", User: "ops", Sudo: lab.SudoWantsPassword, OtherUsers: []string{"app", "ann"}})
	write(f, "colmena.web = "+nixos("web", lab.System{}, `targetUser = "ops"; sudoPasswordCommand = [ "echo" "wrong" ];`+
		appProfile("1", `user = "app";`)+homeProfile(lab.Home{User: "ann"}))+";")
	table := f.Deployer.Waggle("history", "--json").Expect(1).Stdout
	fixture.AssertEqual(t, "the parts that were spared", strings.Count(table, "is not tried again"), 2)
}

func TestNodesOfOneMachineTakeTurns(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web"})
	app := withoutSystem(`targetHost = "web";` + appProfile("1", `activate = "./bin/start";`))
	write(f, "colmena = { web = "+nixos("web", lab.System{}, "")+"; one = "+app+"; two = "+app+"; };")
	fixture.AssertContains(t, f.Deployer.Waggle("apply").Expect(2).Stderr, "one and two", "the other's profile")

	gate := f.Gate()
	web.OnActivate(lab.Activation{Gate: gate})
	run := f.StartApply("--on", "web,one")
	gate.Await(1)
	fixture.AssertEqual(t, "logins during the first turn", web.Logins(), 1)
	gate.Open()
	f.Finish(run, 0).Ends(statuses{"web": "done", "one": "done"})
	fixture.AssertEqual(t, "activations at once", f.Events().MostAtOnce(), 1)
	f.Apply(1, "--on", "two").Says("this machine is the node one of the hive")
}

func TestProfilesWithLikeNamesHaveSeparateGenerations(t *testing.T) {
	f := newFleet(t)
	f.Host(lab.Spec{Name: "box", Kind: lab.PlainLinux})
	for _, version := range []string{"1", "2"} {
		other := strings.Replace(appProfile(version, `activate = "true";`), "profiles.app", "profiles.app-2", 1)
		write(f, "colmena.box = "+withoutSystem(appProfile("1", `activate = "true";`)+other)+";")
		f.Apply(0)
	}
	history := f.Deployer.Waggle("history", "box.app", "--json").Expect(0).Stdout
	fixture.AssertEqual(t, "the changes of app in "+history, strings.Count(history, `"action"`), 1)
}
