// Command demo deploys a small fleet in the lab: servers that can be reached
// only through a router, which the same command deploys and reboots.
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func main() {
	os.Exit(run(demo))
}

func demo(t lab.T) {
	heading("Starting four hosts, each with its own sshd and Nix store, on a private network")
	l := lab.New(t)
	z := fixture.StartZones(l, time.Second)
	nodes := fixture.ZonesHive(lab.System{Kernel: "6.12"})
	for _, h := range z.Hosts() {
		fmt.Printf("%s.deployment = { %s };\n", h.Name, nodes[h.Name].Deployment)
	}
	l.Deployer.WriteFlake(nodes)

	heading("The layers")
	waggle(l, "graph").Expect(0)

	heading("One command deploys and reboots the router, then what is behind it")
	waggle(l, "apply", "--reboot").Expect(0)
	z.AssertRebootedInOrder(l)
	showEvents(l)

	heading("The next version fails on the router, so its dependents are skipped")
	l.Deployer.WriteFlake(fixture.ZonesHive(lab.System{Version: "2", Kernel: "6.12"}))
	z.Router.OnActivate(lab.Activation{Print: "Failed to install bootloader", Early: true, Exit: 1})
	waggle(l, "apply", "--reboot").Expect(1)
	l.AssertNone(z.Router.Did(lab.RebootRequested), z.ServerA.Anything(), z.ServerB.Anything(), z.Storage.Anything())
	showEvents(l)

	heading("The nodes' own records tell how the fleet stands")
	waggle(l, "status", "--exit-code").Expect(3)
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
