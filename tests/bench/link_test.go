package bench

import (
	_ "embed"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
	"waggle/tests/lab"
)

// linkedFlake is a router and four nodes, whose systems all need a chain of 200 store paths.
// Each path is a shared library, with its own name and the one before in its middle.
const linkedFlake = `{
  outputs = _: let
    libraries = [ %[1]s ];
    name = n: "%[2]s" + builtins.replaceStrings [ "0" "1" "2" "3" "4" "5" "6" "7" "8" "9" ] [ "a" "b" "c" "d" "e" "f" "g" "h" "i" "j" ] (toString n);
    chain = builtins.foldl' (before: n: derivation {
      inherit before;
      name = name n;
      library = builtins.elemAt libraries n;
      rebuild = %[3]d;
      system = %[4]q;
      builder = "/bin/sh";
      PATH = "/lab/sw/bin";
      args = [ "-ec" "{ head -c 5000 $library; echo $out $before; tail -c +5001 $library; } >$out" ];
    }) "" (builtins.genList (n: n) (builtins.length libraries));
    node = name: deployment: {
      inherit deployment;
      system.build.toplevel = import ./system.nix { inherit name; buildPlatform = %[4]q; version = "%[5]d"; script = "echo ${chain} >chain"; };
    };
    behind = name: node name { tags = [ "nodes" ]; sshOptions = [ "-o" "ProxyJump=router" ]; %[6]s };
  in {
    colmena = {
      meta.nixpkgs = import ./nixpkgs { system = %[4]q; };
      router = node "router" { };
      node-0 = behind "node-0";
      node-1 = behind "node-1";
      node-2 = behind "node-2";
      node-3 = behind "node-3";
    };
  };
}`

const chainLength = 200

// A workload is the state of that flake.
type workload struct {
	// libraries are the chain's, and then spare ones.
	libraries                  []string
	renames, rebuilds, version int
}

func newWorkload(b *testing.B, d *lab.Deployer) *workload {
	found := strings.Fields(d.Sh(`find /lab/usr/lib/*-linux-gnu -maxdepth 1 -type f -name '*.so*' -size +10k -size -600k | sort`))
	if len(found) < chainLength*3/2 {
		b.Skipf("this machine has only %d shared libraries of the right size", len(found))
	}
	return &workload{libraries: found}
}

// rename leaves no path with a namesake on the nodes.
func (w *workload) rename() { w.renames++ }

// rebuild gives every path a new hash, and swaps every tenth library for a spare one.
func (w *workload) rebuild() {
	w.rebuilds++
	for at := w.rebuilds % 10; at < chainLength; at += 10 {
		w.libraries = append(w.libraries, w.libraries[at])
		w.libraries[at] = w.libraries[chainLength]
		w.libraries = append(w.libraries[:chainLength], w.libraries[chainLength+1:]...)
	}
}

func (w *workload) write(d *lab.Deployer, options string) {
	w.version++
	libraries := `"` + strings.Join(w.libraries[:chainLength], `" "`) + `"`
	d.WriteFile("flake.nix", fmt.Sprintf(linkedFlake, libraries, strings.Repeat("x", w.renames)+"_", w.rebuilds, lab.NativePlatform, w.version, options))
	d.Waggle("build").Expect(0)
}

var links = []struct {
	name string
	lab.LinkSpec
}{
	{"80ms", lab.LinkSpec{RoundTrip: 80 * time.Millisecond, Megabits: 50}},
	{"600ms", lab.LinkSpec{RoundTrip: 600 * time.Millisecond, Megabits: 5}},
	{"0ms", lab.LinkSpec{}},
}

type linkWork struct {
	name   string
	change func(*workload)
	via    bool
	// hasFloor is unset for many paths, since the bare script's copy takes a round trip for each.
	hasFloor bool
}

// BenchmarkLink updates a router and four nodes behind it over each link.
func BenchmarkLink(b *testing.B) {
	for _, link := range links {
		for _, work := range []linkWork{
			{name: "all-new", change: (*workload).rename},
			{name: "rebuild", change: (*workload).rebuild},
			{name: "rebuild-via", change: (*workload).rebuild, via: true},
			{name: "top-path", change: func(*workload) {}, hasFloor: true},
		} {
			b.Run(link.name+"/"+work.name, func(b *testing.B) { benchmarkLink(b, link.LinkSpec, work) })
		}
	}
}

