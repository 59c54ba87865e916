package lab_test

import (
	"strings"
	"testing"

	"waggle/tests/lab"
)

func TestAHostWithSystemd(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	const wanted = "\n[Install]\nWantedBy=multi-user.target\n"
	h := l.Host(lab.Spec{Name: "web", Systemd: true, System: lab.System{Units: map[string]string{
		"good.service": "[Service]\nExecStart=/bin/sh -c 'lab-note started; exec sleep 1000'" + wanted,
		"bad.service":  "[Service]\nType=oneshot\nExecStart=/bin/sh -c false" + wanted,
	}}})
	for boots := 1; boots <= 2; boots++ {
		h.AwaitSettled()
		l.Eventually("the service", func() bool { return l.Events().Count(lab.Event{Kind: lab.Noted}) == boots })
		got := h.Sh(`cat /proc/1/comm; systemctl is-active good bad; systemctl is-system-running || :; [ -w /proc/sys/kernel/core_pattern ] || echo read-only`)
		if want := "systemd active failed degraded read-only"; strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if id := h.Sh("cat /proc/sys/kernel/random/boot_id"); id != h.BootID() {
			t.Errorf("the boot id is %s, not %s", id, h.BootID())
		}
		h.PowerOn()
	}
	if got := h.Run(h.Initial+"/bin/switch-to-configuration", "test").Expect(4).Stderr; !strings.HasSuffix(got, "warning: the following units failed: bad.service\n") {
		t.Errorf("the switch said:\n%s", got)
	}
}
