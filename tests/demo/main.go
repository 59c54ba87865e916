// Command demo deploys a small fleet in the lab: servers that can be reached
// only through a router, which the same command deploys and reboots.
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"waggle/tests/lab"
)

func main() {
	os.Exit(run(demo))
}

// zones is the hive at a version of its systems.
func zones(version string) lab.Nodes {
	system := lab.System{Version: version, Kernel: "6.12"}
	const server = `tags = [ "servers" ]; dependsOn = [ "@routers" ]; jumpHost = "zone-a-router";`
	return lab.Nodes{
		"zone-a-router": {System: system, Deployment: `tags = [ "routers" ];`},
		"zone-a-server": {System: system, Deployment: server},
		"zone-b-server": {System: system, Deployment: server},
		"site-storage":  {System: system, Deployment: `dependsOn = [ "@routers" "zone-a-*" ]; jumpHost = "zone-a-router";`},
	}
}

func demo(t lab.T) {
	heading("Starting four hosts, each with its own sshd and Nix store, on a private network")
	l := lab.New(t)
	router := l.Host(lab.Spec{Name: "zone-a-router", BootDelay: time.Second})
	behind := func(name string) lab.Spec { return lab.Spec{Name: name, Behind: router, BootDelay: time.Second} }
	hosts := l.Hosts(behind("zone-a-server"), behind("zone-b-server"), behind("site-storage"))
	serverA, serverB, storage := hosts[0], hosts[1], hosts[2]
	nodes := zones("1")
	for _, h := range []*lab.Host{router, serverA, serverB, storage} {
		fmt.Printf("%s.deployment = { %s };\n", h.Name, nodes[h.Name].Deployment)
	}
	l.Deployer.WriteFlake(nodes)

	heading("The layers")
	waggle(l, "graph").Expect(0)

	heading("One command deploys and reboots the router, then what is behind it")
	waggle(l, "apply", "--reboot").Expect(0)
	l.AssertOrder(router.Did(lab.Booted), serverA.Did(lab.LoggedIn), serverA.Did(lab.Booted), storage.Did(lab.LoggedIn), storage.Did(lab.Booted))
	l.AssertOrder(router.Did(lab.Booted), serverB.Did(lab.LoggedIn), serverB.Did(lab.Booted))
	showEvents(l)

	heading("The next version fails on the router, so its dependents are skipped")
	l.Deployer.WriteFlake(zones("2"))
	router.OnActivate(lab.Activation{Print: "Failed to install bootloader", Early: true, Exit: 1})
	waggle(l, "apply", "--reboot").Expect(1)
	l.AssertNone(router.Did(lab.RebootRequested), serverA.Anything(), serverB.Anything(), storage.Anything())
	showEvents(l)
}

func heading(text string) { fmt.Printf("\n=== %s\n\n", text) }

// waggle runs waggle on the deployer, with its output going to ours.
func waggle(l *lab.Lab, args ...string) lab.Result {
	fmt.Println("$ waggle", strings.Join(args, " "))
	command := lab.Cmd{Args: append([]string{l.WagglePath()}, args...), Stdout: os.Stdout, Stderr: os.Stderr}
	return l.Deployer.Start(command).Wait()
}

// showEvents prints what the hosts recorded, and starts a new record.
func showEvents(l *lab.Lab) {
	fmt.Println("\nWhat the hosts saw, in order:")
	for _, e := range l.Events() {
		if e.Kind != lab.LoggedIn && e.Kind != lab.ActivationStarted {
			e.System = ""
			fmt.Println(" ", e)
		}
	}
	l.ClearEvents()
}
