package kinds

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAMixedFleet(t *testing.T) {
	f := newFleet(t)
	d := f.Deployer
	router := f.Host(lab.Spec{Name: "router"})
	mac := f.Host(lab.Spec{Name: "mac", Behind: router, Kind: lab.Mac, User: "ops", Darwin: &lab.Darwin{}})
	desk := f.Host(lab.Spec{Name: "desk", Behind: router, Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
	vault := f.Host(lab.Spec{Name: "vault", Behind: router, User: "ops", Sudo: lab.SudoWantsPassword})
	d.WriteFile("/tmp/password", lab.Password)
	release := func(version string) {
		const behind = `jumpHost = "router"; rollback.enable = true;`
		system, check := lab.System{Version: version, Script: "echo " + version + " >edition"}, sickOn("/run/current-system/edition", "sick")
		write(f, "colmena = {",
			"router = "+nixos("router", system, "rollback.enable = true;"+check)+";",
			"mac = "+lab.Darwin{Version: version, Script: system.Script, Config: `deployment = { systemType = "darwin"; targetUser = "ops";` + behind + check + "};"}.Expr("mac")+";",
			"desk = "+withoutSystem(`targetUser = "ann"; dependsOn = [ "mac" ];`+behind+sickOn("~/.home-version", "sick")+homeProfile(lab.Home{User: "ann", Version: version}))+";",
			"vault = "+nixos("vault", system, `targetUser = "ops"; dependsOn = [ "desk" ]; sudoPasswordCommand = [ "cat" "/tmp/password" ];`+behind+check)+";",
			"};")
	}
	inPlace := func() [7]string {
		return [7]string{router.Running(), router.Profile(), mac.Running(), mac.Profile(), desk.CurrentHome("ann"), vault.Running(), vault.Profile()}
	}
	all := func(status string) statuses {
		return statuses{"router": status, "mac": status, "desk": status, "vault": status}
	}

	release("1")
	f.Apply(0).Ends(all("done"))
	f.AssertOrder(router.Did(lab.ActivationEnded), activated(mac), ranBy(mac, "root"), activated(desk), ranBy(desk, "ann"), activated(vault))
	assertEnds(t, mac.Running(), "darwin-system-1")
	first := inPlace()
	f.ClearEvents()
	f.Apply(0).Ends(all("unchanged"))
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted})
	d.Waggle("status", "--exit-code").Expect(0)

	release("sick")
	for _, name := range []string{"router", "mac", "desk", "vault"} {
		f.Apply(1, "--on", name).Ends(statuses{name: "rolled-back"}).Stops(name, "health")
	}
	f.AssertCount(2, ranBy(desk, "ann"))
	fixture.AssertEqual(t, "what is in place", inPlace(), first)
	fixture.AssertEqual(t, "the home's file", desk.ReadFile("/home/ann/.home-version"), "1")

	release("2")
	fixture.AssertContains(t, d.Waggle("plan", "-o", "/tmp/plan.json").Expect(0).Output(), "~/.home-version")
	f.Apply(0, "--plan", "/tmp/plan.json").Ends(all("done"))
	fixture.AssertEqual(t, "the home's file", desk.ReadFile("/home/ann/.home-version"), "2")

	f.ClearEvents()
	d.Waggle("rollback").Expect(0)
	f.AssertOrder(vault.Did(lab.ActivationEnded), ranBy(desk, "ann"), ranBy(mac, "root"), activated(router))
	fixture.AssertEqual(t, "what is in place", inPlace(), first)
	fixture.AssertContains(t, d.Waggle("history", "--on", "mac,desk").Expect(0).Stdout, "rolled-back", "rollback")

	d.Waggle("bundle", "-o", "/tmp/bundle").Expect(0)
	f.Finish(f.StartScript(lab.Shells["dash"], "/tmp/bundle/deploy"), 0).Ends(all("done"))
	assertEnds(t, mac.Running(), "darwin-system-2")
}

func TestMacsAndHomesJoinOnlyByName(t *testing.T) {
	f := newFleet(t)
	f.Host(lab.Spec{Name: "web"})
	mac := f.Host(lab.Spec{Name: "mac", Kind: lab.Mac})
	desk := f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
	write(f, "nixosConfigurations.web = "+nixos("web", lab.System{}, `dependsOn = [ "mac" ];`)+";",
		"darwinConfigurations.mac = "+lab.Darwin{}.Expr("mac")+";",
		`homeConfigurations."ann@desk" = `+lab.Home{User: "ann"}.Expr()+";")

	f.Apply(0).Ends(statuses{"web": "done"})
	f.Apply(0, "--on", "*").Ends(statuses{"web": "unchanged"})
	f.AssertNone(mac.Anything(), desk.Anything())
	f.Apply(0, "--on", "web,mac,ann@desk").Ends(statuses{"web": "unchanged", "mac": "done", "ann@desk": "done"}).Says("Layer 2: web")
	f.Apply(0, "-f", ".#darwinConfigurations").Ends(statuses{"mac": "unchanged"})
	f.Apply(0, "-f", ".#homeConfigurations").Ends(statuses{"ann@desk": "unchanged"})
}
