package starter

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"waggle/cmd/waggle/internal/console"
	"waggle/hive"
)

// mostShown keeps the lines to add on the screen, in a large hive too.
const mostShown = 12

const nextCommands = `
Then:
  waggle graph    # shows the order
  waggle plan     # shows the steps, and changes nothing
  waggle apply    # deploys
`

const addInput = `
To set addresses or an order, add Waggle to the inputs in flake.nix, and "waggle" to the
arguments of its outputs:

  inputs.waggle.url = "git+file:///path/to/waggle";  # your clone of Waggle, or its URL
`

const addOrder = `
In any module of each node, such as its configuration.nix, set the options that it needs:

  deployment.targetHost = "192.0.2.7";      # its address, if ssh does not know its name
  deployment.jumpHost = "OTHER-NODE";       # log in through that node, and deploy after it
  deployment.dependsOn = [ "OTHER-NODE" ];  # deploy after that node
  deployment.rollback.enable = true;        # on a router: return by itself from a bad change or boot
`

const addOrderToDeploy = `
On each of deploy.nodes, beside its hostname, set the options that it needs. deploy-rs ignores them:

  jumpHost = "OTHER-NODE";       # log in through that node, and deploy after it
  dependsOn = [ "OTHER-NODE" ];  # deploy after that node
`

const addOutput = `Found a flake in %s, but no nodes in it. Nothing was changed.

Add this to its outputs, with one entry like "web" for each machine:

  colmena = {
    meta.nixpkgs = import nixpkgs { system = "x86_64-linux"; };
    web = { imports = [ ./web/configuration.nix ]; deployment.targetHost = "192.0.2.7"; };
  };
`

const addNode = `Found a hive in %s, but no nodes in it. Nothing was changed.

Add one entry like this for each machine:

  web = { imports = [ ./web/configuration.nix ]; deployment.targetHost = "192.0.2.7"; };
`

func (s survey) withoutNodes() string {
	if s.isFlake {
		return fmt.Sprintf(addOutput, hive.Printable(s.folder)) + nextCommands
	}
	return fmt.Sprintf(addNode, hive.Printable(s.folder)) + nextCommands
}

func (s survey) withNodes() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Found %s in %s:\n\n", console.Count(len(s.hive.Names), "node"), hive.Printable(s.folder))
	shown, width := s.hive.Names[:min(len(s.hive.Names), mostShown)], 0
	for _, name := range shown {
		width = max(width, runewidth.StringWidth(hive.Printable(name)))
	}
	for _, name := range shown {
		fmt.Fprintf(&b, "  %s  %s\n", runewidth.FillRight(hive.Printable(name), width), hive.Printable(outline(s.hive.Nodes[name])))
	}
	if more := len(s.hive.Names) - len(shown); more > 0 {
		fmt.Fprintf(&b, "  and %d more\n", more)
	}
	b.WriteString("\nNothing was changed. If those logins are right and no order is needed, you can deploy now.\n")
	if s.hive.Nodes[shown[0]].Target.IsWrapped {
		return b.String() + addOrderToDeploy + nextCommands
	}
	if s.hive.Meta.PassesOverDeploy {
		b.WriteString("The flake also has the output deploy. To use the nodes and settings of deploy-rs, add -f '.#deploy' to each command.\n")
	}
	return b.String() + s.imports() + addOrder + nextCommands
}

// outline says how a node is reached, and what it waits for.
func outline(n hive.Node) string {
	if n.TargetHost == "" {
		return "has no targetHost, so it is not deployed over ssh"
	}
	text := n.TargetHost
	if n.TargetPort != 0 {
		text = net.JoinHostPort(text, strconv.Itoa(n.TargetPort))
	}
	if n.TargetUser != "" && !strings.Contains(text, "@") {
		text = n.TargetUser + "@" + text
	}
	if n.JumpHost != "" && n.JumpHost != n.Name {
		text += ", through " + n.JumpHost
	}
	if len(n.DependsOn) > 0 {
		text += ", after " + strings.Join(n.DependsOn, ", ")
	}
	return text
}

// imports gives the lines that declare Waggle's options, where they are not declared yet.
func (s survey) imports() string {
	var b strings.Builder
	for _, module := range []struct{ name, file string }{
		{"nixosModules.default", "default.nix"}, {"nixosModules.colmena", "added.nix"},
		{"darwinModules.default", "portable.nix"}, {"homeModules.default", "portable.nix"},
	} {
		nodes := s.lacking[module.name]
		if len(nodes) == 0 {
			continue
		}
		line := "waggle." + module.name
		if !s.isFlake {
			line = "/path/to/waggle/nix/modules/" + module.file + "  # in your clone of Waggle"
		}
		fmt.Fprintf(&b, "\nAdd this to the modules or imports of %s. It declares Waggle's options:\n\n  %s\n", s.some(nodes), line)
	}
	if s.isFlake && b.Len() > 0 {
		return addInput + b.String()
	}
	return b.String()
}

func (s survey) some(nodes []string) string {
	if len(nodes) == len(s.hive.Names) {
		return "every node"
	}
	shown := nodes[:min(len(nodes), mostShown)]
	text := hive.Printable(strings.Join(shown, ", "))
	if more := len(nodes) - len(shown); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
