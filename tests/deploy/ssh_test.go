package deploy

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// certify gives a host a new key, which the deployer's /tmp/ca has signed for that name.
func certify(f *fixture.Fleet, h *lab.Host, name string) {
	const key = "/etc/ssh/ssh_host_ed25519_key"
	public := h.Sh(`rm "$1"; ssh-keygen -q -t ed25519 -N '' -f "$1"; cat "$1.pub"`, key)
	h.WriteFile(key+"-cert.pub", f.Deployer.Sh(`echo "$1" >/tmp/host.pub; ssh-keygen -q -s /tmp/ca -h -I host -n "$2" /tmp/host.pub; cat /tmp/host-cert.pub`, public, name))
	h.Sh(`grep -q HostCertificate /etc/ssh/sshd_config || echo "HostCertificate $1-cert.pub" >>/etc/ssh/sshd_config`, key)
	h.StartSSH()
}

func TestACertificateAuthority(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, config string }{
		"by default": {"/root/.ssh/known_hosts", ""},
		"strict":     {"/root/.ssh/known_hosts", "StrictHostKeyChecking yes"},
		"global":     {"/etc/ssh/ssh_known_hosts", "StrictHostKeyChecking yes"},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			d := f.Deployer
			d.Sh(`ssh-keygen -q -t ed25519 -N '' -f /tmp/ca; echo "@cert-authority * $(cat /tmp/ca.pub)" >"$1"; echo "$2" >~/.ssh/config`, c.file, c.config)
			names := map[*lab.Host]string{}
			for _, site := range []string{"north", "south"} {
				router := f.Node(site, "")
				twin := f.Add(lab.Spec{Name: site + "-web", Behind: router, Address: "192.168.1.2"}, `targetHost = "192.168.1.2"; jumpHost = "`+site+`";`)
				names[router], names[twin] = site, twin.Address
				if site == "north" {
					names[f.Add(lab.Spec{Name: "db", Behind: router}, `jumpHost = "north";`)] = "db"
				}
			}
			for _, version := range []string{"1", "2"} {
				for h, name := range names {
					certify(f, h, name)
				}
				f.SetSystem(lab.System{Version: version})
				f.Apply(0)
			}
			fixture.AssertEqual(t, "keys that were learnt", d.Sh("grep -sv @cert-authority ~/.ssh/known_hosts || :"), "")
		})
	}
}

func TestAHostWithoutACertificateBesideAnAuthority(t *testing.T) {
	f := fixture.New(t)
	f.Deployer.Sh(`ssh-keygen -q -t ed25519 -N '' -f /tmp/ca; printf '%s\n' "@cert-authority * $(cat /tmp/ca.pub)" >~/.ssh/known_hosts`)
	h := f.Add(lab.Spec{Name: "web", Behind: f.Node("router", "")}, `jumpHost = "router";`)
	f.Apply(0)
	f.Apply(0)
	certify(f, h, "another")
	f.Apply(1).Ends(fixture.Statuses{"router": "unchanged", "web": "unreachable"}).Says("its host key is not the expected one")
}

// awaitsApproval makes sshd do what Tailscale's does: it sends a banner, and then
// says nothing until the host has /tmp/approved.
func awaitsApproval(f *fixture.Fleet, name string) *lab.Host {
	h := f.Add(lab.Spec{Name: name, SSHDConfig: "Banner /etc/banner\nAuthorizedKeysFile none\nAuthorizedKeysCommandUser root\nAuthorizedKeysCommand /etc/approve"}, "")
	h.WriteFile("/etc/banner", "# To authenticate, visit: https://login.example.org/a/1234\n")
	h.WriteFile("/etc/approve", "#!/bin/sh\nPATH="+lab.Path+"\nuntil [ -e /tmp/approved ]; do sleep 0.1; done; cat /etc/ssh/authorized_keys\n")
	h.Sh("chmod 755 /etc/approve")
	return h
}

func TestALoginThatHasToBeApproved(t *testing.T) {
	t.Parallel()
	const shown = "web\t# To authenticate, visit: https://login.example.org/a/1234"
	// Under these, any other login ends after two seconds of silence.
	const impatient = "ServerAliveInterval 2\nServerAliveCountMax 1\n"
	for _, command := range []string{"apply", "plan"} {
		t.Run(command, func(t *testing.T) {
			f := fixture.New(t)
			h := awaitsApproval(f, "web")
			f.Deployer.WriteFile("/root/.ssh/config", impatient)
			run := f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), command}, Terminal: true})
			run.AwaitOutput(shown)
			// A plain login, begun later, has run into that limit.
			f.Deployer.Run("ssh", "web", "true").Expect(255)
			h.WriteFile("/tmp/approved", "")
			f.Finish(run, 0).Says(map[string]string{"apply": "1 done", "plan": "1 to switch"}[command])
			fixture.AssertEqual(t, "times that the address was shown", strings.Count(run.Output(), shown), 1)
		})
	}
	t.Run("with no terminal", func(t *testing.T) {
		f := fixture.New(t)
		awaitsApproval(f, "web")
		f.Deployer.WriteFile("/root/.ssh/config", impatient)
		f.Apply(1).Ends(fixture.Statuses{"web": "unreachable"}).Says(shown)
	})
}

