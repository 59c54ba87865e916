package lab_test

import (
	"testing"

	"waggle/tests/lab"
)

func TestActivationFails(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web"})
	system := push(d, web, lab.System{})

	web.OnActivate(lab.Activation{Exit: 100, Early: true, Print: "cannot switch"})
	contains(t, activate(d, web, system, "switch").Wait().Expect(100).Stderr, "cannot switch")
	equal(t, "the system after an early failure", web.Running(), web.Initial)

	web.OnActivate(lab.Activation{Exit: 4, Script: `echo "$2" >/etc/action`, Once: true})
	activate(d, web, system, "switch").Wait().Expect(4)
	equal(t, "the system after a late failure", web.Running(), system)
	equal(t, "what the script wrote", web.ReadFile("/etc/action"), "switch\n")
	activate(d, web, system, "switch").Wait().Expect(0)
}

func TestRendezvous(t *testing.T) {
	l, d := newLab(t)
	gate := l.Rendezvous(2)
	var activations []*lab.Process
	for _, h := range l.Hosts(lab.Spec{Name: "a"}, lab.Spec{Name: "b"}) {
		h.OnActivate(lab.Activation{Gate: gate})
		activations = append(activations, activate(d, h, h.Initial, "test"))
	}
	for _, p := range activations {
		p.Wait().Expect(0)
	}
	equal(t, "the activations at once", l.Events().MostAtOnce(), 2)
}

func TestOnlyADetachedActivationOutlivesSSHD(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web"})
	system := push(d, web, lab.System{})
	web.OnActivate(lab.Activation{SSH: lab.SSHRestarted})

	activate(d, web, system, "switch").Wait().Expect(255)
	l.Await(lab.Event{Kind: lab.ActivationEnded, Exit: 101})
	equal(t, "the system after a crash", web.Running(), web.Initial)

	l.ClearEvents()
	d.Run("ssh", "web", "setsid -w "+system+"/bin/switch-to-configuration switch >/tmp/log 2>&1").Expect(255)
	l.Await(web.Did(lab.ActivationEnded))
	equal(t, "the system", d.Sh("ssh web readlink /run/current-system"), system)
}

func TestReboot(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web", User: "ops"})
	system := push(d, web, lab.System{Kernel: "6.12"})
	activate(d, web, system, "boot").Wait().Expect(0)
	web.Sh("touch /run/lost /etc/kept")
	before := web.BootID()

	web.OnReboot(lab.Reboot{OldSystem: true, Once: true})
	for _, want := range []string{web.Initial, system} {
		l.ClearEvents()
		d.Run("ssh", "ops@web", "sudo", "reboot")
		web.AwaitBoot()
		l.AssertOrder(web.Did(lab.RebootRequested), lab.Event{Kind: lab.Booted, System: want})
		equal(t, "the running system", web.Running(), want)
	}
	equal(t, "the boot id", d.Sh("ssh web cat /proc/sys/kernel/random/boot_id"), web.BootID())
	equal(t, "the boot id having changed", web.BootID() != before, true)
	equal(t, "a file in /run", web.Exists("/run/lost"), false)
	equal(t, "a file in /etc", web.Exists("/etc/kept"), true)
	d.Sh("ssh ops@web nix-store --check-validity " + system)
}

func TestAbsences(t *testing.T) {
	for absence, message := range map[lab.Absence]string{
		lab.Refusing:     "refused",
		lab.Silent:       "connect to host web",
		lab.OtherHostKey: "verification failed",
		lab.NoLogins:     "Permission denied",
	} {
		t.Run(message, func(t *testing.T) {
			l, d := newLab(t)
			web := l.Host(lab.Spec{Name: "web"})
			shutdown, back := l.Gate(), l.Gate()
			web.OnReboot(lab.Reboot{Shutdown: shutdown, Meanwhile: absence, Until: back})
			d.Sh("ssh web reboot; ssh web true")
			shutdown.Open()
			back.Await(1)
			contains(t, d.Run("ssh", "-o", "ConnectTimeout=2", "web", "true").Expect(255).Stderr, message)
			l.AssertNone(web.Did(lab.Booted))
			back.Open()
			web.AwaitBoot()
			l.Eventually("a login", func() bool { return d.Run("ssh", "web", "true").Exit == 0 })
		})
	}
}

func TestPower(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web"})
	gate := l.Gate()
	web.OnActivate(lab.Activation{Gate: gate})
	activate(d, web, web.Initial, "switch")
	gate.Await(1)
	web.PowerOff()
	equal(t, "the system without power", web.Running(), "")
	web.PowerOn()
	l.AssertNone(web.Did(lab.ActivationEnded))

	web.OnReboot(lab.Reboot{Never: true})
	d.Run("ssh", "web", "reboot")
	l.Eventually("the host to go down", func() bool { return web.Running() == "" })
	web.PowerOn()
	d.Sh("ssh web true")
	l.AssertCount(2, web.Did(lab.Booted))
}

func TestConnectionFaults(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web", User: "ops"})
	session := d.Start(lab.Cmd{Args: []string{"ssh", "ops@web", "echo ready; sleep 1000"}})
	session.AwaitOutput("ready")
	web.DropConnections()
	session.Wait().Expect(255)

	web.StopSSH()
	contains(t, d.Run("ssh", "web", "true").Expect(255).Stderr, "refused")
	web.StartSSH()

	undo := web.Silence()
	contains(t, d.Run("ssh", "-o", "ConnectTimeout=1", "web", "true").Expect(255).Stderr, "timed out")
	undo()
	d.Sh("ssh web true")
}

func TestDiskFaults(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web"})
	d.WriteFlake(lab.Nodes{"web": {}})
	system := d.Build("web")

	undo := web.FillStore()
	contains(t, d.Run("nix-copy-closure", "--to", "web", system).Stderr, "No space left")
	undo()
	undo = web.FillDisk()
	contains(t, web.Run("sh", "-c", "echo text >/var/lib/file").Expect(1).Stderr, "No space left")
	undo()
	d.Run("nix-copy-closure", "--to", "web", system).Expect(0)

	set := []string{"nix-env", "--profile", "/nix/var/nix/profiles/system", "--set", system}
	undo = web.JamProfile()
	web.Run(set...).Expect(1)
	undo()
	web.Run(set...).Expect(0)
	equal(t, "the profile", web.Profile(), system)
}
