package lab_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/lab"
)

func newLab(t *testing.T) (*lab.Lab, *lab.Deployer) {
	t.Helper()
	t.Parallel()
	l := lab.New(t)
	l.Deployer.WriteFile("/root/.ssh/config", "StrictHostKeyChecking accept-new\nBatchMode yes\nLogLevel error\n")
	return l, l.Deployer
}

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("no %q in:\n%s", want, text)
	}
}

func TestRoutes(t *testing.T) {
	l, d := newLab(t)
	routers := l.Hosts(lab.Spec{Name: "a"}, lab.Spec{Name: "b", Port: 2222, Address: "2001:db8::b"})
	inner := l.Hosts(
		lab.Spec{Name: "a1", Behind: routers[0], Address: "192.168.1.2"},
		lab.Spec{Name: "b1", Behind: routers[1], Address: "192.168.1.2"})
	l.Host(lab.Spec{Name: "deep", Behind: inner[0]})

	equal(t, "behind a", d.Sh("ssh -J a 192.168.1.2 hostname"), "a1")
	equal(t, "behind b", d.Sh("ssh -J b:2222 -o HostKeyAlias=b1 192.168.1.2 hostname"), "b1")
	equal(t, "two hops away", d.Sh("ssh -J a,a1 deep hostname"), "deep")
	equal(t, "the lab's IPv6 address", d.Sh(`ssh "$1" hostname`, routers[0].IPv6), "a")
	equal(t, "a chosen IPv6 address", d.Sh("ssh -p 2222 2001:db8::b hostname"), "b")
	equal(t, "logins on a", routers[0].Logins(), 3)
	contains(t, d.ReadFile("/root/.ssh/known_hosts"), "a "+routers[0].PublicKey)

	contains(t, d.Run("ssh", "192.168.1.2", "true").Expect(255).Stderr, "unreachable")
	contains(t, d.Run("ssh", "a1", "true").Expect(255).Stderr, "resolve")
	equal(t, "the default route", d.Sh("ip route show default; ip -6 route show default"), "")
}

func TestHostHasOnlyWhatNixOSHas(t *testing.T) {
	l, d := newLab(t)
	l.Host(lab.Spec{Name: "web"})
	const look = `for p in systemctl systemd-run jq git go waggle flock nix-env reboot; do command -v $p; done`
	equal(t, "the programs found", d.Sh(`ssh web "$1"`, look), "/lab/sw/bin/flock\n/lab/sw/bin/nix-env\n/lab/sw/bin/reboot")
	equal(t, "the real machine's programs", d.Sh(`ssh web 'for p in /lab/usr/*bin/reboot /lab/usr/bin/systemctl; do test ! -x $p || echo $p; done'`), "")
	contains(t, d.Sh(`ssh web /bin/sh --version`), "bash")
	equal(t, "Go or waggle on the deployer", d.Sh("command -v go || command -v waggle || true"), "")
}

func TestUsers(t *testing.T) {
	l, d := newLab(t)
	hosts := l.Hosts(
		lab.Spec{Name: "free", User: "ops", Shell: "fish"},
		lab.Spec{Name: "strict", User: "ops", Sudo: lab.SudoWantsPassword, Untrusted: true})
	d.WriteFlake(lab.Nodes{"web": {}})
	system := d.Build("web")

	equal(t, "the user under sudo", d.Sh("ssh ops@free sudo -H -- id -un"), "root")
	contains(t, d.Sh("ssh ops@free status fish-path"), "fish")
	contains(t, d.Run("ssh", "ops@free", "reboot").Expect(1).Stderr, "root")
	d.Run("nix-copy-closure", "--to", "ops@free", system).Expect(0)
	equal(t, "a trusted copy", hosts[0].Exists(system), true)

	contains(t, d.Run("ssh", "ops@strict", "sudo", "-n", "true").Expect(1).Stderr, "password is required")
	contains(t, d.Run("nix-copy-closure", "--to", "ops@strict", system).Stderr, "signature")
	equal(t, "an untrusted copy", hosts[1].Exists(system), false)
}

func TestManyHosts(t *testing.T) {
	l, d := newLab(t)
	router := l.Host(lab.Spec{Name: "router"})
	var specs []lab.Spec
	for i := range 30 {
		specs = append(specs, lab.Spec{Name: fmt.Sprint("n", i), Behind: router})
	}
	ids := map[string]bool{}
	for _, h := range l.Hosts(specs...) {
		ids[h.BootID()] = true
	}
	equal(t, "the number of boot ids", len(ids), 30)
	equal(t, "the last host", d.Sh("ssh -J router n29 hostname"), "n29")
}

func TestCommands(t *testing.T) {
	_, d := newLab(t)
	d.WriteFile("sub/script", `echo "$PWD $WORD $(cat)"; echo oops >&2; sleep 1000 & exit 3`)
	for name, shell := range lab.Shells {
		r := d.Start(lab.Cmd{Args: shell.Args("script"), Dir: "sub", Env: []string{"WORD=hello"}, Stdin: "input"}).Wait().Expect(3)
		equal(t, name+"'s stdout", r.Stdout, d.Dir+"/sub hello input\n")
		equal(t, name+"'s stderr", r.Stderr, "oops\n")
	}
	equal(t, "the processes left", len(d.Processes()), len(lab.Shells))
	if _, err := os.Stat(d.Path("sub/script")); err != nil {
		t.Errorf("Dir is not shared with the test: %v", err)
	}
}

func TestSignals(t *testing.T) {
	_, d := newLab(t)
	p := d.Start(lab.Cmd{Args: []string{"sh", "-c", `trap : INT; sh -c 'echo ready; exec sleep 1000'; echo "child $?"; exec sleep 1000`}})
	p.AwaitOutput("ready")
	p.SignalGroup(syscall.SIGINT)
	p.AwaitOutput("child 130")
	p.Signal(syscall.SIGTERM)
	p.Wait().Expect(143)
}

func TestTerminal(t *testing.T) {
	_, d := newLab(t)
	p := d.Start(lab.Cmd{Args: []string{"sh", "-c", `tty; read -r word </dev/tty; echo "got $word"; exec sleep 1000`}, Terminal: true})
	p.AwaitOutput("/dev/pts/")
	p.Type("yes\n")
	p.AwaitOutput("got yes")
	p.Type("\x03")
	p.Wait().Expect(130)
}

func TestSecondDeployerSeesNothingOfTheFirst(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web", Address: "192.0.2.7"})
	d.WriteFlake(lab.Nodes{"web": {}})
	d.Commit()
	far := l.NewDeployer("far")
	for _, path := range []string{d.Build("web"), d.Path("flake.nix"), lab.Source() + "/go.mod"} {
		equal(t, path+" on the first", d.Exists(path), true)
		equal(t, path+" on the second", far.Exists(path), false)
	}
	far.Trust(web)
	equal(t, "the host reached", far.Sh("ssh -o BatchMode=yes web hostname"), "web")
}

func TestHostThatDeploys(t *testing.T) {
	l, d := newLab(t)
	hosts := l.Hosts(lab.Spec{Name: "self", Deploys: true}, lab.Spec{Name: "web"})
	d.WriteFile("note", "shared")
	equal(t, "the deployer's file", hosts[0].ReadFile("note"), "shared")
	hosts[0].Sh("ssh -o StrictHostKeyChecking=accept-new web lab-note hello there")
	l.AssertOrder(hosts[1].Did(lab.LoggedIn), lab.Event{Host: "web", Kind: lab.Noted, Text: "hello there"})
}
