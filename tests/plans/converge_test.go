// Package plans tests in the lab how steps are chosen, shown, saved and held to.
package plans

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestASecondApplyDoesNothing(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Apply(0)
	f.ClearEvents()
	before := snapshot(h)
	run := f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
	fixture.AssertEqual(t, "steps", len(run.Nodes["web"].Steps), 0)
	fixture.AssertEqual(t, "events", f.Events().String(), lab.Events{{Host: "web", Kind: lab.LoggedIn, Text: "root"}}.String())
	fixture.AssertEqual(t, "the node's files", snapshot(h), before)

	f.Apply(0, "--force").Ends(fixture.Statuses{"web": "done"})
	f.AssertCount(1, h.Did(lab.ActivationEnded))
}

// snapshot lists all that a deploy could write on a host, with its times.
func snapshot(h *lab.Host) string {
	return h.Sh(`find /nix/store /nix/var/nix/profiles /nix/var/nix/gcroots /var/lib /run /tmp /root -mindepth 1 -printf '%p %l %T@\n' |
		grep -v -e /per-user -e '^/run/sshd' -e '^/root/.cache' | sort`)
}

func TestAFailedActivationIsTriedAgain(t *testing.T) {
	f := fixture.New(t)
	db, web := f.Node("db", ""), f.Node("web", `dependsOn = [ "db" ];`)
	db.OnActivate(lab.Activation{Exit: 2})
	for range 2 {
		f.Apply(1).Ends(fixture.Statuses{"db": "failed", "web": "skipped"})
		f.AssertDeployed(db)
	}
	f.AssertNone(web.Anything())
	db.OnActivate(lab.Activation{})
	f.Apply(0).Says("its last activation did not succeed")
	f.AssertCount(3, db.Did(lab.ActivationEnded))
}

func TestReasonsToReboot(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		system lab.System
		reason string
		isLive bool
	}{
		"kernel":    {lab.System{Kernel: "6.12"}, "kernel 6.6 -> 6.12", true},
		"initrd":    {lab.System{Initrd: "2"}, "initrd changed", true},
		"modules":   {lab.System{KernelModules: "2"}, "kernel modules changed", true},
		"params":    {lab.System{KernelParams: "quiet"}, "kernel parameters +quiet -loglevel=4", true},
		"init":      {lab.System{InitInterface: "systemd 3"}, "init interface systemd 2 -> systemd 3", false},
		"inhibitor": {lab.System{Inhibitors: map[string]string{"dbus": "broker"}}, "switch inhibitor dbus daemon -> broker", false},
		"fstab":     {lab.System{Fstab: "/dev/vda / btrfs defaults 0 1\n"}, "file system / /dev/vda (ext4) -> /dev/vda (btrfs)", false},
		"userland":  {lab.System{Packages: []string{"curl-8.9"}, Inhibitors: map[string]string{"new": "x"}, Fstab: "/dev/vda / ext4 noatime 0 1\n"}, "", true},
	}
	for _, flag := range []string{"--reboot-if-needed", "switch"} {
		t.Run(flag, func(t *testing.T) {
			f, hosts := fixture.New(t), map[string]*lab.Host{}
			for name, c := range cases {
				hosts[name] = f.Add(lab.Spec{Name: name, System: lab.System{Inhibitors: map[string]string{"dbus": "daemon"}}}, "")
				f.SetSystem(c.system, name)
			}
			if flag == "switch" {
				shown := f.Deployer.Waggle("plan").Expect(0).Stdout
				fixture.AssertContains(t, shown, "x fstab      conflict   the change cannot be made live", "Plan: 5 to switch, 3 in conflict.")
				run := f.Apply(1)
				for name, c := range cases {
					if result := run.Nodes[name]; c.isLive {
						fixture.AssertEqual(t, name+"'s pending reboot", strings.TrimPrefix(result.RebootPending, "reboot pending: "), c.reason)
					} else {
						fixture.AssertEqual(t, name+"'s failure", result.Cause, "the change cannot be made live: "+c.reason)
						f.AssertUntouched(hosts[name])
					}
				}
				f.Apply(0, "--force", "--on", "fstab")
				f.AssertDeployed(hosts["fstab"], hosts["kernel"])
				f.AssertNone(lab.Event{Kind: lab.RebootRequested})
				return
			}
			run := f.Apply(0, flag)
			for name, c := range cases {
				run.Says(c.reason)
				fixture.AssertOn(t, hosts[name], run.Nodes[name].System)
				fixture.AssertEqual(t, name+" was activated", activations(f, name), map[bool]string{true: "switch", false: "boot reboot"}[c.reason == ""])
			}
		})
	}
}