func benchmarkLink(b *testing.B, spec lab.LinkSpec, work linkWork) {
	l := lab.New(b)
	l.Patience = 20 * time.Minute
	d, hosts := l.Deployer, startFleet(l, 4, 0)
	router, options := hosts[len(hosts)-1], map[string]string{}
	if work.via {
		options["waggle"] = fmt.Sprintf(`copyVia = { node = "router"; store = %q; };`, router.ServeStore("", hosts[:4]...))
	}
	d.WriteSystemNix()
	nixtest.Nixpkgs(b, d.Path("nixpkgs"))
	w, s := newWorkload(b, d), samples{}
	w.write(d, "")
	d.Waggle("apply").Expect(0)
	link := d.Link(router, spec)
	tools := commandsOf(b, l, []string{"apply"}, "--legacy-flake-eval", "--impure")
	if work.hasFloor {
		addBareScript(l, tools)
	}

	for b.Loop() {
		for tool, commands := range tools {
			work.change(w)
			w.write(d, options[tool])
			before := link.Sent()
			s.add(tool+"-s", seconds(func() {
				for _, command := range commands {
					d.Run(command...).Expect(0)
				}
			}))
			s.add(tool+"-MB", float64(link.Sent()-before)/1e6)
			assertVersion(b, tool, hosts, w.version)
		}
	}
	s.ratio("ratio", "waggle-s", "colmena-s")
	s.ratio("bare-ratio", "bare-s", "colmena-s")
	s.ratio("bytes-ratio", "waggle-MB", "colmena-MB")
	s.report(b)
}

// commandsOf gives the commands with which each tool deploys a router and then its nodes.
func commandsOf(b *testing.B, l *lab.Lab, waggle []string, colmenaFlags ...string) map[string][][]string {
	tools := map[string][][]string{"waggle": {append([]string{l.WagglePath()}, waggle...)}}
	if colmena() == "" {
		return tools
	}
	binary, err := os.ReadFile(colmena())
	must(b, err)
	must(b, os.WriteFile(l.Deployer.Path("colmena"), binary, 0o755))
	l.Deployer.Sh("mv colmena /tmp")
	for _, layer := range []string{"router", "@nodes"} {
		tools["colmena"] = append(tools["colmena"], append([]string{"/tmp/colmena", waggle[0], "--on", layer}, colmenaFlags...))
	}
	return tools
}

//go:embed bare.sh
var bareScript string

// addBareScript has the floor measured beside the tools.
func addBareScript(l *lab.Lab, tools map[string][][]string) {
	l.Deployer.WriteFile("/tmp/bare.sh", bareScript)
	tools["bare"] = [][]string{{"sh", "/tmp/bare.sh", l.WagglePath()}}
}

func assertVersion(b *testing.B, tool string, hosts []*lab.Host, version int) {
	for _, h := range hosts {
		if !strings.HasSuffix(h.Running(), fmt.Sprint("-", version)) {
			b.Fatalf("%s left %s on %s", tool, h.Name, h.Running())
		}
	}
}

// BenchmarkRoundTrips counts them for one node, by the time that a second of latency adds.
func BenchmarkRoundTrips(b *testing.B) {
	l := lab.New(b)
	d, s, version := l.Deployer, samples{}, 0
	d.Link(l.Host(lab.Spec{Name: "near"}), lab.LinkSpec{})
	d.Link(l.Host(lab.Spec{Name: "far"}), lab.LinkSpec{RoundTrip: time.Second})
	deploy := func(work string) {
		far := seconds(func() { d.Waggle("apply", "--on", "far").Expect(0) })
		s.add(work, far-seconds(func() { d.Waggle("apply", "--on", "near").Expect(0) }))
	}
	for b.Loop() {
		version++
		node := lab.Node{System: lab.System{Version: fmt.Sprint(version)}}
		d.WriteFlake(lab.Nodes{"near": node, "far": node})
		d.Waggle("build").Expect(0)
		deploy("small-change")
		deploy("unchanged")
	}
	s.report(b)
}
