package boots

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// large gives a system with 3 MiB of its own.
func large(version string) lab.System {
	return lab.System{Version: version, Script: "head -c 3M /dev/urandom >data"}
}

const storeShortage = "the system does not fit into /nix: it needs 3.0 MiB, and has 1.0 MiB"

func TestASystemThatDoesNotFit(t *testing.T) {
	f := fixture.New(t)
	router, db := f.Node("router", ""), f.Node("db", `dependsOn = [ "router" ];`)
	f.SetSystem(large("2"), "db")
	undo := db.LeaveRoom(1024)
	fixture.AssertContains(t, f.Deployer.Waggle("plan").Output(), storeShortage, "hint: run nix-collect-garbage -d on the node", "1 in conflict")
	fixture.AssertContains(t, status(f), storeShortage)
	fixture.AssertContains(t, f.Deployer.Waggle("status", "--json").Stdout, `"storeFree": 1048576`)

	fixture.AssertContains(t, f.Deployer.Waggle("apply", "--push-first", "--reboot").Expect(2).Output(), "error: db: "+storeShortage, "no node was changed")
	f.AssertUntouched(router, db)
	f.Apply(1).Ends(fixture.Statuses{"router": "done", "db": "failed"}).Says(storeShortage)
	f.AssertUntouched(db)
	fixture.AssertEqual(t, "the free KiB", strings.TrimSpace(db.Sh("df -k --output=avail /nix/store | tail -n 1")), "1024")
	undo()
	f.Apply(0)
	f.AssertDeployed(db)
}

func TestOnlyWhatTheNodeLacksHasToFit(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("db", "")
	f.SetSystem(lab.System{Version: "1", KernelSize: 900})
	f.Apply(0)
	h.LeaveRoom(400)
	f.SetSystem(lab.System{Version: "2", KernelSize: 900})
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestTheHintNamesWagglesOwnRoots(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("db", "")
	for _, system := range []lab.System{large("1"), {Version: "2"}} {
		f.SetSystem(system)
		f.Apply(0)
	}
	h.Sh("nix-collect-garbage -d")
	h.LeaveRoom(1024)
	f.SetSystem(large("3"))
	hint := f.Apply(1).Says(storeShortage, "lets go of up to 4 MiB more").Nodes["db"].Hint
	_, command, _ := strings.Cut(hint, "before that, ")
	command, _, _ = strings.Cut(command, " lets go")
	h.Sh(command + "; nix-collect-garbage -d")
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestAStoreThatMayGiveWay(t *testing.T) {
	f := fixture.New(t)
	router, db := f.Node("router", ""), f.Add(lab.Spec{Name: "db", NixConf: "min-free = 3000000\nmax-free = 9000000"}, `dependsOn = [ "router" ];`)
	f.SetSystem(large("2"), "db")
	db.LeaveRoom(1024)
	fixture.AssertContains(t, f.Deployer.Waggle("plan").Expect(0).Stdout, "the system may not fit into /nix", "but Nix collects garbage below min-free")
	fixture.AssertContains(t, f.Deployer.Waggle("apply", "--push-first").Expect(2).Output(), "error: db: ", "No space left on device", "hint: run nix-collect-garbage", "no node was changed")
	f.AssertUntouched(router, db)

	db.LeaveRoom(8192)
	db.Sh("head -c 6M /dev/urandom >/tmp/garbage; nix-store --add /tmp/garbage")
	db.LeaveRoom(1024)
	// Nix collects after it has added a path.
	system := large("3")
	system.Packages = []string{"small"}
	f.SetSystem(system, "db")
	f.Apply(0)
	f.AssertDeployed(db)
}

func TestAKernelThatDoesNotFitNeverReachesTheInstaller(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", System: lab.System{KernelSize: 800}}, "")
	kernel := func(version string, limit int) lab.System {
		return lab.System{Version: version, Kernel: version, KernelSize: 800, ConfigurationLimit: limit}
	}
	f.SetSystem(kernel("7.1", 0))
	f.Apply(0)
	f.ClearEvents()
	const shortage = "its kernel does not fit into /boot: it needs 800 KiB, and has 4"
	for _, limit := range []int{0, 3} {
		f.SetSystem(kernel("7.2", limit))
		fixture.AssertContains(t, f.Deployer.Waggle("plan").Output(), shortage)
		fixture.AssertContains(t, status(f), shortage)
		f.Apply(1).Says(shortage, "lower the boot loader's configurationLimit")
		f.Apply(0, "push")
		f.Apply(1, "boot", "--force").Says(shortage)
	}
	f.AssertNone(h.Did(lab.ActivationStarted))
	f.Apply(0, "test")

	t.Log("each remedy of the hint works")
	f.SetSystem(kernel("7.2", 2))
	f.Apply(0)
	f.SetSystem(kernel("7.3", 0))
	f.Apply(1)
	h.Sh("nix-collect-garbage -d")
	f.Apply(0)
	f.AssertDeployed(h)
}