// activations lists what a host was asked to do.
func activations(f *fixture.Fleet, host string) string {
	var words []string
	for _, e := range f.Events().Matching(lab.Event{Host: host}) {
		if word := map[lab.Kind]string{lab.ActivationStarted: e.Action, lab.RebootRequested: "reboot"}[e.Kind]; word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func TestANodesOwnWayToReboot(t *testing.T) {
	f := fixture.New(t)
	ways := []string{`"never"`, "null", `"if-needed"`, `"always"`}
	for i, way := range ways {
		f.Node(fmt.Sprint("n", i), "reboot = "+way+";")
	}
	for _, c := range []struct {
		system lab.System
		args   []string
		want   []string
	}{
		{lab.System{Version: "1"}, nil, []string{"switch", "switch", "switch", "boot reboot"}},
		{lab.System{Version: "1"}, nil, []string{"", "", "", ""}},
		{lab.System{Version: "1"}, []string{"--reboot"}, []string{"", "reboot", "reboot", "reboot"}},
		{lab.System{Version: "2"}, []string{"switch", "--reboot"}, []string{"switch", "switch reboot", "switch reboot", "switch reboot"}},
		{lab.System{Kernel: "6.12"}, nil, []string{"switch", "switch", "boot reboot", "boot reboot"}},
		{lab.System{Kernel: "6.12"}, []string{"--reboot-if-needed"}, []string{"", "reboot", "", ""}},
		{lab.System{Kernel: "6.18"}, []string{"boot"}, []string{"boot", "boot", "boot", "boot"}},
	} {
		f.ClearEvents()
		f.SetSystem(c.system)
		f.Apply(0, c.args...)
		var got []string
		for i := range ways {
			got = append(got, activations(f, fmt.Sprint("n", i)))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v with %q: got %q, want %q", c.system, c.args, got, c.want)
		}
	}
}

func TestAnOldScriptIsWarnedOf(t *testing.T) {
	f := fixture.New(t)
	f.Node("web", "")
	old, dash := f.Compile(), lab.Shells["dash"]
	f.Apply(0)
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	const warning = "warning: web: the system is this node's earlier generation 2 (it is on 3)"
	for _, args := range [][]string{{"--dry-run"}, nil} {
		fixture.AssertContains(t, f.Finish(f.StartScript(dash, old, args...), 0).Stdout, warning)
	}
}

func TestConfirm(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	for _, command := range [][]string{{f.Compile(), "--confirm"}, {f.WagglePath(), "apply", "--confirm"}} {
		f.Finish(f.Deployer.Start(lab.Cmd{Args: command, Stdin: "y\n"}), 2).Says("needs a terminal")
		f.Finish(f.Deployer.Start(lab.Cmd{Args: command, Stdin: "\n", Terminal: true}), 2).Says("Plan: 1 to switch.", "not confirmed")
	}
	f.AssertUntouched(h)
	asking := f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "--confirm"}, Terminal: true})
	asking.AwaitOutput("[y/N]")
	asking.Type("y\n")
	f.Finish(asking, 0)
	f.AssertDeployed(h)
}
