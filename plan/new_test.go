package plan

import (
	"strings"
	"testing"

	"waggle/hive"
)

func TestHowALoginBecomesTheOwner(t *testing.T) {
	for _, c := range []struct {
		login, command string
		kind           hive.Kind
		owner          string
		ownerLast      bool
		want           string
	}{
		{login: "ops", command: "sudo -H --", want: "sudo -H --"},
		{login: "ops", command: "sudo -H --", kind: hive.Profile},
		{login: "ops", command: "sudo -H --", kind: hive.Profile, owner: "ops"},
		{login: "ops", command: "sudo -H --", kind: hive.Profile, owner: "root", want: "sudo -H --"},
		{login: "root", command: "sudo -H --", kind: hive.Profile, owner: "ann", want: "sudo -u ann -H --"},
		{login: "ops", command: "A=b doas", kind: hive.Profile, owner: "ann", want: "env A=b doas -u ann"},
		{login: "ops", command: "doas -u", kind: hive.Profile, owner: "root", ownerLast: true, want: "doas -u root"},
	} {
		n := hive.Node{TargetHost: "web", TargetUser: c.login, PrivilegeEscalationCommand: []string{c.command}, NamesOwnerLast: c.ownerLast}
		n.Part.Kind, n.Target.Owner = c.kind, c.owner
		if c.ownerLast {
			n.PrivilegeEscalationCommand = strings.Fields(c.command)
		}
		if got := strings.Join(withAccess(n, false).Escalate, " "); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}
