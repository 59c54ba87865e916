package deploy

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAFailureSkipsExactlyItsDependents(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		inject             func(*lab.Host)
		status, step, says string
	}{
		"no sshd":      {(*lab.Host).StopSSH, "unreachable", "connect", "no answer"},
		"full store":   {func(h *lab.Host) { h.FillStore() }, "failed", "look", "does not fit into /nix"},
		"profile":      {func(h *lab.Host) { h.JamProfile() }, "failed", "profile", "error"},
		"boot loader":  {activation(lab.Activation{Print: "no room in /boot", Early: true, Exit: 1}), "failed", "activate", "| no room in /boot"},
		"never back":   {reboot(lab.Reboot{Never: true}), "failed", "reboot", "not back after 4 s"},
		"goes silent":  {reboot(lab.Reboot{Never: true, Meanwhile: lab.Silent}), "failed", "reboot", "not back after 4 s"},
		"stuck initrd": {reboot(lab.Reboot{Never: true, Meanwhile: lab.OtherHostKey}), "failed", "reboot", "host key is not the expected one"},
		"old system":   {reboot(lab.Reboot{OldSystem: true}), "failed", "verify", "it came back on"},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			timeout := ""
			if c.step == "reboot" {
				timeout = "rebootTimeout = 4;"
			}
			victim, other := f.Node("victim", timeout), f.Node("other", "")
			child, later := f.Node("child", `dependsOn = [ "victim" "other" ];`), f.Node("later", `dependsOn = [ "other" ];`)
			f.Declare("grandchild", `dependsOn = [ "child" ];`)
			c.inject(victim)

			run := f.Apply(1, "--reboot").Stops("victim", c.step).
				Ends(fixture.Statuses{"victim": c.status, "other": "done", "later": "done", "child": "skipped", "grandchild": "skipped"}).
				Says(c.says, "blocked: child, grandchild", "--reboot --resume "+fixture.ReportFile+" --on 'victim,child,grandchild'\n")
			fixture.AssertEqual(t, "the root cause", run.Nodes["grandchild"].BlockedBy, "victim")
			f.AssertNone(child.Anything())
			f.AssertDeployed(other, later)
			if c.step != "reboot" && c.step != "verify" {
				f.AssertNone(victim.Did(lab.RebootRequested))
			}
		})
	}
}

func activation(a lab.Activation) func(*lab.Host) { return func(h *lab.Host) { h.OnActivate(a) } }
func reboot(r lab.Reboot) func(*lab.Host)         { return func(h *lab.Host) { h.OnReboot(r) } }

func TestActivationOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	for name, shell := range lab.Shells {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Node("web", "")
			h.OnActivate(lab.Activation{SSH: lab.SSHRestarted, Print: "said while nobody listened"})
			f.Finish(f.StartScript(shell, f.Compile()), 0).Says("web\tsaid while nobody listened\n")
			f.AssertCount(1, h.Did(lab.ActivationStarted))
			f.AssertDeployed(h)
			fixture.AssertContains(t, h.Sh("cat /nix/var/waggle/v2/runs/*/log /nix/var/waggle/v2/runs/*/status"), "nobody listened", "waggle exit 0")
		})
	}
}

func TestALockOutIsNoSuccess(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "activationTimeout = 3;")
	// The open connection lives on, as it does after such a change on NixOS.
	h.OnActivate(lab.Activation{Script: `: >/etc/ssh/authorized_keys`})
	f.Apply(1).Ends(fixture.Statuses{"web": "failed"}).Stops("web", "verify").Says("no new login is possible")
}

func TestRebootWaitsOutWhateverAnswersMeanwhile(t *testing.T) {
	t.Parallel()
	for name, absence := range map[string]lab.Absence{"other key": lab.OtherHostKey, "no logins": lab.NoLogins, "silence": lab.Silent} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			router := f.Node("router", "")
			web := f.Add(lab.Spec{Name: "web", Behind: router}, `jumpHost = "router";`)
			shutdown, away := f.Gate(), f.Gate()
			router.OnReboot(lab.Reboot{Shutdown: shutdown, Meanwhile: absence, Until: away})
			run := f.StartApply("--reboot", "-v")
			shutdown.Await(1)
			known := f.Deployer.ReadFile("/root/.ssh/known_hosts")
			shutdown.Open()
			f.Eventually("two probes", func() bool { return strings.Count(run.Output(), "logging in to router") >= 3 })
			fixture.AssertEqual(t, "known_hosts", f.Deployer.ReadFile("/root/.ssh/known_hosts"), known)
			away.Open()
			f.Finish(run, 0)
			f.AssertOrder(router.Did(lab.Booted), web.Did(lab.LoggedIn))
			f.AssertCount(1, router.Did(lab.RebootRequested))
		})
	}
}

func TestBadInputConnectsToNothing(t *testing.T) {
	f := fixture.New(t)
	f.Node("web", `tags = [ "servers" ];`)
	for deployment, says := range map[string][]string{
		`dependsOn = [ "db" ];`:         {"dependency cycle", "db waits for db"},
		`dependsOn = [ "@sevrers" ];`:   {"db: deployment.dependsOn", `did you mean "@servers"?`},
		`dependsOn = [ "[w" ];`:         {"db: deployment.dependsOn", "hint:"},
		`dependsOn = "web";`:            {"db: deployment.dependsOn", `[ "web" ]`},
		`dependOn = [ "web" ];`:         {"db: deployment.dependOn", `did you mean "dependsOn"?`},
		`targetPort = "22";`:            {"db: deployment.targetPort"},
		`targetHost = "-oProxyJump=x";`: {"db: deployment.targetHost", "dash"},
		`tags = throw "Nix's words";`:   {"db", "Nix's words"},
	} {
		f.Declare("db", deployment)
		f.Apply(2).Says(says...)
	}
	f.Declare("db", "")
	script := f.Compile()
	for says, args := range map[string][]string{
		`did you mean "web"?`:      {"--on", "wbe"},
		"--on":                     {"--on", " "},
		`did you mean "--reboot"?`: {"--rebot"},
		`did you mean "switch"?`:   {"swich"},
		"only with switch or boot": {"test", "--reboot"},
		"soon,fail=N":              {"--halt", "now,fail=1"},
		"cannot write /no/file":    {"--report", "/no/file"},
	} {
		f.Apply(2, args...).Says(says)
		f.Finish(f.StartScript(lab.Shells["dash"], script, args...), 2).Says(says)
	}
	noTools := []string{"PATH=/nowhere"}
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply"}, Env: noTools}), 2).Says("Nix", "hint:")
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{script}, Env: noTools}), 2).Says("not found on PATH: awk")
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply"}, Dir: "/etc"}), 2).Says("hive.nix", "hint:")
	f.AssertNone(lab.Event{Kind: lab.LoggedIn})
}

func TestProbesDoNotLockOutWhoeverUnlocksTheDisk(t *testing.T) {
	f := fixture.New(t)
	if f.Deployer.Run("grep", "-aqi", "PerSourcePenalties", lab.Path+"/sshd").Exit != 0 {
		t.Skip("sshd has penalties from OpenSSH 9.8")
	}
	h, locked := f.Add(lab.Spec{Name: "web", SSHDConfig: "PerSourcePenalties min:4"}, ""), f.Gate()
	h.OnReboot(lab.Reboot{Meanwhile: lab.OtherHostKey, Until: locked})
	run := f.StartApply("--reboot", "-v")
	f.Eventually("many probes", func() bool { return strings.Count(run.Output(), "logging in to web") > 12 })
	f.Deployer.Sh("ssh -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null web true")
	locked.Open()
	f.Finish(run, 0)
}
