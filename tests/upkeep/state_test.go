package upkeep

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const reverts = "rollback.enable = true;"

// brokenOnce fails on the version bad alone.
var brokenOnce = "healthTimeout = 1;" + fixture.Checks("! readlink /run/current-system | grep -q -- -bad")

// assertState wants the versions that a host runs, has in its profile and would boot, such as "3 2 2".
func assertState(t *testing.T, h *lab.Host, want string) {
	t.Helper()
	version := func(system string) string { return system[strings.LastIndex(system, "-")+1:] }
	fixture.AssertEqual(t, "what "+h.Name+" runs, holds and boots", fmt.Sprint(version(h.Running()), " ", version(h.Profile()), " ", version(h.BootDefault())), want)
}

// deploy gives every node that version.
func deploy(f *fixture.Fleet, version string, exit int, args ...string) fixture.Run {
	f.SetSystem(lab.System{Version: version})
	return f.Apply(exit, args...)
}

func TestALoaderThatWouldStartAnotherSystemFailsTheNode(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	h.PinBootDefault()
	for range 2 {
		deploy(f, "1", 1, "boot").Stops("web", "activate").Says("its boot loader would start "+h.Initial, "the EFI variable LoaderEntryDefault", "bootctl set-default")
	}
	fixture.AssertEqual(t, "the status", ask(t, f.Deployer, 0, "status")["web"].Verdict, "differs")
	f.Apply(1, "--reboot")
	run(f, 1, "reboot").Says("LoaderEntryDefault")
	f.AssertNone(h.Did(lab.RebootRequested))

	h.UnpinBootDefault()
	f.Apply(0, "boot")
	assertState(t, h, "0 1 1")
	h.SpendBootCounter()
	f.Apply(1, "boot").Says("the boot counter of", "is spent")
	assertState(t, h, "0 1 0")
}

func TestAFallenBackBootFailsItsRetryToo(t *testing.T) {
	f := fixture.New(t)
	router, server := f.Node("router", ""), f.Node("server", `dependsOn = [ "router" ];`)
	deploy(f, "1", 0, "boot")
	router.OnReboot(lab.Reboot{OldSystem: true})
	stopped := fixture.Statuses{"router": "failed", "server": "skipped"}
	retry := printedRetry(t, run(f, 1, "reboot", "--if-needed").Ends(stopped))
	for _, since := range []string{":", "touch -h /run/current-system"} {
		router.Sh(since)
		f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{"sh", "-c", retry}}), 1).Ends(stopped).Says("it came back on")
	}
	f.AssertNone(server.Did(lab.RebootRequested))
}

func TestEveryWayBackRestoresATest(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", reverts+brokenOnce)
	deploy(f, "2", 0)
	deploy(f, "3", 0, "test")
	for _, flags := range [][]string{{"--reboot"}, nil} {
		deploy(f, "bad", 1, flags...).Ends(fixture.Statuses{"web": "rolled-back"}).Says("its next boot is as before")
		assertState(t, h, "3 2 2")
	}

	deploy(f, "3", 0)
	f.Deployer.Sh(`cp "$1" /tmp/r.json`, fixture.ReportFile)
	run(f, 0, "rollback").Ends(fixture.Statuses{"web": "done"})
	assertState(t, h, "3 2 2")
	run(f, 0, "rollback").Ends(fixture.Statuses{"web": "unchanged"})
	f.Apply(0)
	f.Apply(0, "--rollback", "/tmp/r.json").Ends(fixture.Statuses{"web": "done"})
	assertState(t, h, "3 2 2")

	deploy(f, "4", 0)
	h.Sh("nix-collect-garbage --delete-old")
	run(f, 0, "rollback")
	assertState(t, h, "3 2 2")
}

func TestAStagedSystemThatFailsItsBootDoesNotBootAgain(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", reverts+brokenOnce)
	deploy(f, "bad", 0, "boot")
	run(f, 1, "reboot").Ends(fixture.Statuses{"web": "rolled-back"}).Says("and boots that next")
	assertState(t, h, "0 0 0")
}

func TestANodeThatBootsAnotherToolsProfileKeepsDoingSo(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", reverts+brokenOnce)
	deploy(f, "theirs", 0, "push")
	h.Sh(`mkdir "$1"; nix-env --profile "$1/theirs" --set "$2"; "$2/bin/switch-to-configuration" switch`, lab.OtherProfiles, f.Deployer.SystemOf("web"))
	for _, flags := range [][]string{nil, {"--reboot"}} {
		deploy(f, "bad", 1, flags...).Ends(fixture.Statuses{"web": "rolled-back"})
		assertState(t, h, "theirs 0 theirs")
	}
	run(f, 0, "reboot")
	deploy(f, "1", 0)
	run(f, 0, "rollback")
	assertState(t, h, "theirs 0 theirs")
}
