package soak

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"waggle/tests/lab"
)

// A fleet is the lab of one history.
type fleet struct {
	*lab.Lab
	t *testing.T
	// hosts gives each part's host.
	hosts map[string]*lab.Host
	// repairs undo the faults that last until their command has ended.
	repairs  []func()
	silenced map[*lab.Host]bool
}

// slowClock is a folder with a date that is ten minutes behind.
const slowClock = "/var/slow"

// newFleet starts the hosts, with all systems in their stores unless Waggle is to copy them.
func newFleet(t *testing.T, l history) *fleet {
	f := &fleet{Lab: lab.New(t), t: t, hosts: map[string]*lab.Host{}, silenced: map[*lab.Host]bool{}}
	// A heavily loaded machine is no finding.
	f.Patience = 10 * time.Minute
	store := buildStore(f.Deployer)
	unpack(f.Deployer.Machine, store)
	f.Deployer.Sh("mkdir " + refusal)
	f.Deployer.Sh(`mkdir "$1"; printf '#!/bin/sh\nexec %s -d "10 minutes ago" "$@"\n' "$(command -v date)" >"$1/date"; chmod +x "$1/date"`, slowClock)
	for _, name := range nodes {
		spec := lab.Spec{Name: name, Behind: f.hosts[gate], System: initial.system(), Clock: l.clocks[name], SteadyTimers: true, NoEFIVariables: name == laptop, Systemd: l.hasSystemd && name == canary}
		if l.profile == name+home {
			spec.OtherUsers = []string{owner}
		}
		h := f.Host(spec)
		if !l.copies {
			unpack(h.Machine, store)
		}
		h.Sh(`mkdir -m 777 "$3"; umask 077; echo "$1" >"$2"`, firstKey, keyFile, refusal)
		// NixOS roots the first two.
		h.Sh(`ln -s /run/current-system /run/booted-system "$1" /nix/var/nix/gcroots`, h.Initial)
		h.Watch(keyFile, spareFile, lodgersKey)
		f.hosts[name] = h
	}
	f.Deployer.Trust(slices.Collect(maps.Values(f.hosts))...)
	if h := f.hosts[machineOf(l.profile)]; h != nil {
		h.WatchLinks(slices.Sorted(maps.Keys(profileLinks))...)
		f.hosts[l.profile] = h
	}
	return f
}

func unpack(m *lab.Machine, archive string) {
	m.Start(lab.Cmd{Args: []string{"tar", "-x", "-C", "/"}, Stdin: archive}).Wait().Expect(0)
}

// setSilenceLimit says after how many seconds without an answer ssh gives a host up.
// It asks every second in any case, so that it soon hears of a crash.
func (f *fleet) setSilenceLimit(seconds int) {
	f.Deployer.WriteFile("/root/.ssh/config", fmt.Sprintf("ConnectTimeout %d\nServerAliveInterval 1\nServerAliveCountMax %[1]d\n", seconds))
}

func (f *fleet) repair() {
	// A host gets its power back before what struck it earlier is undone.
	for _, repair := range slices.Backward(f.repairs) {
		repair()
	}
	f.repairs = nil
}

func (f *fleet) heal() {
	for part, h := range f.hosts {
		if succeeds(h, "rm "+sickFile(part)) {
			h.Note(noteOf(part, noteWell))
		}
	}
}

// awaitReboots waits for those that a command has left under way.
func (f *fleet) awaitReboots() {
	f.Eventually("the reboots to end", func() bool {
		w := replay(f.Events())
		return !slices.ContainsFunc(nodes, func(name string) bool { return w[name].rebooting })
	})
}

// settle waits until nothing of an earlier command goes on on the hosts. It first
// ends connections whose far end has gone, or their locks would last for 40 s.
func (f *fleet) settle() {
	const idle = `is_free() { [ ! -e "$1" ] || flock -n "$1" true; }
		while pgrep -f '/(nix/var|state)/[w]aggle/.' || ! is_free /run/waggle.lock || ! is_free "$1/lock"; do sleep 0.2; done`
	for _, name := range nodes {
		f.hosts[name].DropConnections()
		f.hosts[name].Sh(idle, ownersState+"/waggle")
	}
}

// leftovers is a shell function that prints the ids of the processes which a
// command has started on the deployer. They have its number in their environment.
const leftovers = `leftovers() { grep -lsxz "SOAK_COMMAND=$number" /proc/[0-9]*/environ | cut -d / -f 3; }; number=$1; `

func (f *fleet) killLeftovers(c *command) {
	f.Deployer.Sh(leftovers+`while ids=$(leftovers); [ -n "$ids" ]; do kill -KILL $ids || :; done`, c.id)
}

// awaitJobs waits for the jobs of a script that was killed. Their hooks and
// changes are still that command's. Its logins would stay open for minutes.
func (f *fleet) awaitJobs(c *command) {
	f.Deployer.Sh(leftovers+`while for id in $(leftovers); do cat "/proc/$id/comm" || :; done | grep -qvx ssh; do sleep 0.2; done`, c.id)
	f.killLeftovers(c)
}
