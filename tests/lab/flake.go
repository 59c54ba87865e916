package lab

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Node is a node of a test's hive.
type Node struct {
	// Deployment is the Nix text between the braces of deployment, such as
	// `tags = [ "web" ]; dependsOn = [ "@routers" ];`.
	Deployment string
	System     System
}

// Nodes is a hive's nodes, by name.
type Nodes map[string]Node

// Nix gives the nodes as nixosConfigurations, for a file with system.nix beside
// it. They are plain sets that need no nixpkgs.
func (nodes Nodes) Nix() string {
	var set strings.Builder
	set.WriteString("{\n")
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		fmt.Fprintf(&set, "      %s.config = {\n        deployment = { %s };\n        system.build.toplevel = import ./system.nix %s;\n      };\n",
			Quote(name), nodes[name].Deployment, nodes[name].System.Nix(name))
	}
	return set.String() + "    }"
}

// WriteFlake writes flake.nix, with the nodes as its nixosConfigurations, and
// system.nix into Dir.
func (d *Deployer) WriteFlake(nodes Nodes) {
	d.lab.t.Helper()
	d.WriteFlakeWith(nodes, "", "")
}

// WriteFlakeWith is WriteFlake with Nix text for the inside of inputs, and for
// more outputs. The latter has self and inputs in scope.
func (d *Deployer) WriteFlakeWith(nodes Nodes, inputs, outputs string) {
	d.lab.t.Helper()
	d.WriteSystemNix()
	flake := fmt.Sprintf("{\n  inputs = { %s };\n  outputs = { self, ... }@inputs: {\n    nixosConfigurations = %s;\n    %s\n  };\n}\n",
		inputs, nodes.Nix(), outputs)
	d.lab.must(os.WriteFile(d.Path("flake.nix"), []byte(flake), 0o644))
}

// WriteSystemNix writes system.nix into Dir, for a hive that the test writes
// itself. It is a function of what System.Nix gives.
func (d *Deployer) WriteSystemNix() {
	d.lab.t.Helper()
	d.lab.must(os.WriteFile(d.Path("system.nix"), []byte(systemNix), 0o644))
}

// SystemOf gives the store path of a node's system in the flake in Dir, without
// building it.
func (d *Deployer) SystemOf(node string) string {
	d.lab.t.Helper()
	return d.toplevel(node, "outPath")
}

// Build builds a node's system in the flake in Dir, and gives its store path.
func (d *Deployer) Build(node string) string {
	d.lab.t.Helper()
	return d.Sh(`nix-store --realise "$1"`, d.toplevel(node, "drvPath"))
}

func (d *Deployer) toplevel(node, attribute string) string {
	d.lab.t.Helper()
	pick := fmt.Sprintf("nodes: nodes.%s.config.system.build.toplevel.%s", Quote(node), attribute)
	return d.Nix("eval", "--raw", ".#nixosConfigurations", "--apply", pick).Expect(0).Stdout
}
