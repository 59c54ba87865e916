package nixos

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestMarksOfVersion1AreReadAndMoved(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Apply(0)
	fixture.AssertEqual(t, "the old folder is made", h.Exists("/var/lib/waggle"), false)

	for mark, text := range map[string]string{"unfinished-boot": h.Running(), "unfinished-live": h.Sh("cat /proc/sys/kernel/random/boot_id")} {
		old := "/var/lib/waggle/v1/" + mark
		h.WriteFile(old, text)
		f.ClearEvents()
		// A refusal puts the marks back as they were, so only the move can have kept this one.
		h.Sh(`mkdir -p /run/nixos; (flock 9; setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $! >/tmp/holder) 9>/run/nixos/switch-to-configuration.lock`)
		f.Apply(1).Says("Could not acquire lock")
		fixture.AssertEqual(t, old+" is left", h.Exists(old), false)

		h.Sh(`kill "$(cat /tmp/holder)"`)
		f.Apply(0).Ends(fixture.Statuses{"web": "done"})
		f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
		f.AssertCount(1, h.Did(lab.ActivationStarted))
	}
}
