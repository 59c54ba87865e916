package record

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// With no hardware id and no key in /etc/ssh, a new machine id has to be judged by what else there is.
func TestANewMachineIDWithHostKeysElsewhere(t *testing.T) {
	t.Parallel()
	const (
		newKey      = "mkdir -p /persist; rm -f /persist/key; ssh-keygen -q -t ed25519 -N '' -f /persist/key; rm /persist/key.pub"
		configure   = newKey + "; echo 'HostKey /persist/key' >>/etc/ssh/sshd_config"
		idInMemory  = "cp /etc/machine-id /run/machine-id; mount --bind /run/machine-id /etc/machine-id"
		olderRecord = "sed -i '/^host /d; s/^key .*/key /' /nix/var/waggle/v2/record"
	)
	for name, c := range map[string]struct {
		before, after string
		isClone       bool
	}{
		"no key can be found":        {"", "", true},
		"sshd has another key":       {configure, newKey, true},
		"sshd has the same key":      {configure, "", false},
		"the id is new at each boot": {idInMemory, "", false},
		"an earlier release's":       {configure, olderRecord, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Host(lab.Spec{Name: "storage"})
			giveMachineID(h, "a")
			h.Sh("rm /etc/ssh/*.pub; " + c.before)
			deployStorage(f, h)
			giveMachineID(h, "b")
			h.Sh(c.after)
			if c.isClone {
				f.Apply(0, "--on", "web-5").Ends(fixture.Statuses{"web-5": "done"})
			} else {
				assertWeb5IsRefused(t, f, h)
			}
		})
	}
}
