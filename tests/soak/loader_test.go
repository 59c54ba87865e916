package soak

import (
	"math/rand/v2"

	"waggle/tests/lab"
)

// An installer that fails has exit 1, and nothing is activated. It deletes old entries before it
// writes the new ones, so it may leave none.
var (
	failedInstaller = installerFault("failed boot loader install", "exit 1")
	emptiedLoader   = installerFault("boot loader left empty", `[ "$2" = test ] || rm /boot/loader/entries/*; exit 1`)
)

func installerFault(name, script string) *faultKind {
	return &faultKind{
		name: name, only: []point{activationStart},
		strike: activates(lab.Activation{Script: script}), proof: shows(lab.Event{Kind: lab.ActivationEnded, Exit: 1}),
	}
}

// addInstallerFaults turns half of the failed activations of systems into failed installers. It has dice of its
// own, as addUpkeep has. Only a history's one fault empties the loader, since no deployer can mend a crash just then.
func (h *history) addInstallerFaults(seed int) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 3))}
	for i := range h.faults {
		switch f := &h.faults[i]; {
		case f.kind != failedActivation || isProfile(f.victim) || d.chance(50):
		case len(h.faults) == 1:
			f.kind = emptiedLoader
		default:
			f.kind = failedInstaller
		}
	}
}

// judgeLoaders looks at the machines once no command runs.
func (t *trial) judgeLoaders(r *run) {
	for _, name := range nodes {
		if h := t.world[name]; len(t.live) == 0 && !h.activating && !h.away && h.bootDefault == "" {
			t.find(staysBootable, "command %s left %s with nothing to boot", r.id, name)
		}
	}
}
