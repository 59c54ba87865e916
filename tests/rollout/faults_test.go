package rollout

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// A fault is injected into a run, and gives what repairs it.
type fault struct {
	name   string
	inject func(f *fixture.Fleet, victim *lab.Host, run *lab.Process) (repair func())
}

var faults = []fault{
	{"dropped connection", func(_ *fixture.Fleet, h *lab.Host, _ *lab.Process) func() { h.DropConnections(); return nil }},
	{"killed sshd", func(_ *fixture.Fleet, h *lab.Host, _ *lab.Process) func() { h.StopSSH(); return h.StartSSH }},
	{"silent link", func(_ *fixture.Fleet, h *lab.Host, _ *lab.Process) func() { return h.Silence() }},
	{"power cut", func(_ *fixture.Fleet, h *lab.Host, _ *lab.Process) func() { h.PowerOff(); return h.PowerOn }},
	{"full disk", func(_ *fixture.Fleet, h *lab.Host, _ *lab.Process) func() { return h.FillDisk() }},
	{"killed worker", func(f *fixture.Fleet, _ *lab.Host, run *lab.Process) func() {
		// A job's first child is its worker. It may have ended by now.
		f.Deployer.Sh(`for job in $(pgrep -P "$1"); do kill -KILL $(pgrep -o -P "$job") || :; done`, strconv.Itoa(run.PID()))
		return nil
	}},
	{"killed script", func(_ *fixture.Fleet, _ *lab.Host, run *lab.Process) func() { run.Signal(syscall.SIGKILL); return nil }},
}

var faultSteps = strings.Fields("connect look read-keys lock copy before early-keys profile activate reboot verify keys health after")

// impatient makes ssh give up on a silent link soon, as the hive's timeouts do.
const impatient = "ConnectTimeout 3\nServerAliveInterval 1\nServerAliveCountMax 3\n"

// TestFaults injects a fault just after a step has begun. The cases go through
// every pair of fault and step, and the seed of each draws the rest.
// WAGGLE_SOAK is their number.
func TestFaults(t *testing.T) {
	t.Parallel()
	cases := len(faults)
	if text := os.Getenv("WAGGLE_SOAK"); text != "" {
		var err error
		if cases, err = strconv.Atoi(text); err != nil {
			t.Fatalf("WAGGLE_SOAK: %v", err)
		}
	}
	for seed := range cases {
		fault := faults[seed%len(faults)]
		step := faultSteps[(seed/len(faults)+2*seed%(2*len(faults))+4)%len(faultSteps)]
		t.Run(fmt.Sprintf("%d %s at %s", seed, fault.name, step), func(t *testing.T) {
			survive(t, fault, step, rand.New(rand.NewPCG(uint64(seed), 0)))
		})
	}
}

func survive(t *testing.T, fault fault, step string, random *rand.Rand) {
	f := fixture.New(t)
	options := `activationTimeout = 8; rebootTimeout = 12; healthTimeout = 6; keys.token.keyCommand = [ "echo" "sesame" ];` +
		hook("before", "target", "true") + hook("after", "target", "true") + check("test -s /run/keys/token && lab-note well")
	if random.IntN(2) == 0 {
		options += "rollback = { enable = true; timeout = 6; };"
	}
	router := f.Node("router", options)
	web := f.Add(lab.Spec{Name: "web", Behind: router}, `jumpHost = "router";`)
	if step == "reboot" || random.IntN(3) == 0 {
		f.SetSystem(lab.System{Kernel: "6.12"}, "router")
	}
	f.Deployer.WriteFile("/root/.ssh/config", impatient)
	script, shell := f.Compile("--reboot-if-needed"), lab.Shells[[]string{"dash", "bash", "ash", "mksh"}[random.IntN(4)]]
	system := f.Deployer.SystemOf("router")
	t.Logf("under %s, with %s", shell, f.Nodes["router"].Deployment)

	run := f.StartScript(shell, script, "--events", f.Deployer.Path("events"))
	for begun := false; !begun && !run.Ended(); time.Sleep(time.Millisecond) {
		events, _ := os.ReadFile(f.Deployer.Path("events"))
		begun = strings.Contains(string(events), fmt.Sprintf(`"node":"router","step":%q`, step))
	}
	time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
	repair := fault.inject(f, router, run)
	defer func() {
		if t.Failed() {
			t.Log(f.Deployer.Sh("ps axf -o pid,wchan,args | cut -c 1-160"))
		}
	}()
	result := run.Wait()
	t.Log(result.Output())
	if repair != nil {
		repair()
	}

	report := fixture.ReadReport(t, f.Deployer.Machine, fixture.ReportFile)
	allDone := report.Nodes["router"].Status == "done" && report.Nodes["web"].Status == "done"
	if result.Exit != 128+int(syscall.SIGKILL) {
		fixture.AssertEqual(t, "the exit code", result.Exit, map[bool]int{false: 1}[allDone])
	}
	if report.Nodes["router"].Status == "done" {
		f.Eventually("the router is up", func() bool { return router.Running() != "" })
		fixture.AssertOn(t, router, system)
	} else {
		f.AssertNone(web.Anything())
	}
	if report.Nodes["router"].Status == "rolled-back" {
		fixture.AssertOn(t, router, router.Initial)
	}
	if report.Nodes["web"].Status == "done" {
		f.AssertDeployed(web)
	}
	if web.Logins() > 0 {
		f.AssertOrder(lab.Event{Host: "router", Kind: lab.ActivationEnded, System: system}, noted("well"), web.Did(lab.LoggedIn))
	}

	// What the first run left under way ends by itself, a dead holder's lock too.
	f.Eventually("the router is free", func() bool {
		probe := f.Deployer.Run(script, "--dry-run", "--on", "router").Expect(0).Stdout
		return !strings.Contains(probe, "conflict") && !strings.Contains(probe, "undecided")
	})
	f.Finish(f.StartScript(shell, script), 0)
	f.AssertDeployed(router, web)
	fixture.AssertEqual(t, "the key", router.ReadFile("/run/keys/token"), "sesame\n")
}
