package hive

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"
)

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

// soundNode sets every option, with one key, hook and check of each kind.
func soundNode() Node {
	hooks := func(onTarget bool) []Hook { return []Hook{{Command: []Arg{{"run"}}, OnTarget: onTarget}} }
	return Node{
		Name: "web", TargetHost: "web.lan", TargetPort: 22, TargetUser: "root", HostKey: publicKey + " comment\n",
		Reboot: RebootIfNeeded, RebootTimeout: 1, ActivationTimeout: 1, HealthTimeout: 1,
		HealthChecks: []HealthCheck{
			{Command: []Arg{{"true"}}, Period: 1, Timeout: 1},
			{HTTP: &HTTPCheck{Scheme: "https", Host: "::1", Path: "/a?b=c", Headers: map[string]string{"X-A": "b\tc"}}, Period: 1, Timeout: 1},
		},
		Hooks: Hooks{
			Before: hooks(true), After: hooks(true), OnFailure: hooks(true),
			DuringReboot: []Hook{{Command: []Arg{{"", "/unlock.sh"}}}},
		},
		MaxUnavailable: map[string]int{"@web": 1},
		Rollback:       Rollback{Enable: true, Timeout: 1},
		Keys:           []Key{{Name: "k", Text: true, Path: "/run/keys/k", User: "u", Group: "g", Permissions: "u=r,go=", UploadAt: "pre-activation"}},
	}
}

func TestSoundNodeIsAccepted(t *testing.T) {
	for _, host := range []string{"", "web.lan", "me@web", "2001:db8::1", "[2001:db8::1]", "fe80::1%eth0"} {
		n := soundNode()
		n.TargetHost = host
		if err := n.Validate(); err != nil {
			t.Errorf("with the host %q: %v", host, err)
		}
	}
}

