package plan

import (
	"strings"
	"testing"

	"waggle/hive"
)

func TestHowALoginBecomesTheOwner(t *testing.T) {
	profileOf := func(owner string) hive.Target { return hive.Target{Kind: hive.Profile, Owner: owner} }
	for _, c := range []struct {
		login, command string
		target         hive.Target
		ownerLast      bool
		want           string
	}{
		{login: "ops", command: "sudo -H --", want: "sudo -H --"},
		{login: "ops", command: "sudo -H --", target: profileOf("")},
		{login: "ops", command: "sudo -H --", target: profileOf("ops")},
		{login: "ops", command: "sudo -H --", target: profileOf("root"), want: "sudo -H --"},
		{login: "root", command: "sudo -H --", target: profileOf("ann"), want: "sudo -u ann -H --"},
		{login: "ops", command: "A=b doas", target: profileOf("ann"), want: "env A=b doas -u ann"},
		{login: "ops", command: "doas -u", target: profileOf("root"), ownerLast: true, want: "doas -u root"},
	} {
		n := hive.Node{TargetHost: "web", TargetUser: c.login, PrivilegeEscalationCommand: []string{c.command}, Target: c.target, NamesOwnerLast: c.ownerLast}
		if got := strings.Join(withAccess(n, false).Escalate, " "); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}
