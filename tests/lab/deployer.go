package lab

import (
	"fmt"
	"os"
	"strings"
)

// Deployer is a machine to deploy from. It starts with an empty Nix store, a
// key that every host accepts, and no ssh config or known hosts. It has all of
// the real machine's programs but Go and waggle. Flakes are not enabled.
type Deployer struct {
	*Machine
}

// Shell is the command that starts a shell.
type Shell []string

// Shells holds, by name, the shells under which a deploy script must run alike.
var Shells = map[string]Shell{
	"dash": {"dash"},
	"bash": {"bash"},
	"ash":  {"busybox", "ash"},
	"mksh": {"mksh"},
}

// Args gives the command that runs a script under the shell.
func (s Shell) Args(script string, args ...string) []string {
	return append(append(append([]string{}, s...), script), args...)
}

// NewDeployer starts another deployer on the top network. It sees nothing of
// the first, nor the checkout: it is the far side of an air gap.
func (l *Lab) NewDeployer(name string) *Deployer {
	l.t.Helper()
	return l.newDeployer(name, nil)
}

func (l *Lab) newDeployer(name string, shared []string) *Deployer {
	l.t.Helper()
	dir, err := os.MkdirTemp(l.dir, "work-")
	l.must(err)
	m := &Machine{Name: name, Dir: dir, deploys: true, shared: shared}
	l.must(l.add(m, nil, ""))
	l.must(m.listen(nil))
	l.must(m.startInit())
	return &Deployer{m}
}

// Nix runs the nix command with flakes enabled.
func (d *Deployer) Nix(args ...string) Result {
	d.lab.t.Helper()
	return d.Run(append([]string{"nix", "--extra-experimental-features", "nix-command flakes", "--option", "flake-registry", ""}, args...)...)
}

// Trust adds the hosts' keys to known_hosts, under their names and addresses.
func (d *Deployer) Trust(hosts ...*Host) {
	d.lab.t.Helper()
	var lines strings.Builder
	for _, h := range hosts {
		for _, name := range []string{h.Name, h.Address, h.IPv6} {
			if h.Port != 22 {
				name = fmt.Sprintf("[%s]:%d", name, h.Port)
			}
			fmt.Fprintf(&lines, "%s %s\n", name, h.PublicKey)
		}
	}
	d.Sh(`printf %s "$1" >>~/.ssh/known_hosts`, lines.String())
}

// Commit makes Dir a Git repository if it is none, and commits all that is in it.
func (d *Deployer) Commit() {
	d.lab.t.Helper()
	d.Sh("git init -q; git add -A; git commit -q --allow-empty -m Change")
}
