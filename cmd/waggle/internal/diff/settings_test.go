package diff

import (
	"reflect"
	"slices"
	"testing"

	"waggle/graph"
	"waggle/hive"
)

func sideOf(t *testing.T, n hive.Node) Side {
	t.Helper()
	h := hive.Hive{Names: []string{"a", "b"}, Nodes: map[string]hive.Node{"a": n, "b": plainNode("b")}}
	g, err := graph.Resolve(h)
	if err != nil {
		t.Fatal(err)
	}
	return Side{Nodes: h.Nodes, Graph: g, Order: g.Order(h.Names, false)}
}

func plainNode(name string) hive.Node {
	return hive.Node{Name: name, TargetHost: name, RebootTimeout: 1, ActivationTimeout: 1, HealthTimeout: 1, Rollback: hive.Rollback{Timeout: 60}}
}

// An option that is added to hive.Node fails here until a diff shows it.
func TestEveryOptionThatChangesIsShown(t *testing.T) {
	command := []hive.Arg{{"true"}}
	other := hive.Node{
		Tags: []string{"x"}, DependsOn: []string{"b"}, TargetHost: "elsewhere", TargetPort: 2222, TargetUser: "ops",
		SSHOptions: []hive.Arg{{"-4"}}, JumpHost: "b", PrivilegeEscalationCommand: []string{"doas"},
		HostKey: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
		CopyVia: hive.CopyVia{Node: "b", Store: "ssh://b"}, Reboot: "always", RebootTimeout: 2, ActivationTimeout: 2, HealthTimeout: 2,
		HealthChecks: []hive.HealthCheck{{Command: command, Period: 1, Timeout: 1}}, Hooks: hive.Hooks{OnFailure: []hive.Hook{{Command: command}}},
		MaxUnavailable: map[string]int{"*": 1}, Rollback: hive.Rollback{Enable: true, Timeout: 60},
		SudoPasswordCommand: command, Specialisation: "gpu", Follows: "b", Part: hive.Part{Kind: hive.Profile, Profile: "app"}, Target: hive.Target{Owner: "app"},
		IgnoreFailedUnits: []string{"backup"}, Optional: true, BuildOnTarget: true, ReplaceUnknownProfiles: true, AllowLocalDeployment: true,
		Keys: []hive.Key{{Name: "k", Text: true, Path: "/run/keys/k", User: "root", Group: "root", Permissions: "0600", UploadAt: "pre-activation"}},
	}
	before := sideOf(t, plainNode("a"))
	if r := Compare(before, before, []string{"a"}); len(r.Nodes) > 0 {
		t.Errorf("a node differs from itself: %+v", r.Nodes)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(other)) {
		if slices.Contains([]string{"Name", "SSHTools", "OwnOptions", "Ignored", "Unknown", "NamesOwnerLast"}, field.Name) {
			continue
		}
		n := plainNode("a")
		// A target is valid only for a part, and this one changes no setting.
		n.Part.Profile = "system"
		reflect.ValueOf(&n).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(other).FieldByIndex(field.Index))
		if r := Compare(before, sideOf(t, n), []string{"a"}); len(r.Nodes) != 1 || r.Nodes[0].details() == "" {
			t.Errorf("a change of %s is not shown", field.Name)
		}
	}
}

func TestACheckIsShownByTheAddressThatTheNodeRequests(t *testing.T) {
	for _, host := range []string{"::1", "[::1]"} {
		got := spellCheck(hive.HealthCheck{HTTP: &hive.HTTPCheck{Scheme: "https", Host: host, Port: 8443, Path: "up"}})
		if want := "https://[::1]:8443/up"; got != want {
			t.Errorf("the host %s gives %s, not %s", host, got, want)
		}
	}
}
