package graph

import (
	"errors"
	"strings"
	"testing"

	"waggle/hive"
)

// In these tables "|" parts one argument from the next.
var sshForms = []struct{ written, args, hops string }{
	{"-J|u@h", "", "u@h"},
	{"-J h", "", "h"},
	{"-Jh:23", "", "h:23"},
	{"-J|x, fd00::1,[fd00::2]:23", "", "x|[fd00::1]|[fd00::2]:23"},
	{"-o|ProxyJump=h", "", "h"},
	{"-o|proxyjump = \"h\"", "", "h"},
	{"-o ProxyJump h", "", "h"},
	{"-oProxyJump=x|-oProxyJump=y|-oProxyCommand=z", "", "x"},
	{"-oProxyCommand=z|-oProxyJump=x", "-o|ProxyCommand=z", ""},
	{"-J|none", "-o|ProxyCommand=none", ""},
	{"-o Key=2", "-o|Key=2", ""},
	{"-oKey=yes", "-o|Key=yes", ""},
	{"-i|/keys/my id", "-i|/keys/my id", ""},
	{"-i|" + hiveDir + "/id", "-i|" + hiveDir + "/id", ""},
	{"-4AJ|h", "-4|-A", "h"},
	{"-A -p 23 -J h -i id", "-A|-p|23|-i|id", "h"},
	{"-o ProxyCommand=nc -x proxy %h %p", "-o|ProxyCommand=nc -x proxy %h %p", ""},
	{`-o IdentityFile="a -b"`, `-o|IdentityFile="a -b"`, ""},
	{"-o|ControlMaster=auto|-oControlPath=x|-C", "-C", ""},
	{"-oRequestTTY=force|-tt|-M|-S|x|-tA", "-A", ""},
	{"-oStdinNull=no", "-o|StdinNull=no", ""},
}

var badSSHForms = []struct{ written, problem string }{
	{"host", `ssh would take "host" as a host or a command`},
	{"-A host", `ssh would take "host" as a host or a command`},
	{"", `ssh would take "" as a host or a command`},
	{"--", `"--" is not an option of ssh`},
	{"-Z", `"-Z" is not an option of ssh`},
	{"-i", `"-i" lacks its value`},
	{"-i| ", `"-i" lacks its value`},
	{"-o|Compression", `"-o Compression" lacks its value`},
	{"-n", `"-n" would break the shared connection that commands are run over`},
	{"-W|x", `"-W x" would break the shared connection that commands are run over`},
	{"-oRemoteCommand=ls", `"-o RemoteCommand=ls" would break the shared connection that commands are run over`},
	{"-J|x|-J|y", `"-J y" follows "-J x", which ssh refuses`},
	{"-J|" + hiveDir + "/x", `the hop "./x" is a path`},
}

func readWritten(written string) (sshOptions, error) {
	return readSSHOptions(args(strings.Split(written, "|")...))
}

func argsText(args []hive.Arg) string {
	var words []string
	for _, arg := range args {
		words = append(words, arg.In(hiveDir))
	}
	return strings.Join(words, "|")
}

func TestSSHOptions(t *testing.T) {
	for _, c := range sshForms {
		t.Run(c.written, func(t *testing.T) {
			o, err := readWritten(c.written)
			if err != nil {
				t.Fatal(err)
			}
			var hops []string
			for _, hop := range o.hops {
				hops = append(hops, hop.String())
			}
			same(t, "arguments", c.args, argsText(o.args))
			same(t, "hops", c.hops, strings.Join(hops, "|"))
		})
	}
}

func TestBadSSHOptions(t *testing.T) {
	for _, c := range badSSHForms {
		t.Run(c.written, func(t *testing.T) {
			_, err := readWritten(c.written)
			var problem hive.Problem
			if !errors.As(err, &problem) || problem.Hint == "" {
				t.Fatalf("got %v, want a problem with a hint", err)
			}
			same(t, "the problem", c.problem, problem.Message)
		})
	}
}

func FuzzSSHOptions(f *testing.F) {
	for _, c := range sshForms {
		f.Add(c.written)
	}
	for _, c := range badSSHForms {
		f.Add(c.written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		o, err := readWritten(written)
		if err != nil {
			if !errors.As(err, new(hive.Problem)) {
				t.Fatalf("%v is not a problem", err)
			}
			return
		}
		// ssh must find flags and their values alone, and no jump among them.
		for i := 0; i < len(o.args); i++ {
			flag := o.args[i].String()
			if len(flag) != 2 || flag[0] != '-' || strings.Contains(sessionFlags+"J", flag[1:]) {
				t.Fatalf("%q stands where a flag should in %q", flag, o.args)
			}
			if strings.Contains(valueFlags, flag[1:]) {
				if i++; i == len(o.args) {
					t.Fatalf("%q ends without a value", o.args)
				}
			}
		}
		again, err := readSSHOptions(o.args)
		if err != nil || len(again.hops) > 0 {
			t.Fatalf("%q, read again, gives the hops %v and the error %v", o.args, again.hops, err)
		}
		same(t, "the arguments, read again", o.args, again.args)
		for _, hop := range o.hops {
			if again, err := parseAddress(hop.String()); again != hop {
				t.Fatalf("%#v, read again, is %#v with the error %v", hop, again, err)
			}
		}
	})
}
