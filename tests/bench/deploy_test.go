package bench

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// keyExchange gives back sshd its own list, which the lab cuts down to the
// cheapest for the sake of its tests.
var keyExchange = "KexAlgorithms " + cmp.Or(os.Getenv("WAGGLE_BENCH_KEX"), "+curve25519-sha256")

// startFleet starts a router, and that many nodes behind it.
func startFleet(l *lab.Lab, nodes int, bootDelay time.Duration) []*lab.Host {
	spec := lab.Spec{Name: "router", BootDelay: bootDelay, SSHDConfig: keyExchange}
	router := l.Host(spec)
	var specs []lab.Spec
	for i := range nodes {
		spec.Name, spec.Behind = fmt.Sprintf("node-%d", i), router
		specs = append(specs, spec)
	}
	hosts := append(l.Hosts(specs...), router)
	l.Deployer.Trust(hosts...)
	return hosts
}

// writeHive writes a hive.nix that both tools read, unless the nodes get options of Waggle's own, and builds its systems.
func writeHive(l *lab.Lab, hosts []*lab.Host, version int, options ...string) {
	var hive strings.Builder
	hive.WriteString("{\n  meta.nixpkgs = import ./nixpkgs { };\n")
	for _, h := range hosts {
		deployment := `tags = [ "nodes" ]; sshOptions = [ "-o" "ProxyJump=router" ];` + strings.Join(options, " ")
		if h.Name == "router" {
			deployment = ""
		}
		fmt.Fprintf(&hive, "  %s = { deployment = { %s }; system.build.toplevel = import ./system.nix %s; };\n",
			h.Name, deployment, lab.System{Version: strconv.Itoa(version)}.Nix(h.Name))
	}
	l.Deployer.WriteFile("hive.nix", hive.String()+"}\n")
	l.Deployer.Waggle("build").Expect(0)
}

func BenchmarkApply(b *testing.B) {
	for _, work := range []struct {
		name    string
		changes bool
		flags   []string
		// parallel is Waggle's. Colmena stays at 10, as with more logins at once it
		// loses nodes to the router's MaxStartups.
		parallel string
	}{
		{"switch", true, nil, "10"},
		{"reboot", true, []string{"--reboot"}, "10"},
		{"reboot-at-once", true, []string{"--reboot"}, "0"},
		{"unchanged", false, nil, "10"},
	} {
		b.Run(work.name, func(b *testing.B) {
			l := lab.New(b)
			d, hosts := l.Deployer, startFleet(l, 16, 2*time.Second)
			d.WriteSystemNix()
			nixtest.Nixpkgs(b, d.Path("nixpkgs"))
			tools := commandsOf(b, l, []string{"apply", "--parallel", work.parallel})
			if work.changes && work.parallel == "10" {
				addBareScript(l, tools)
			}
			version, s := 1, samples{}
			writeHive(l, hosts, version)
			d.Waggle("apply").Expect(0)

			for b.Loop() {
				for tool, commands := range tools {
					if work.changes {
						version++
						writeHive(l, hosts, version)
					}
					l.ClearEvents()
					s.add(tool+"-s", seconds(func() {
						for _, command := range commands {
							d.Run(append(command, work.flags...)...).Expect(0)
						}
					}))
					s.add(tool+"-logins", float64(l.Events().Count(lab.Event{Kind: lab.LoggedIn})))
					assertVersion(b, tool, hosts, version)
				}
			}
			s.ratio("ratio", "waggle-s", "colmena-s")
			s.ratio("bare-ratio", "bare-s", "colmena-s")
			s.report(b)
		})
	}
}

// BenchmarkRolling switches 50 members of one limit, one at a time.
func BenchmarkRolling(b *testing.B) {
	l := lab.New(b)
	l.Patience = 20 * time.Minute
	d, hosts := l.Deployer, startFleet(l, 50, 0)
	d.WriteSystemNix()
	nixtest.Nixpkgs(b, d.Path("nixpkgs"))
	tools, options := commandsOf(b, l, []string{"apply"}, "--parallel", "1"), map[string]string{"waggle": `maxUnavailable."@nodes" = 1;`}
	version, s := 0, samples{}
	for b.Loop() {
		for tool, commands := range tools {
			version++
			writeHive(l, hosts, version, options[tool])
			l.ClearEvents()
			s.add(tool+"-s", seconds(func() {
				for _, command := range commands {
					d.Run(command...).Expect(0)
				}
			}))
			s.add(tool+"-logins", float64(l.Events().Count(lab.Event{Kind: lab.LoggedIn})))
			assertVersion(b, tool, hosts, version)
		}
	}
	s.ratio("ratio", "waggle-s", "colmena-s")
	s.report(b)
}

