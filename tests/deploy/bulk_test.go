package deploy

import (
	"strings"
	"testing"

	"waggle/tests/awktest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAFloodOfOutputArrivesWholeUnderEveryShellAndAwk(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	f.Node("a", "")
	f.Node("b", "")
	script := f.Compile()
	// The pause lets ticks land inside a line.
	const flood = `seq 300000; printf 'half'; sleep 1; printf ' a\0 line\n\033[1m\n'; head -c 5000000 /dev/zero | tr '\0' x; echo; printf last`
	want := d.Sh(`{ ` + flood + `; echo; } | tr -d '\0' | sha256sum`)
	for shell, awk := range awktest.ByShell() {
		d.Sh(`mkdir /tmp/$1; ln -s "$(command -v $2)" /tmp/$1/awk; PATH=/tmp/$1:$PATH; shift 2; "$@" >/tmp/output`,
			append([]string{shell, awk}, lab.Shells[shell].Args(script, "exec", "--", flood)...)...)
		for _, node := range []string{"a", "b"} {
			fixture.AssertEqual(t, node+" under "+shell, d.Sh(`grep -a "^$1	" /tmp/output | cut -f 2- | sha256sum`, node), want)
		}
	}
}

func TestAFloodIsShownWhileItsCommandStillRuns(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	run := f.Deployer.StartWaggle("exec", "--", "seq 5000; until test -e /tmp/go; do sleep 0.1; done; exit 7")
	run.AwaitOutput("web\t5000\n")
	h.WriteFile("/tmp/go", "")
	f.Finish(run, 1).Says("the command exited 7", "  | 5000")
}

func TestAFloodedLogGoesOnWhereItWasCutOff(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	h.OnActivate(lab.Activation{Script: `seq -f 'n%g.' 1000; printf '\033[31mred\033[0m\a\n'; until test -e /tmp/go; do sleep 0.1; done; seq -f 'n%g.' 1001 2000`})
	run := f.StartApply()
	run.AwaitOutput("web\tred?\n")
	h.DropConnections()
	run.AwaitOutput("connecting again")
	h.WriteFile("/tmp/go", "")
	fixture.AssertEqual(t, "the lines of the log", strings.Count(f.Finish(run, 0).Stderr, "web\tn"), 2000)
}

func TestALargeKeyIsSentOnlyWhenItDiffers(t *testing.T) {
	f := fixture.New(t)
	d, h := f.Deployer, f.Node("web", `keys = { a.text = ""; big.keyFile = "/tmp/big"; z.text = "last"; };`)
	link := d.Link(h, lab.LinkSpec{})
	for _, c := range []struct {
		change string
		isSent bool
	}{{"head -c 8000000 /dev/urandom >/tmp/big", true}, {":", false}, {"printf x >>/tmp/big", true}} {
		d.Sh(c.change)
		before := link.Sent()
		f.Apply(0)
		fixture.AssertEqual(t, "the key was sent after "+c.change, link.Sent()-before > 1_000_000, c.isSent)
		fixture.AssertEqual(t, "the keys", h.Sh("cd /run/keys; cat a z; sha256sum <big"), "last"+d.Sh("sha256sum </tmp/big"))
	}

	// A key that cannot be written must not be left for the node's shell to read.
	h.Sh("rm /run/keys/*; mount -t tmpfs -o size=1m none /run/keys")
	f.Apply(1).Stops("web", "keys").Says("No space left")
	fixture.AssertEqual(t, "what is left", h.Sh("ls -A /run/keys"), "a")
}
