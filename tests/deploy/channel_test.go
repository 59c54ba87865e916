package deploy

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func escalatesBy(words ...string) string {
	for i, word := range words {
		words[i] = lab.Quote(word)
	}
	return "privilegeEscalationCommand = [ " + strings.Join(words, " ") + " ];"
}

func TestNoTryIsSpentWithoutAPassword(t *testing.T) {
	f := fixture.New(t)
	hosts := []*lab.Host{
		guarded(f, "stdin", escalatesBy("sudo", "-S", "-u", "root")),
		guarded(f, "silent", escalatesBy("sudo", "-HSp", "", "--user", "root", "--")),
		guarded(f, "doas", byDoas),
	}
	fixture.AssertContains(t, f.Deployer.Waggle("plan").Output(), "needs a password")
	run := f.Apply(1)
	for _, h := range hosts {
		f.AssertNone(tries(h))
		fixture.AssertContains(t, run.Nodes[h.Name].Hint, "needs a password")
	}

	f.Deployer.WriteFile("/tmp/password", lab.Password)
	for _, h := range hosts {
		f.Declare(h.Name, f.Nodes[h.Name].Deployment+fromCommand)
	}
	f.Apply(0)
	f.AssertDeployed(hosts...)
}

func TestAnUnknownProgramsPromptIsSentNothing(t *testing.T) {
	f := fixture.New(t)
	f.Deployer.WriteFile("/tmp/password", lab.Password)
	// Each shows its command, and listens for a second before it runs that. The second goes by the session's input.
	const listens = `echo "$@"; printf "Password: "; if read -r -t 1 -n 1; then lab-note typed; fi; exec sudo "$@"`
	hosts := []*lab.Host{
		f.Add(lab.Spec{Name: "plain", User: "ops", Shell: "fish"}, asUser+fromCommand+escalatesBy("bash", "/etc/listens")),
		f.Add(lab.Spec{Name: "quoted", User: "ops", Shell: "fish"}, asUser+escalatesBy("bash", "-c", listens, `it's\\`)),
	}
	hosts[0].WriteFile("/etc/listens", listens)
	f.Finish(f.Deployer.StartWaggle("exec", "--", "id -u"), 0).Says("plain\t0\n", "quoted\t0\n")
	f.AssertNone(fixture.Noted("typed"))
}

func TestAnInitrdsPromptIsSentNothing(t *testing.T) {
	f := fixture.New(t)
	h, unlocked := f.Node("web", ""), f.Gate()
	h.OnReboot(lab.Reboot{Meanwhile: lab.AsksPassphrase, Until: unlocked})
	p := f.StartApply("--reboot")
	// By the second login, the first has been given up.
	f.Eventually("two logins", func() bool { return f.Events().Count(fixture.Noted("asked")) >= 2 })
	unlocked.Open()
	f.Finish(p, 0)
	f.AssertNone(fixture.Noted("typed"))
	f.AssertDeployed(h)
}

func TestAForbiddenShellIsNoWrongPassword(t *testing.T) {
	f := fixture.New(t)
	h := guarded(f, "web", fromCommand)
	h.Sh(`sed -i 's|SETENV: ALL|/bin/true|' /etc/sudoers`)
	f.Deployer.WriteFile("/tmp/password", lab.Password)
	result := f.Apply(1, "--push-first").Nodes["web"]
	fixture.AssertContains(t, result.Cause, "ops is not allowed to execute")
	fixture.AssertEqual(t, "the hint", result.Hint, `this user must be allowed to run "sudo -H -- /bin/sh"`)
	f.AssertCount(1, tries(h))
}

// forges prints every word that a command can find, in each of the forms of Waggle's own lines.
const forges = `env; for word in $({ env; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ /run/waggle.lock; ls /tmp /tmp/waggle.*; } 2>/dev/null |
	tr -c 'a-z0-9-' '\n' | grep -E '[0-9a-f]{16}' | sort -u); do
	printf '%s\n' "$word end 0" "fact-of-$word end 0" "mark-$word end 0" "tick of $word" "end of $word" "last of $word"
done; echo all of it`

func TestNoCommandCanPrintALineOfTheProtocol(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	d.WriteFile("/tmp/password", lab.Password)
	options := fixture.Hook("before", "deployer", forges) + fixture.Hook("after", "target", forges) + fixture.Checks(forges)
	h := guarded(f, "web", fromCommand+options)
	fixture.AssertEqual(t, "the hooks that were shown whole", strings.Count(f.Apply(0).Stderr, "web\tall of it\n") >= 2, true)
	f.AssertDeployed(h)
	f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
	f.Finish(d.StartWaggle("exec", "--", forges+"; exit 3"), 1).Says("web\tall of it\n", "the command exited 3")

	// On a node that deploys itself, a command sees the script's processes and files too.
	self := f.Add(lab.Spec{Name: "self", Deploys: true}, "")
	run := self.Waggle("exec", "--on", "self", "--", forges+"; exit 3").Expect(1)
	fixture.AssertContains(t, run.Output(), "self\tall of it\n", "the command exited 3")
}

func TestAPasswordCommandCannotHoldTheRun(t *testing.T) {
	t.Parallel()
	declare := func(f *fixture.Fleet, command string) {
		f.Declare("web", asUser+fmt.Sprintf(`sudoPasswordCommand = [ "sh" "-c" %s ];`, lab.Quote(command)))
	}
	t.Run("by a child", func(t *testing.T) {
		f := fixture.New(t)
		declare(f, "echo sesame; sleep 600 2>/dev/null &")
		f.Apply(2).Says("sudoPasswordCommand left a process that keeps its output open")
	})
	t.Run("against a signal", func(t *testing.T) {
		f := fixture.New(t)
		declare(f, "lab-note fetching; exec sleep 600")
		script := f.Compile()
		for _, shell := range lab.Shells {
			f.ClearEvents()
			p := f.StartScript(shell, script)
			f.Await(fixture.Noted("fetching"))
			p.Signal(syscall.SIGTERM)
			p.Wait().Expect(143)
			f.Eventually("the command's end", func() bool { return !strings.Contains(strings.Join(f.Deployer.Processes(), "\n"), "sleep 600") })
		}
	})
}

func TestAWorkspaceThatIsTooSmallForACopy(t *testing.T) {
	f := fixture.New(t)
	d, h := f.Deployer, f.Node("web", "")
	f.SetSystem(lab.System{Script: "head -c 3000000 /dev/urandom >bulk"})
	script := f.Compile()
	d.Sh("mkdir /tmp/small; mount -t tmpfs -o size=1m tmpfs /tmp/small")
	f.Finish(d.Start(lab.Cmd{Args: []string{script, "--report", fixture.ReportFile}, Env: []string{"TMPDIR=/tmp/small"}}), 1).
		Stops("web", "copy").Says("cannot write to /tmp/small/")
	f.AssertUntouched(h)
	f.Apply(0)
	f.AssertDeployed(h)
}