// BenchmarkNotice times a node's return from a reboot, until the run has ended.
func BenchmarkNotice(b *testing.B) {
	for name, absence := range map[string]lab.Absence{"refusing": lab.Refusing, "silent": lab.Silent} {
		b.Run(name, func(b *testing.B) {
			l := lab.New(b)
			host := l.Host(lab.Spec{Name: "node"})
			l.Deployer.WriteFlake(lab.Nodes{"node": {}})
			s := samples{}
			for b.Loop() {
				l.ClearEvents()
				away := l.Gate()
				host.OnReboot(lab.Reboot{Meanwhile: absence, Until: away})
				run := l.Deployer.StartWaggle("apply", "--reboot")
				away.Await(1)
				// Each round meets the probes at another point.
				time.Sleep(3*time.Second + time.Duration(len(s["s"]))*1700*time.Millisecond)
				away.Open()
				l.Await(host.Did(lab.Booted))
				s.add("s", seconds(func() { run.Wait().Expect(0) }))
			}
			s.add("worst-s", slices.Max(s["s"]))
			s.report(b)
		})
	}
}

// BenchmarkEager deploys three chains of three nodes, each slow in another layer.
// The critical path is the chain whose nodes' own times sum to the most.
func BenchmarkEager(b *testing.B) {
	l := lab.New(b)
	d, nodes := l.Deployer, lab.Nodes{}
	name := func(chain, layer int) string { return fmt.Sprintf("chain-%d-%d", chain, layer) }
	for i := range 9 {
		chain, layer, node, pause := i/3, i%3, lab.Node{}, "sleep 1"
		if layer > 0 {
			node.Deployment = fmt.Sprintf("dependsOn = [ %q ];", name(chain, layer-1))
		}
		if chain == layer {
			pause = "sleep 6"
		}
		nodes[name(chain, layer)] = node
		l.Host(lab.Spec{Name: name(chain, layer)}).OnActivate(lab.Activation{Script: pause})
	}
	d.WriteFlake(nodes)
	d.Waggle("build").Expect(0)
	s := samples{}
	for b.Loop() {
		s.add("layered-s", seconds(func() { d.Waggle("apply", "--force").Expect(0) }))
		s.add("eager-s", seconds(func() { d.Waggle("apply", "--force", "--eager", "--report", "/tmp/report").Expect(0) }))
		report := fixture.ReadReport(b, d.Machine, "/tmp/report")
		var chains [3]float64
		for i := range 9 {
			result := report.Nodes[name(i/3, i%3)]
			chains[i/3] += result.Ended - result.Started
		}
		s.add("critical-s", slices.Max(chains[:]))
	}
	s.ratio("ratio", "eager-s", "critical-s")
	s.report(b)
}

// census prints the number of a machine's processes, and their memory in KiB with
// shared pages counted once.
const census = `cat /proc/[0-9]*/smaps_rollup 2>/dev/null | awk '/^Pss:/ { n++; sum += $2 } END { print n, sum }'`

// BenchmarkHundredHosts switches a router and 100 hosts behind it.
func BenchmarkHundredHosts(b *testing.B) {
	for _, parallel := range []string{"10", "0"} {
		b.Run("p="+parallel, func(b *testing.B) {
			l := lab.New(b)
			l.Patience = 10 * time.Minute
			d, hosts, s := l.Deployer, startFleet(l, 100, 0), samples{}
			d.WriteSystemNix()
			nixtest.Nixpkgs(b, d.Path("nixpkgs"))
			for b.Loop() {
				writeHive(l, hosts, len(s["s"])+1)
				var processes, memory float64
				s.add("s", seconds(func() {
					run := d.StartWaggle("apply", "--parallel", parallel)
					for ; !run.Ended(); time.Sleep(500 * time.Millisecond) {
						var count, kibibytes float64
						_, err := fmt.Sscan(d.Sh(census), &count, &kibibytes)
						must(b, err)
						processes, memory = max(processes, count), max(memory, kibibytes/1024)
					}
					run.Wait().Expect(0)
				}))
				s.add("processes", processes)
				s.add("MiB", memory)
			}
			s.report(b)
		})
	}
}
