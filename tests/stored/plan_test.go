package stored

import (
	"fmt"
	"strings"
	"testing"

	"waggle/plan"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// planned is a hive that uses most of what a plan of version 2 can hold.
func planned(routersStore string) string {
	node := func(name, system, deployment string) string {
		return fmt.Sprintf("%s.config = { system.build.toplevel = %s; deployment = { %s }; };\n", name, system, deployment)
	}
	plain := func(name string) string { return "import ./system.nix " + lab.System{}.Nix(name) }
	const member = `tags = [ "web" ]; maxUnavailable."web.system,spare" = 1; healthTimeout = 30;`
	return "{ outputs = _: { colmena = {\n" +
		node("router", plain("router"), `rollback.enable = true;`) +
		node("web", fixture.Specialised("web", lab.System{Version: "1"}), member+`copyVia = { node = "router"; store = `+lab.Quote(routersStore)+`; }; jumpHost = "router"; specialisation = "gpu";
			targetUser = "ops"; sudoPasswordCommand = [ "cat" "/tmp/password" ];
			keys.token = { keyCommand = [ "echo" "secret" ]; permissions = "0640"; };`+
			fixture.Checks("lab-note checked by $(id -un)")+
			fixture.Hook("before", "deployer", "lab-note $WAGGLE_NODE drained")+fixture.Hook("after", "target", "lab-note $WAGGLE_NODE back")+
			fmt.Sprintf(`profiles.app = { path = %s; user = "root"; activate = "./bin/start"; profilePath = "/nix/var/nix/profiles/app"; };`, lab.Package{}.Expr())+
			fmt.Sprintf(`profiles.home = { type = "home-manager"; user = "ann"; path = %s.activationPackage; };`, lab.Home{User: "ann"}.Expr())) +
		node("spare", plain("spare"), member) +
		node("laptop", plain("laptop"), `optional = true;`) +
		node("unselected", plain("unselected"), "") +
		"}; }; }"
}

func TestAPlanOfVersion2Applies(t *testing.T) {
	const saved = "/tmp/plan.json"
	f := newFleet(t)
	d := f.Deployer
	router, spare, laptop := f.Host(lab.Spec{Name: "router"}), f.Host(lab.Spec{Name: "spare"}), f.Host(lab.Spec{Name: "laptop"})
	web := f.Host(lab.Spec{Name: "web", Behind: router, User: "ops", Sudo: lab.SudoWantsPassword, OtherUsers: []string{"ann"}})
	laptop.StopSSH()
	d.WriteFile("/tmp/password", lab.Password+"\n")
	store := router.ServeStore("", web)
	d.WriteFile("flake.nix", planned(store))

	text := frozen(t, "../../plan/testdata/v2.json", func() string {
		// The plan then says that the limit holds web back.
		spare.StopSSH()
		d.Waggle("plan", "switch", "-o", saved, "--on", "router,web,laptop", "--take-over", "--prune-keys", "--install-bootloader",
			"--canary", "router", "--waves", "2,100%", "--soak", "1s", "--rollback-on-failure", "--parallel", "3").Expect(0)
		return d.ReadFile(saved)
	})
	d.Waggle("build").Expect(0)
	// All must come from the plan.
	d.Sh("rm flake.nix")
	p, err := plan.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	text = strings.ReplaceAll(text, p.Nodes["web"].CopyVia.Store, store)
	for _, h := range []*lab.Host{router, web} {
		text = strings.ReplaceAll(text, p.Nodes[h.Name].Look.State.BootID, h.BootID())
	}
	d.WriteFile(saved, withTodaysPaths(t, text, d.Machine, router.Machine, web.Machine))

	f.Apply(0, "--plan", saved).Ends(fixture.Statuses{"router": "done", "web": "done", "web.app": "done", "web.home": "done", "laptop": "unreachable"})
	assertEnds(t, router.Running(), "-router-1")
	assertEnds(t, web.Running(), "-web-1-gpu")
	assertEnds(t, web.Profile(), "-web-1")
	assertEnds(t, web.StorePath("/nix/var/nix/profiles/app"), "-app-1")
	assertEnds(t, web.CurrentHome("ann"), "-home-manager-generation")
	fixture.AssertEqual(t, "the key", web.Sh("stat -c %a /run/keys/token; cat /run/keys/token"), "640\nsecret")
	f.AssertOrder(router.Did(lab.ActivationEnded), spare.Did(lab.LoggedIn), fixture.Noted("web drained"), web.Did(lab.ActivationEnded),
		fixture.Noted("web back"), lab.Event{Action: "start"}, fixture.Noted("checked by ann"))
	f.AssertUntouched(spare, laptop)
}
