package record

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const (
	machineID   = "/etc/machine-id"
	productUUID = "/sys/class/dmi/id/product_uuid"
)

// giveMachineID gives a host the machine id that repeats one digit.
func giveMachineID(h *lab.Host, digit string) { h.WriteFile(machineID, strings.Repeat(digit, 32)+"\n") }

// replaceHostKey has a host's sshd show a new key.
func replaceHostKey(h *lab.Host) {
	h.Sh(`rm "$1" "$1.pub"; ssh-keygen -q -t ed25519 -N '' -f "$1"`, "/etc/ssh/ssh_host_ed25519_key")
	h.StartSSH()
}

// replaceTrustedHostKey also has the deployer forget the old key.
func replaceTrustedHostKey(f *fixture.Fleet, h *lab.Host) {
	replaceHostKey(h)
	f.Deployer.WriteFile("/root/.ssh/known_hosts", "")
}

// deployStorage deploys the node storage, and then declares web-5 with the same targetHost.
func deployStorage(f *fixture.Fleet, h *lab.Host) {
	f.Declare("storage", "")
	f.Apply(0)
	f.Deployer.WriteFile(tokenSource, "sesame")
	f.Declare("web-5", "targetHost = "+lab.Quote(h.Name)+";"+keyed+drains)
	f.ClearEvents()
}

// assertWeb5IsRefused fails the test unless deploying web-5 leaves the host as storage.
func assertWeb5IsRefused(t *testing.T, f *fixture.Fleet, h *lab.Host) {
	t.Helper()
	run := f.Apply(1, "--on", "web-5").Ends(fixture.Statuses{"web-5": "failed"})
	fixture.AssertContains(t, run.Nodes["web-5"].Cause, "storage")
	fixture.AssertContains(t, run.Nodes["web-5"].Hint, "--take-over")
	f.AssertNone(h.Did(lab.ActivationStarted), fixture.Noted("drain web-5"))
	f.AssertDeployed(h)
	fixture.AssertEqual(t, "storage has the key of web-5", h.Exists(tokenPath), false)
}

func TestAnotherNodesMachineIsReplacedOnlyWithTakeOver(t *testing.T) {
	f := fixture.New(t)
	h := f.Host(lab.Spec{Name: "storage"})
	deployStorage(f, h)
	assertWeb5IsRefused(t, f, h)
	f.Deployer.Waggle("upload-keys", "--on", "web-5").Expect(1)
	fixture.AssertEqual(t, "upload-keys gave storage the key of web-5", h.Exists(tokenPath), false)

	f.Apply(0, "--on", "web-5", "--take-over")
	f.Apply(1, "--on", "storage").Says("--take-over")
	fixture.AssertOn(t, h, f.Deployer.SystemOf("web-5"))
}

func TestARenamedNodeIsDeployedWithAWarning(t *testing.T) {
	f := fixture.New(t)
	h := f.Host(lab.Spec{Name: "machine"})
	f.Declare("postbox", `targetHost = "machine";`)
	f.Apply(0)
	delete(f.Nodes, "postbox")
	f.Declare("mail", `targetHost = "machine";`)
	warns := func(run fixture.Run) bool {
		for line := range strings.Lines(run.Output()) {
			if strings.Contains(line, "warning") && strings.Contains(line, "postbox") {
				return true
			}
		}
		return false
	}
	fixture.AssertEqual(t, "the first run warns of the old name", warns(f.Apply(0)), true)
	fixture.AssertOn(t, h, f.Deployer.SystemOf("mail"))
	fixture.AssertEqual(t, "the next run warns of the old name", warns(f.Apply(0)), false)
}

func TestANewMachineIDOrHostKeyAloneIsTheSameMachine(t *testing.T) {
	f := fixture.New(t)
	h := f.Host(lab.Spec{Name: "storage"})
	giveMachineID(h, "a")
	deployStorage(f, h)

	giveMachineID(h, "b")
	assertWeb5IsRefused(t, f, h)
	giveMachineID(h, "a")
	replaceTrustedHostKey(f, h)
	assertWeb5IsRefused(t, f, h)
}

// A clone is its original's disk under another identity, so one host can play both.
func TestACloneDoesNotPassForItsOriginal(t *testing.T) {
	t.Parallel()
	for name, clone := range map[string]func(*fixture.Fleet, *lab.Host){
		"another machine id and host key": func(f *fixture.Fleet, h *lab.Host) {
			giveMachineID(h, "b")
			replaceTrustedHostKey(f, h)
		},
		"another product uuid": func(_ *fixture.Fleet, h *lab.Host) {
			h.WriteFile(productUUID, "22222222-2222-4222-8222-222222222222\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Host(lab.Spec{Name: "storage"})
			giveMachineID(h, "a")
			h.WriteFile(productUUID, "11111111-1111-4111-8111-111111111111\n")
			deployStorage(f, h)
			clone(f, h)
			f.Apply(0, "--on", "web-5").Ends(fixture.Statuses{"web-5": "done"})
			fixture.AssertOn(t, h, f.Deployer.SystemOf("web-5"))
		})
	}
}
