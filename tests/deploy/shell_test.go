package deploy

import (
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAShellOnANodeBehindAJumpHost(t *testing.T) {
	f, z := fixture.NewZones(t)
	d := f.Deployer
	waggle := func(args ...string) lab.Cmd { return lab.Cmd{Args: append([]string{f.WagglePath(), "ssh"}, args...)} }
	commands := []lab.Cmd{waggle("zone-a-server")}
	script := f.Compile()
	for _, shell := range lab.Shells {
		commands = append(commands, lab.Cmd{Args: shell.Args(script, "ssh", "zone-a-server")})
	}
	for _, c := range commands {
		c.Args, c.Stdin = append(c.Args, "--", "uname -n; cat; echo oops >&2;", "exit", "7"), "a\x00b"
		r := d.Start(c).Wait().Expect(7)
		fixture.AssertEqual(t, "the output", r.Stdout, "zone-a-server\na\x00b")
		fixture.AssertContains(t, r.Stderr, "oops\n")
	}

	typed := waggle("zone-a-server")
	typed.Terminal = true
	p := d.Start(typed)
	p.Type("test -t 0 && echo at-$(uname -n); exit 5\n")
	fixture.AssertContains(t, p.Wait().Expect(5).Stdout, "at-zone-a-server")
	for flag, exit := range map[string]int{"--tty": 0, "--verbose": 1} {
		c := waggle(flag, "zone-a-server", "--", "test -t 1")
		c.Terminal = true
		d.Start(c).Wait().Expect(exit)
	}

	p = d.Start(waggle("zone-a-server", "--", "echo began; sleep 600"))
	p.AwaitOutput("began")
	p.Signal(syscall.SIGTERM)
	p.Wait().Expect(143)
	f.Eventually("the end of every ssh", func() bool { return len(d.Processes()) == 0 })

	fixture.AssertContains(t, d.Waggle("ssh", "@servers").Expect(2).Stderr, "ssh takes one node, and 2 are selected")
	z.Router.StopSSH()
	fixture.AssertContains(t, d.Waggle("ssh", "zone-a-server").Expect(255).Stderr, "no answer from the jump host zone-a-router")
}
