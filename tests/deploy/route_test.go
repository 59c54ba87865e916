package deploy

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestTwoHops(t *testing.T) {
	f := fixture.New(t)
	outer := f.Add(lab.Spec{Name: "outer", Port: 2222}, "targetPort = 2222;")
	inner := f.Add(lab.Spec{Name: "inner", Behind: outer}, `jumpHost = "outer";`)
	web := f.Add(lab.Spec{Name: "web", Behind: inner}, `jumpHost = "inner";`)
	db := f.Add(lab.Spec{Name: "db", Behind: inner}, `sshOptions = [ "-J root@outer:2222,inner" ];`)
	f.Apply(0, "--reboot")
	for _, h := range []*lab.Host{web, db} {
		f.AssertOrder(outer.Did(lab.Booted), inner.Did(lab.LoggedIn), inner.Did(lab.Booted), h.Did(lab.LoggedIn), h.Did(lab.Booted))
	}
	f.AssertDeployed(outer, inner, web, db)
}

func TestWaysToLogIn(t *testing.T) {
	f := fixture.New(t)
	router := f.Host(lab.Spec{Name: "bastion", User: "jumper"})
	hosts := []*lab.Host{
		f.Add(lab.Spec{Name: "sudo", User: "admin"}, `targetUser = "admin";`),
		f.Add(lab.Spec{Name: "fish", User: "admin", Shell: "fish"}, `targetUser = "admin"; privilegeEscalationCommand = [ "sudo" "-n" ];`),
		f.Add(lab.Spec{Name: "six", Address: "2001:db8::6"}, `targetHost = "2001:db8::6";`),
		f.Add(lab.Spec{Name: "far-six", Address: "2001:db8::7", Port: 2200, Behind: router},
			`targetHost = "2001:db8::7"; targetPort = 2200; jumpHost = "jumper@bastion";`),
	}
	long := "/tmp/" + strings.Repeat("long path ", 10)
	f.Deployer.Sh(`mkdir "$1"`, long)
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "--reboot"}, Env: []string{"TMPDIR=" + long}}), 0)
	f.AssertDeployed(hosts...)
	f.AssertNone(lab.Event{Host: "sudo", Kind: lab.LoggedIn, Text: "root"}, lab.Event{Host: "bastion", Kind: lab.LoggedIn, Text: "root"})
	fixture.AssertEqual(t, "what is left in TMPDIR", f.Deployer.Sh(`ls -A "$1"`, long), "")
}

func TestTheUsersOwnConfig(t *testing.T) {
	f := fixture.New(t)
	router := f.Node("router", "")
	web := f.Add(lab.Spec{Name: "web", Behind: router, Port: 2200, User: "admin"}, `targetHost = "alias"; targetUser = null;`)
	const config = `Host alias
  HostName web
  Port 2200
  User admin
  ProxyJump router
  LocalForward 8080 localhost:80
Host *
  ControlMaster auto
  ControlPath ~/.ssh/socket-%C
  ControlPersist 10m
  RequestTTY force
  RemoteCommand tmux
`
	f.Deployer.WriteFile("/root/.ssh/config", config)
	f.Apply(0).Says("the ssh config jumps through the node router, but the hive does not order the two")
	f.AssertDeployed(router, web)

	f.Deployer.Sh("mv ~/.ssh/config '/tmp/other config'")
	f.Declare("web", `targetHost = "alias"; targetUser = null; dependsOn = [ "router" ];`)
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "--reboot"}, Env: []string{"SSH_CONFIG_FILE=/tmp/other config"}}), 0)
	f.AssertOrder(router.Did(lab.Booted), web.Did(lab.Booted))
	fixture.AssertEqual(t, "the user's sockets", f.Deployer.Sh("find ~/.ssh -type s"), "")
}

