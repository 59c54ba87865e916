package nixos

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const listProfiles = "cd /nix/var/nix/profiles; readlink system; echo system-*-link"

func TestARefusedSwitchLeavesTheProfileAlone(t *testing.T) {
	t.Parallel()
	refusing := lab.System{PreSwitchCheck: `echo "no room for a $2" >&2; exit 1`}
	for name, c := range map[string]struct {
		deployment string
		system     lab.System
		args       []string
		says       []string
	}{
		"a check":                {"", refusing, nil, []string{"(Pre-switch checks failed)\n", "state: the node runs its old system, and its profile and its next boot are as before"}},
		"a check of the boot":    {"", refusing, []string{"--reboot"}, []string{"no room for a boot"}},
		"a check, with rollback": {"rollback.enable = true;", refusing, nil, []string{"no room for a switch"}},
		"a check, with --force":  {"", refusing, []string{"--force"}, []string{"no room for a switch"}},
		"no program":             {"", lab.System{Script: "rm bin/switch-to-configuration"}, nil, []string{"its system has no bin/switch-to-configuration"}},
	} {
		t.Run(name, func(t *testing.T) {
			f, h := web(t, c.deployment, lab.System{})
			f.Apply(0)
			f.ClearEvents()
			before, system := h.Sh(listProfiles), h.Running()
			f.SetSystem(c.system)
			for range 2 {
				f.Apply(1, c.args...).Ends(fixture.Statuses{"web": "failed"}).Says(c.says...)
				fixture.AssertEqual(t, "the profile", h.Sh(listProfiles), before)
			}
			f.AssertNone(h.Did(lab.ActivationStarted), h.Did(lab.RebootRequested))
			fixture.AssertOn(t, h, system)
			f.SetSystem(lab.System{})
			f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
		})
	}
}

func TestASwitchInhibitor(t *testing.T) {
	f, h := web(t, "", lab.System{Inhibitors: map[string]string{"dbus": "daemon"}})
	f.SetSystem(lab.System{Inhibitors: map[string]string{"dbus": "broker"}})
	f.Apply(1).Says("switch inhibitor dbus daemon -> broker", "--force")
	f.AssertUntouched(h)
	f.Apply(0, "--force").Says("--force skips all of NixOS's pre-switch checks")
	f.AssertDeployed(h)
	f.AssertNone(h.Did(lab.RebootRequested))

	f.SetSystem(lab.System{Inhibitors: map[string]string{"dbus": "daemon"}})
	f.Apply(0, "--reboot-if-needed")
	f.AssertDeployed(h)
}

func TestTheOldSystemsCheckDoesNotKeepANodeLockedOut(t *testing.T) {
	f, h := web(t, "rollback = { enable = true; timeout = 2; };", lab.System{
		PreSwitchCheck: "false", Activate: "mv /etc/ssh/authorized_keys.off /etc/ssh/authorized_keys",
	})
	f.SetSystem(lab.System{Activate: "mv /etc/ssh/authorized_keys /etc/ssh/authorized_keys.off"})
	cause := f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"}).Nodes["web"].Cause
	fixture.AssertContains(t, cause, "Permission denied (publickey)", "its next boot is as before")
	fixture.AssertOn(t, h, h.Initial)
}