func TestEachFaultIsOneProblemWithARemedy(t *testing.T) {
	ownFile := []Arg{{"sh"}, {"", "/check.sh"}}
	for want, spoil := range map[string]func(*Node){
		`targetHost: the host "-oX" starts with a dash`:   func(n *Node) { n.TargetHost = "-oX" },
		`targetHost: the user "-l" starts with a dash`:    func(n *Node) { n.TargetHost = "-l@web" },
		`targetHost: the host "a b" holds white space`:    func(n *Node) { n.TargetHost = "a b" },
		`targetHost: "web:22" is more than a host`:        func(n *Node) { n.TargetHost = "web:22" },
		`targetHost: "[::1]:22" is more than a host`:      func(n *Node) { n.TargetHost = "[::1]:22" },
		`targetUser: the user "a\x1b" holds a control`:    func(n *Node) { n.TargetUser = "a\x1b" },
		`targetPort: 65536 is not a port`:                 func(n *Node) { n.TargetPort = 65536 },
		`tags: "a\x00" holds a NUL`:                       func(n *Node) { n.Tags = []string{"a\x00"} },
		`hostKey: the key is not of the form`:             func(n *Node) { n.HostKey = strings.Replace(publicKey, "ed25519", "rsa", 1) },
		`hostKey: the key is not of the form TYPE`:        func(n *Node) { n.HostKey = publicKey[:len(publicKey)-4] },
		`hostKey: the key is not one line`:                func(n *Node) { n.HostKey = publicKey + "\n" + publicKey },
		`reboot: "maybe" is not a reboot policy`:          func(n *Node) { n.Reboot = "maybe" },
		`rebootTimeout: 0 is not a positive`:              func(n *Node) { n.RebootTimeout = 0 },
		`keys.k: the key has 2 sources`:                   func(n *Node) { n.Keys[0].File = Arg{"/k"} },
		`keys.k.destDir: the path "k" is not absolute`:    func(n *Node) { n.Keys[0].Path = "k" },
		`keys.k.destDir: the path "/nix/store/k" is in`:   func(n *Node) { n.Keys[0].Path = "/nix/store/k" },
		`keys.k.name: the path "/run/.." names a folder`:  func(n *Node) { n.Keys[0].Path = "/run/.." },
		`keys.k.permissions: "0999" is not a file mode`:   func(n *Node) { n.Keys[0].Permissions = "0999" },
		`keys.k: "/run/keys/k" is also the path of`:       func(n *Node) { n.Keys = append(n.Keys, n.Keys[0]) },
		`healthTimeout: 0 is not a positive`:              func(n *Node) { n.HealthTimeout = 0 },
		`healthChecks.cmd[1].cmd: the command names no`:   func(n *Node) { n.HealthChecks[0].Command = []Arg{{""}} },
		`healthChecks.cmd[1].cmd: "./check.sh" names a`:   func(n *Node) { n.HealthChecks[0].Command = ownFile },
		`healthChecks.cmd[1].period: 0 is not a positive`: func(n *Node) { n.HealthChecks[0].Period = 0 },
		`healthChecks.http[1].timeout: 0 is not a`:        func(n *Node) { n.HealthChecks[1].Timeout = 0 },
		`healthChecks.http[1].scheme: "ftp" is not a`:     func(n *Node) { n.HealthChecks[1].HTTP.Scheme = "ftp" },
		`healthChecks.http[1].host: "a:80" is more than`:  func(n *Node) { n.HealthChecks[1].HTTP.Host = "a:80" },
		`healthChecks.http[1].host: "a/b" is more than`:   func(n *Node) { n.HealthChecks[1].HTTP.Host = "a/b" },
		`healthChecks.http[1].path: "up" is not the path`: func(n *Node) { n.HealthChecks[1].HTTP.Path = "up" },
		`healthChecks.http[1].headers: "A:" is not the`:   func(n *Node) { n.HealthChecks[1].HTTP.Headers["A:"] = "" },
		`healthChecks.http[1].headers.A: the value is`:    func(n *Node) { n.HealthChecks[1].HTTP.Headers["A"] = "b\r\nC: d" },
		`hooks.before[1].command: "./check.sh" names a`:   func(n *Node) { n.Hooks.Before[0].Command = ownFile },
		`hooks.after[1].command: the command names no`:    func(n *Node) { n.Hooks.After[0].Command = nil },
		`hooks.onFailure[1].command: "\x00" holds a NUL`:  func(n *Node) { n.Hooks.OnFailure[0].Command = []Arg{{"\x00"}} },
		`hooks.duringReboot[1].on: a node that is`:        func(n *Node) { n.Hooks.DuringReboot = n.Hooks.Before },
		`maxUnavailable.@web: with a limit of 0`:          func(n *Node) { n.MaxUnavailable["@web"] = 0 },
		`rollback.timeout: 0 is not a positive`:           func(n *Node) { n.Rollback.Timeout = 0 },
	} {
		n := soundNode()
		spoil(&n)
		err := n.Validate()
		var problem Problem
		if !errors.As(err, &problem) || problem.Error() != err.Error() || problem.Hint == "" || !strings.HasPrefix(err.Error(), "web: deployment."+want) {
			t.Errorf("want one problem with a hint, %q, but got: %v", want, err)
		}
	}
}

func TestAHostKeyOfANewTypeIsLeftToSSH(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("\x00\x00\x00\x07ssh-new\x00\x00\x00\x01k"))
	for keyType, accepted := range map[string]bool{"ssh-new": true, "ssh-other": false, "ssh-ed25519": false} {
		n := soundNode()
		n.HostKey = keyType + " " + encoded
		if err := n.Validate(); (err == nil) != accepted {
			t.Errorf("called %s, it gives: %v", keyType, err)
		}
	}
}

func TestPrivateHostKeyIsNotRepeated(t *testing.T) {
	n := soundNode()
	n.HostKey = "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n"
	if err := n.Validate(); err == nil || !strings.Contains(err.Error(), "this is a private key") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got: %v", err)
	}
}

func TestDestination(t *testing.T) {
	for given, want := range map[[2]string][2]string{
		{"root", "web"}:     {"root", "web"},
		{"", "web"}:         {"", "web"},
		{"", "me@web"}:      {"me", "web"},
		{"root", "me@web"}:  {"me", "web"},
		{"admin", "me@web"}: {"admin", "web"},
		{"", "a@b@[::1]"}:   {"a@b", "::1"},
	} {
		if user, host := (Node{TargetUser: given[0], TargetHost: given[1]}).Destination(); [2]string{user, host} != want {
			t.Errorf("%q gives %q and %q, want %q", given, user, host, want)
		}
	}
}
