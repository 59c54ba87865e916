// Package lab runs a fleet of real hosts on one Linux machine, for end-to-end
// tests: each has its own sshd, Nix store and file system, and can reboot.
//
// A lab lives in network, mount and PID namespaces of its own with no route
// out, and dies with its test, so tests may run in parallel. It needs root;
// without it, or off Linux, [New] skips the test, and [Main] counts it.
//
//	l := lab.New(t)
//	router := l.Host(lab.Spec{Name: "router"})
//	web := l.Host(lab.Spec{Name: "web", Behind: router})
//
//	d := l.Deployer
//	d.WriteFlake(lab.Nodes{
//		"router": {},
//		"web":    {Deployment: `jumpHost = "router";`, System: lab.System{Kernel: "6.12"}},
//	})
//	d.Waggle("apply", "--reboot").Expect(0)
//
//	l.AssertOrder(router.Did(lab.Booted), web.Did(lab.LoggedIn), web.Did(lab.Booted))
//	if web.Running() != d.SystemOf("web") { ... }
//
// # Machines
//
// A [Host] and a [Deployer] are both a [Machine], which runs commands
// ([Machine.Run], [Machine.Sh], [Machine.Start]) and reads and writes files. All
// of a machine's file system is its own, and all but /run outlasts a reboot.
// A deployer's [Machine.Dir] has the same path inside and outside the lab, so a
// test can use package os on it.
//
// # Other kinds of host
//
// [Spec.Kind] makes a host a [Mac] or a [PlainLinux]. [Darwin], [Home], [Package]
// and [DeployRS] stand in for what is deployed there, after [Deployer.WriteStandIns]:
//
//	mac := l.Host(lab.Spec{Name: "mac", Kind: lab.Mac, User: "ops", Darwin: &lab.Darwin{}})
//	d.WriteStandIns()
//	d.WriteFlakeWith(nil, "", "darwinConfigurations.mac = "+lab.Darwin{Version: "2"}.Expr("mac")+";")
//
// # Events
//
// Logins, activations and reboots of all hosts go into one ordered log: see
// [Lab.Events], [Lab.AssertOrder] and [Lab.Await]. On every machine the command
// "lab-note WORDS" adds an event too, which shows when a hook or a check ran.
// [Host.Watch] adds the changes of a host's links and files.
//
// # Faults
//
// [Host.OnActivate] and [Host.OnReboot] say how a host's next activations and
// reboots go, and a [Gate] holds them while the test looks or interferes.
// [Lab.Hold] holds a hook or a check in the same way.
// [Host.DropConnections], [Host.StopSSH], [Host.Silence], [Host.PowerOff],
// [Host.FillStore], [Host.FillDisk] and [Host.JamProfile] act at once.
//
// Whatever the lab cannot do, it reports by Fatalf, so call it from the test's
// own goroutine. Every wait ends after [Lab.Patience].
//
// # Environment
//
// WAGGLE_TEST_NIX and WAGGLE_TEST_SSH name the bin folders of another Nix and
// another OpenSSH for all machines, such as tests/setup/unpack.sh prints.
// WAGGLE_TEST_BINARY names a waggle to use in place of the checkout's.
// WAGGLE_TEST_MAC names a bin folder whose programs take the place of a Mac's sh and
// utilities of the same names, such as a real bash 3.2. The host sees the folder above it.
//
// The lab's inits and helper commands are the test's own executable run again,
// which this package takes over while it is initialised.
package lab
