package deploy

import (
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const (
	asUser       = `targetUser = "ops";`
	byDoas       = `privilegeEscalationCommand = [ "doas" ];`
	fromCommand  = `sudoPasswordCommand = [ "sh" "-c" "lab-note fetched; cat /tmp/password; echo; echo notes" ];`
	passwordHint = "Password for sudo on the nodes: "
)

// guarded adds a host whose user needs a password, and which notes each one that PAM is given.
func guarded(f *fixture.Fleet, name, deployment string) *lab.Host {
	h := f.Add(lab.Spec{Name: name, User: "ops", Sudo: lab.SudoWantsPassword}, asUser+deployment)
	h.WriteFile("/etc/note-password", `[ -z "$(`+lab.Path+`/tr -d '\0')" ] || exec `+lab.Path+`/lab-note password`)
	h.Sh(`sed -i '1a auth optional pam_exec.so expose_authtok seteuid /bin/sh /etc/note-password' /etc/pam.d/other`)
	return h
}

func tries(h *lab.Host) lab.Event { return lab.Event{Host: h.Name, Kind: lab.Noted, Text: "password"} }

func TestAPasswordServesSudoAndDoasAcrossAReboot(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	// These look for the password wherever a command on the deployer, or on a node, could find it.
	// The checkout, which has it too, is a mount of its own.
	const search = `! { cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ; find . /tmp /root /run /nix/var /home -xdev -type f -size -2M -exec cat {} +; } 2>/dev/null |
		grep -aq 'a) p[a]ss'`
	spies := fixture.Hook("before", "deployer", search) + fixture.Hook("after", "target", search) + `keys.token.text = "sesame";`
	hosts := []*lab.Host{
		guarded(f, "sudo", spies), guarded(f, "doas", spies+byDoas),
		f.Add(lab.Spec{Name: "free", User: "ops"}, asUser+spies), f.Add(lab.Spec{Name: "free-doas", User: "ops"}, asUser+spies+byDoas),
	}
	fixture.AssertContains(t, d.Waggle("apply", "--ask-sudo-password").Expect(2).Stderr, "needs a terminal")

	p := d.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "--ask-sudo-password", "--reboot", "-v", "--report", fixture.ReportFile}, Terminal: true})
	p.AwaitOutput(passwordHint)
	fixture.AssertEqual(t, "what comes before the question", p.Output(), passwordHint)
	p.Type(lab.Password + "\n")
	run := f.Finish(p, 0)
	f.AssertDeployed(hosts...)
	fixture.AssertEqual(t, "the output shows it", strings.Contains(run.Output(), "pass\\word"), false)
	d.Sh(search)
	d.WriteFile("/tmp/planted", lab.Password)
	d.Run("sh", "-c", search).Expect(1)

	script := f.Compile("--ask-sudo-password")
	for name, shell := range lab.Shells {
		p := d.Start(lab.Cmd{Args: shell.Args(script, "exec", "--", "echo $(id -u) $(head -c 1)$((6 * 7))"), Terminal: true})
		p.AwaitOutput(passwordHint)
		p.Type(lab.Password + "\n")
		output := p.Wait().Expect(0).Stdout
		if strings.Count(output, "\t0 42") != len(hosts) || strings.Contains(output, "pass\\word") {
			t.Errorf("under %s:\n%s", name, output)
		}
	}
	p = d.Start(lab.Cmd{Args: []string{"sh", "-c", `trap : INT; "$0"; echo "exit $?"; stty -a`, script}, Terminal: true})
	p.AwaitOutput(passwordHint)
	p.SignalGroup(syscall.SIGINT)
	fixture.AssertContains(t, p.Wait().Stdout, "exit 130", " echo ")
}

func TestAWrongPasswordIsTriedOnceOnANode(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	const limited = fromCommand + `tags = [ "all" ]; maxUnavailable."@all" = 3;`
	hosts := []*lab.Host{guarded(f, "sudo", limited), guarded(f, "doas", limited+byDoas)}
	// These two look at the others for their limit, and would each try the password there too.
	f.Node("root-1", limited)
	f.Node("root-2", limited)
	f.Apply(2).Says("deployment.sudoPasswordCommand printed no password")

	d.WriteFile("/tmp/password", "wrong")
	f.ClearEvents()
	run := f.Apply(1, "--push-first").Says("cannot become root", "the password was tried once on this node")
	f.AssertCount(1, fixture.Noted("fetched"))
	for _, h := range hosts {
		f.AssertCount(1, tries(h))
		run.Stops(h.Name, "look")
	}
	f.AssertUntouched(hosts...)

	d.WriteFile("/tmp/password", lab.Password)
	d.Waggle("plan", "-o", "/tmp/plan").Expect(0)
	fixture.AssertEqual(t, "the plan holds it", strings.Contains(d.ReadFile("/tmp/plan"), "(a)"), false)
	f.Apply(0, "--plan", "/tmp/plan")
	f.AssertDeployed(hosts...)
}
