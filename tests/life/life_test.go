// Package life takes one fleet through every command, so that the same can be asked of
// each awk, and of other versions of the shell and its utilities.
package life

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waggle/codegen"
	"waggle/tests/awktest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// besides is what the deployer has beside the utilities that Waggle checks for: Nix, git
// and ssh, what keys and deltas take, and sh for hooks.
var besides = strings.Fields("sh nix nix-build nix-hash nix-instantiate nix-store git ssh ssh-keygen base64 sha256sum zstd")

// A life is a fleet whose deployer has no more programs than Waggle says that it needs,
// and a TMPDIR that is gone.
type life struct {
	*fixture.Fleet
	t *testing.T
}

func newLife(t *testing.T) life {
	l := life{fixture.New(t), t}
	l.Deployer.Sh(`mkdir /tmp/bin; for name; do ln -s "`+lab.Path+`/$name" /tmp/bin; done`, slices.Concat(codegen.ComparisonUtilities, besides)...)
	return l
}

// complaint finds the failure of an awk, or the lack of a program, which need not fail a node.
var complaint = regexp.MustCompile(`(?m)^.*(awk: |: (command )?not found).*$`)

// run runs a program, which must end with that exit code.
func (l life) run(exit int, args ...string) fixture.Run {
	l.t.Helper()
	run := l.Finish(l.Deployer.Start(lab.Cmd{Args: args, Env: []string{"PATH=/tmp/bin", "TMPDIR=/tmp/gone"}}), exit)
	if found := complaint.FindString(run.Output()); found != "" {
		l.t.Errorf("%q says %q", args, found)
	}
	return run
}

func (l life) waggle(exit int, args ...string) fixture.Run {
	l.t.Helper()
	return l.run(exit, append([]string{l.WagglePath()}, args...)...)
}

// change runs a command that writes a report.
func (l life) change(exit int, args ...string) fixture.Run {
	l.t.Helper()
	return l.waggle(exit, append(args, "--report", fixture.ReportFile)...)
}

// release gives every node a system that is large enough to be sent as a delta.
func (l life) release(version, kernel string) {
	l.SetSystem(lab.System{Version: version, Kernel: kernel, Packages: []string{"nginx-1." + version}, Script: "cat /tmp/noise >bulk"})
	l.ClearEvents()
}

// What an awk makes of an unset value depends on the hive, and this one leaves the most unset.
func TestTheLifeOfANodeWithoutOptions(t *testing.T) {
	l := newLife(t)
	h := l.Node("web", "")
	l.waggle(0, "plan").Says("1 to switch")
	l.change(0, "apply").Ends(fixture.Statuses{"web": "done"})
	l.AssertDeployed(h)
	l.waggle(0, "status", "--exit-code").Says("current")
	l.waggle(0, "history").Says("switch")
	l.waggle(0, "exec", "readlink", "/run/current-system").Says(h.Running())
	l.change(0, "rollback").Ends(fixture.Statuses{"web": "done"})
	fixture.AssertOn(t, h, h.Initial)
}

