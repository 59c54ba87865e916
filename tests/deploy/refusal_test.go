package deploy

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestOnlySilenceCountsAsOffline(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	const optional = "optional = true;"
	via := func(hop string) string { return optional + `jumpHost = "` + hop + `";` }
	router := f.Host(lab.Spec{Name: "router"})
	strict := f.Host(lab.Spec{Name: "strict", SSHDConfig: "AllowTcpForwarding no"})
	f.Host(lab.Spec{Name: "wary", SSHDConfig: "MaxAuthTries 0\nBanner /etc/banner"}).WriteFile("/etc/banner", "ssh: connect to host wary port 22: Connection refused\n")
	f.Add(lab.Spec{Name: "stopped", Behind: router}, via("router")).StopSSH()
	f.Add(lab.Spec{Name: "silent", Behind: router}, via("router")+`sshOptions = [ "-o" "ConnectTimeout=2" ];`).Silence()
	f.Add(lab.Spec{Name: "forbidden", Behind: strict}, via("strict"))
	f.Declare("closed", optional+`targetHost = "wary"; targetPort = 1; sshOptions = [ "-q" "-o" "LogLevel=QUIET" ];`)
	f.Declare("nameless", optional)
	f.Declare("nameless-behind", via("router"))
	f.Declare("behind-closed", via("router:1"))
	f.Declare("proxied", optional+`sshOptions = [ "-o" "ProxyCommand=busybox nc router 1" ];`)
	f.Declare("bad-proxy", optional+`sshOptions = [ "-o" "ProxyCommand=no-such-proxy" ];`)
	f.Declare("tired", optional+`targetHost = "wary";`)
	f.Declare("behind-wary", via("wary-too"))
	d.WriteFile("/root/.ssh/config", "Host wary-too\n  HostName wary\n")

	run := f.Apply(1, "-p", "0").Ends(fixture.Statuses{
		"closed": "unreachable", "nameless": "unreachable", "stopped": "unreachable", "silent": "unreachable",
		"nameless-behind": "unreachable", "behind-closed": "unreachable", "proxied": "unreachable",
		"tired": "failed", "behind-wary": "failed", "forbidden": "failed", "bad-proxy": "failed",
	})
	for node, cause := range map[string]string{
		"tired": "Too many authentication failures", "behind-wary": "the jump host", "forbidden": "administratively prohibited", "bad-proxy": "no-such-proxy",
	} {
		fixture.AssertContains(t, run.Nodes[node].Cause, cause)
	}
	d.Waggle("plan", "--exit-code", "--on", "stopped").Expect(0)
	d.Waggle("plan", "--exit-code", "--on", "forbidden").Expect(3)
}

// reinstall gives a host a new key, and gives that key's fingerprint.
func reinstall(h *lab.Host) string {
	fingerprint := h.Sh(`rm "$1"; ssh-keygen -q -t ed25519 -N '' -f "$1"; ssh-keygen -l -f "$1"`, "/etc/ssh/ssh_host_ed25519_key")
	h.StartSSH()
	return strings.Fields(fingerprint)[1]
}

func TestAReinstalledMachineGetsTheCommandThatForgetsItsKey(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	router, bastion := f.Host(lab.Spec{Name: "router"}), f.Host(lab.Spec{Name: "bastion"})
	f.Add(lab.Spec{Name: "inner", Behind: bastion}, `jumpHost = "bastion";`)
	changed := map[string]*lab.Host{
		"aliased": f.Add(lab.Spec{Name: "aliased", Behind: router}, `jumpHost = "router";`),
		"twice":   f.Add(lab.Spec{Name: "twice", Behind: router}, `jumpHost = "router";`),
		"port":    f.Add(lab.Spec{Name: "port", Port: 2200}, `targetPort = 2200;`),
		"hashed":  f.Node("hashed", ""),
		"inner":   bastion,
	}
	pinned := f.Host(lab.Spec{Name: "pinned"})
	f.Declare("pinned", "hostKey = "+lab.Quote(pinned.PublicKey)+";")
	d.WriteFile("/root/.ssh/config", "Host hashed\n  HashKnownHosts yes\n  UserKnownHostsFile \"/tmp/my hosts\"\n")
	d.Waggle("exec", "--", "true").Expect(0)
	// A login by hand has stored this one under its plain name too.
	d.Sh(`echo "twice $1" >>~/.ssh/known_hosts`, changed["twice"].PublicKey)

	fingerprints := map[string]string{"pinned": reinstall(pinned)}
	for node, h := range changed {
		fingerprints[node] = reinstall(h)
	}
	run := f.Apply(1)
	for node, fingerprint := range fingerprints {
		fixture.AssertContains(t, run.Nodes[node].Cause, fingerprint)
		_, command, has := strings.Cut(run.Nodes[node].Cause, "remove the old key with: ")
		fixture.AssertEqual(t, node+" gets a command", has, node != "pinned")
		run.Says(command + "\n")
		d.Sh(command)
	}
	run.Says("put its new key in deployment.hostKey")
	f.Declare("pinned", "hostKey = "+lab.Quote(strings.TrimSpace(pinned.ReadFile("/etc/ssh/ssh_host_ed25519_key.pub")))+";")
	f.Apply(0)
	f.AssertDeployed(pinned, changed["aliased"], changed["twice"], changed["port"], changed["hashed"])
}