func TestALoginThatWaitsForATouch(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	// The lab has no security key. This tells of one as ssh does in batch mode, and waits as one does.
	f.Deployer.WriteFile("/tmp/bin/ssh", `#!/bin/sh
case " $* " in *" -N "*)
	[ "$SSH_ASKPASS_REQUIRE" != force ] || SSH_ASKPASS_PROMPT=none "$SSH_ASKPASS" "Confirm user presence for key ED25519-SK" >/dev/null
	until rm /tmp/touched 2>/dev/null; do sleep 0.1; done
esac
exec `+lab.Path+`/ssh "$@"`)
	f.Deployer.Sh("chmod +x /tmp/bin/ssh")
	run := f.Deployer.Start(lab.Cmd{Args: []string{f.Compile()}, Env: []string{"PATH=/tmp/bin:" + lab.Path}, Terminal: true})
	for login := 1; login <= 2; login++ {
		f.Eventually("the notice", func() bool { return strings.Count(run.Output(), "web\tConfirm user presence") == login })
		f.Deployer.Sh(": >/tmp/touched")
	}
	f.Finish(run, 0)
	f.AssertDeployed(h)
}

func TestAnAgentThatAsksForAConfirmation(t *testing.T) {
	f := fixture.New(t)
	d, h := f.Deployer, f.Node("web", `sshOptions = [ "-o" "ConnectTimeout=1" ];`)
	d.WriteFile("/tmp/confirm", "#!/bin/sh\nuntil [ -e /tmp/confirmed ]; do sleep 0.1; done\n")
	d.Sh(`chmod +x /tmp/confirm; SSH_ASKPASS=/tmp/confirm SSH_ASKPASS_REQUIRE=force ssh-agent -a /tmp/agent
		SSH_AUTH_SOCK=/tmp/agent ssh-add -qc; rm ~/.ssh/id_ed25519`)
	run := d.Start(lab.Cmd{Args: []string{f.Compile()}, Env: []string{"SSH_AUTH_SOCK=/tmp/agent"}, Terminal: true})
	run.AwaitOutput("web\tstill logging in to web; your key or your agent may be waiting")
	d.Sh(": >/tmp/confirmed")
	f.Finish(run, 0)
	f.AssertDeployed(h)
}

func TestSSHIsGivenFilesOfAHiveInAnOddFolder(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	hosts := []*lab.Host{
		f.Node("flag", `sshOptions = [ "-i" ./id "-t" ];`),
		f.Node("option", `sshOptions = [ "-o" "IdentityFile=${toString ./id}" "-o" "UserKnownHostsFile=${toString ./known}" ];`),
		f.Node("proxy", `sshOptions = [ "-i" ./id "-o" "ProxyCommand=sh ${toString ./proxy} %h %p" ];`),
	}
	const folder = `/tmp/50%h "of" ${HOME}'s; hive`
	d.Sh(`mv ~/.ssh/id_ed25519 id; echo 'exec busybox nc "$@"' >proxy; : >known; cp -R . "$1"`, folder)
	f.Apply(0, "-f", folder)
	f.AssertDeployed(hosts...)
	fixture.AssertContains(t, d.ReadFile(folder+"/known"), "option ssh-ed25519")
}

func TestAPortInSSHOptionsWins(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", Port: 2200}, `targetPort = 22; sshOptions = [ "-p" "2200" ];`)
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestTheWarningOnKeyExchangeIsNoCause(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Deployer.Trust(h)
	h.Sh(": >/etc/ssh/authorized_keys")
	if !strings.Contains(f.Deployer.Run("ssh", "web", "true").Stderr, "post-quantum") {
		t.Skip("ssh warns of the lab's key exchange from OpenSSH 10.1")
	}
	fixture.AssertEqual(t, "the cause", f.Apply(1).Nodes["web"].Cause, "no answer: root@web: Permission denied (publickey).")
}

func TestOptionsOfASession(t *testing.T) {
	f := fixture.New(t)
	d, accepting := f.Deployer, "AcceptEnv *"
	f.Add(lab.Spec{Name: "with", SSHDConfig: accepting}, "")
	f.Add(lab.Spec{Name: "without", SSHDConfig: accepting}, "")
	d.WriteFile("/root/.ssh/config", `Host with
  SendEnv SENT LC_*
  SetEnv SET=set
  ForwardAgent yes
  PermitLocalCommand yes
  LocalCommand lab-note local
Host *
  RequestTTY force
  RemoteCommand tmux
  SessionType none
  StdinNull yes
  ForkAfterAuthentication yes
`)
	d.Sh("ssh-agent -a /tmp/agent")
	const tell = `echo "[$SENT|$SET|$UNSENT|$LC_ALL|${SSH_AUTH_SOCK:+agent}]"`
	env := []string{"SENT=sent", "UNSENT=secret", "LC_ALL=C.UTF-8", "SSH_AUTH_SOCK=/tmp/agent"}
	f.Finish(d.Start(lab.Cmd{Args: []string{f.WagglePath(), "exec", "--", tell}, Env: env}), 0).
		Says("with\t[sent|set||C.UTF-8|agent]\n", "without\t[||||]\n")
	f.AssertCount(1, lab.Event{Text: "local"})
}
