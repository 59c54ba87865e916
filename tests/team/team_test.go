package team

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

type statuses = fixture.Statuses

// A team shares a hive through the repository /tmp/origin. The version of each node's system is the content of a file with its name.
type team struct {
	*fixture.Fleet
	t     *testing.T
	hosts map[string]*lab.Host
}

// newTeam starts a host for each node, with those deployment options. The files that the options read are given as pairs.
func newTeam(t *testing.T, nodes map[string]string, files ...string) team {
	m := team{fixture.New(t), t, map[string]*lab.Host{}}
	d, flake := m.Deployer, "{ outputs = _: { nixosConfigurations = {\n"
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		m.hosts[name] = m.Host(lab.Spec{Name: name})
		flake += fmt.Sprintf("%s.config = { deployment = { %s }; system.build.toplevel = import ./system.nix (%s // { version = builtins.readFile ./%[1]s; }); };\n",
			name, nodes[name], lab.System{}.Nix(name))
		d.WriteFile(name, "1")
	}
	for pair := range slices.Chunk(files, 2) {
		d.WriteFile(pair[0], pair[1])
	}
	d.WriteSystemNix()
	d.WriteStandIns()
	d.WriteFile("flake.nix", flake+"}; }; }\n")
	d.Commit()
	d.Sh("git branch -M main; git clone -q --bare . /tmp/origin")
	return m
}

// A person works in a clone, under a user name of their own.
type person struct {
	team
	name, folder string
}

func (m team) join(name string, cloneFlags ...string) person {
	p := person{m, name, "/tmp/" + name}
	m.Deployer.Sh(`rm -rf "$1"; folder=$1; shift; git clone -q "$@" file:///tmp/origin "$folder"`, append([]string{p.folder}, cloneFlags...)...)
	return p
}

func (p person) run(exit int, args ...string) lab.Result {
	p.t.Helper()
	return p.Deployer.Start(lab.Cmd{Args: append([]string{"sh", "-c", `cd "$0" && exec "$@"`, p.folder}, args...), Env: []string{"USER=" + p.name}}).Wait().Expect(exit)
}

func (p person) sh(script string) string {
	p.t.Helper()
	return strings.TrimSpace(p.run(0, "sh", "-ec", script).Stdout)
}

// waggle gives all that the command has printed.
func (p person) waggle(exit int, args ...string) string {
	p.t.Helper()
	return p.run(exit, append([]string{p.WagglePath()}, args...)...).Output()
}

// commit writes FILE=CONTENT for each argument, and gives the start of the commit's hash.
func (p person) commit(changes ...string) string {
	p.t.Helper()
	for _, change := range changes {
		file, content, _ := strings.Cut(change, "=")
		p.sh(fmt.Sprintf("printf %%s %s >%s", content, file))
	}
	return p.sh("git add -A; git commit -qm '" + strings.Join(changes, " ") + "'; git rev-parse --short=8 HEAD")
}

// assertVersions wants each NODE=VERSION.
func (m team) assertVersions(versions ...string) {
	m.t.Helper()
	for _, wanted := range versions {
		name, _, _ := strings.Cut(wanted, "=")
		fixture.AssertEqual(m.t, "a node's version", name+"="+m.hosts[name].Sh("cat /run/current-system/nixos-version"), wanted)
	}
}

// commitOn gives the start of the commit that status names for a node, with any ending.
func (p person) commitOn(node string) string {
	p.t.Helper()
	var status struct{ Nodes []struct{ Revision string } }
	if err := json.Unmarshal([]byte(p.run(0, p.WagglePath(), "status", "--quick", "--json", "--on", node).Stdout), &status); err != nil {
		p.t.Fatal(err)
	}
	hash, ending, _ := strings.Cut(status.Nodes[0].Revision, "-")
	return strings.TrimSuffix(hash[:min(8, len(hash))]+"-"+ending, "-")
}

const doubt = "it cannot be told whether this deploy undoes someone's work"