func TestOneAddressBehindTwoRouters(t *testing.T) {
	f := fixture.New(t)
	var hosts []*lab.Host
	for _, site := range []string{"north", "south"} {
		spec := lab.Spec{Name: site + "-web", Behind: f.Node(site, ""), Address: "192.168.1.2"}
		hosts = append(hosts, f.Add(spec, fmt.Sprintf(`targetHost = "192.168.1.2"; jumpHost = %q;`, site)))
	}
	f.Apply(0, "--reboot")
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0, "--on", "south-web")
	f.Apply(0)
	f.AssertDeployed(hosts...)
}

func TestHostKeys(t *testing.T) {
	f := fixture.New(t)
	web, other := f.Node("web", ""), f.Host(lab.Spec{Name: "other"})
	f.Declare("web", "hostKey = "+lab.Quote(other.PublicKey)+";")
	f.Deployer.Trust(web)
	f.Apply(1).Ends(fixture.Statuses{"web": "unreachable"}).Says("host key")

	f.Declare("web", "")
	f.Deployer.WriteFile("/root/.ssh/known_hosts", "web "+other.PublicKey+"\n")
	f.Apply(1).Says("its host key is not the expected one")
	f.AssertNone(web.Anything())

	f.Declare("web", "hostKey = "+lab.Quote(web.PublicKey)+";")
	f.Apply(0, "--reboot")
	f.AssertDeployed(web)
}

func TestThirtyNodesBehindOneStockSSHD(t *testing.T) {
	f := fixture.New(t)
	router := f.Node("router", "")
	var specs []lab.Spec
	for i := range 30 {
		specs = append(specs, lab.Spec{Name: fmt.Sprint("web-", i), Behind: router})
		f.Declare(specs[i].Name, `jumpHost = "router";`)
	}
	hosts := append(f.Hosts(specs...), router)
	gate := f.Gate()
	f.Node("last", `dependsOn = [ "web-*" ];`).OnActivate(lab.Activation{Gate: gate})
	p := f.StartApply("-p", "0")
	gate.Await(1)
	f.Eventually("only 16 nodes keep their connections", func() bool { return strings.Count(strings.Join(f.Deployer.Processes(), "\n"), " -W [") == 16 })
	// The last look logs in to the others again.
	for _, h := range hosts {
		fixture.AssertEqual(t, "the logins to "+h.Name, h.Logins(), 2)
	}
	gate.Open()
	run := f.Finish(p, 0)
	for _, h := range hosts {
		fixture.AssertOn(t, h, run.Nodes[h.Name].System)
	}
}

func TestHiveTextStaysText(t *testing.T) {
	t.Parallel()
	const text = "it's \"$(touch /tmp/ran)\" `touch /tmp/ran` \\n é 蜂 * %s;\nEND-OF-HIVE\n"
	for name, shell := range lab.Shells {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			hosts, want := map[string]*lab.Host{}, fixture.Statuses{}
			for i, node := range []string{"db.example.org", "db-1", "db_1", text} {
				h := f.Host(lab.Spec{Name: fmt.Sprint("host-", i), SSHDConfig: "AcceptEnv NOTE"})
				f.Declare(node, fmt.Sprintf(`targetHost = %q; tags = [ %s ]; sshOptions = [ "-o" "SetEnv=NOTE=$(id)*" ];
					hooks.after = [ { on = "target"; command = [ "sh" "-c" "printf %%s \"$0|$WAGGLE_NODE|$NOTE\" >/tmp/seen" %[2]s ]; } ];`, h.Name, lab.Quote(text)))
				hosts[node], want[node] = h, "done"
			}
			run := f.Finish(f.StartScript(shell, f.Compile()), 0).Ends(want)
			for node, h := range hosts {
				fixture.AssertOn(t, h, run.Nodes[node].System)
				fixture.AssertEqual(t, "what the node was given", h.ReadFile("/tmp/seen"), text+"|"+node+"|$(id)*")
				fixture.AssertEqual(t, "text was run", h.Exists("/tmp/ran") || f.Deployer.Exists("/tmp/ran"), false)
			}
		})
	}
}