func TestTheLifeOfAFleet(t *testing.T) {
	l := newLife(t)
	d := l.Deployer
	d.Sh("head -c 400000 /dev/urandom >/tmp/noise")
	d.WriteFile("/tmp/password", lab.Password)
	d.WriteFile("/tmp/token", "sésame")
	router := l.Node("router", fixture.Hook("before", "deployer", awktest.Identify+" | cat >/tmp/awk"))
	member := `tags = [ "web" ]; jumpHost = "router"; maxUnavailable."@web" = 1; keys.token.keyFile = "/tmp/token"; healthTimeout = 1;` +
		fixture.Checks("test ! -e /tmp/ill")
	first := l.Add(lab.Spec{Name: "web-1", Behind: router}, member)
	second := l.Add(lab.Spec{Name: "web-2", Behind: router, User: "ops", Sudo: lab.SudoWantsPassword},
		member+`targetUser = "ops"; sudoPasswordCommand = [ "cat" "/tmp/password" ];`)
	all := []*lab.Host{router, first, second}
	each := func(status string) fixture.Statuses {
		return fixture.Statuses{"router": status, "web-1": status, "web-2": status}
	}

	// The first deploy follows a saved plan.
	l.release("1", "")
	d.Commit()
	l.waggle(0, "plan", "-o", "/tmp/plan").Says("3 to switch", "nginx")
	l.change(0, "apply", "--plan", "/tmp/plan", "-m", "the first déploy").Ends(each("done"))
	l.AssertDeployed(all...)
	fixture.AssertEqual(t, "the key", second.ReadFile("/run/keys/token"), "sésame")
	if err := awktest.Check(d.ReadFile("/tmp/awk")); err != nil {
		t.Error(err)
	}
	before := second.Running()

	// A new kernel goes out in waves. It stops at a sick member, and is resumed.
	l.release("2", "6.12")
	l.waggle(0, "diff", "HEAD", "--build", "--on", "router").Says("kernel 6.6 -> 6.12", "nginx")
	second.OnActivate(lab.Activation{Script: "touch /tmp/ill", Once: true})
	stopped := l.change(1, "apply", "--reboot-if-needed", "--waves", "2").Ends(fixture.Statuses{"router": "done", "web-1": "done", "web-2": "failed"})
	fixture.AssertEqual(t, "a delta was sent", stopped.Nodes["web-1"].Copy.SavedByDeltas > 0, true)
	l.waggle(3, "status", "--exit-code").Says("1 needs attention")
	second.Sh("rm /tmp/ill")
	l.change(0, "apply", "--reboot-if-needed", "--resume", fixture.ReportFile)
	l.AssertDeployed(all...)
	l.AssertOrder(router.Did(lab.Booted), first.Did(lab.Booted), second.Did(lab.Booted))
	l.AssertCount(1, first.Did(lab.Booted))

	// A compiled script finds nothing to do, and runs commands.
	const script = "/tmp/deploy"
	l.waggle(0, "compile", "-o", script, "--runtime", "/tmp/runtime")
	l.run(0, script, "--report", fixture.ReportFile).Ends(each("unchanged"))
	l.run(2, script, "histroy").Says(`did you mean "history"?`)
	flood := l.run(0, script, "exec", "--on", "@web,!web-1", "--", "seq 1000")
	fixture.AssertEqual(t, "the lines of output", strings.Count(flood.Stdout, "web-2\t"), 1000)
	assertBase(t, l.waggle(0, "exec", "--on", "web-2", "--", "sh --version; ls --version; sudo --version").Stdout)

	// The release is taken back.
	history := l.waggle(0, "history", "web-2", "--json").Says("the first déploy").Stdout
	runs := regexp.MustCompile(`"run": *"(\w+)"`).FindAllStringSubmatch(history, -1)
	l.change(0, "rollback", "--to", runs[len(runs)-1][1]).Ends(each("done"))
	fixture.AssertOn(t, second, before)
	l.ClearEvents()
	l.change(0, "reboot", "--on", "web-2").Ends(fixture.Statuses{"web-2": "done"})
	l.AssertCount(1, second.Did(lab.Booted))
	fixture.AssertEqual(t, "the key after the reboot", second.ReadFile("/run/keys/token"), "sésame")
}

// assertBase wants, under tests/setup/on-testing.sh, the versions that were unpacked for it.
func assertBase(t *testing.T, banners string) {
	t.Helper()
	folder := os.Getenv("WAGGLE_TEST_BASE")
	if folder == "" {
		return
	}
	versions, err := os.ReadFile(filepath.Join(folder, "versions"))
	if err != nil {
		t.Fatal(err)
	}
	for name, banner := range map[string]string{"bash": "GNU bash, version %s", "coreutils": "(GNU coreutils) %s", "sudo": "Sudo version %s"} {
		found := regexp.MustCompile(`(?m)^` + name + `\t([\d.]+)`).FindSubmatch(versions)
		if found == nil {
			t.Fatalf("%s was not unpacked into %s", name, folder)
		}
		fixture.AssertContains(t, banners, fmt.Sprintf(banner, found[1]))
	}
}
