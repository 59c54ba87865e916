package soak

import (
	"math/rand/v2"
	"slices"
	"time"

	"waggle/tests/lab"
)

// Surroundings are what happens around one command, by no deploy's doing. Each but the clock names a host.
type surroundings struct {
	// slow gives the deployer a clock that is ten minutes behind.
	slow bool
	// collected has its garbage collected, and meddled is given its first system by another tool.
	collected, meddled string
	// crowded has had so many rolling commands that the next change cuts its history.
	crowded string
	// pinned has an EFI default until the command has ended, and the loader of fallsBack passes over its default once.
	pinned, fallsBack string
	// spent has no tries left on its default entry until then.
	spent string
	// unbootable cannot boot the command's release, by that fault.
	unbootable string
	bootFault  lab.BootFault
	// held is a part that has a hold until the command has ended.
	held string
}

const (
	noteMeddles = "meddles"
	noteMeddled = "meddled"
	pruneKeys   = "--prune-keys"
	longSoak    = "--soak=1m"
)

// addWayBack replaces all but the first command of some histories that have no upkeep by a story about going back.
// It has dice of its own, as addUpkeep has.
func (h *history) addWayBack(seed int) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 4))}
	if d.chance(25) {
		return
	}
	first := h.steps[0]
	fresh := slices.DeleteFunc([]release{plain, other, featured, kernel}, func(r release) bool { return r == first.release })
	d.Shuffle(len(fresh), func(a, b int) { fresh[a], fresh[b] = fresh[b], fresh[a] })
	deploy := func(r release, on ...string) step {
		s := step{verb: apply, goal: "switch", release: r, key: first.key, on: on, heal: true}
		if r == kernel {
			s.flags = []string{"--reboot-if-needed"}
		}
		return s
	}
	then := func(v verb, flags ...string) step {
		return step{verb: v, flags: flags, release: fresh[0], key: first.key, heal: true}
	}
	var steps []step
	var faults []fault
	switch d.IntN(9) {
	case 0:
		steps = []step{deploy(fresh[0]), then(retry), then(undoNewest)}
		steps[0].sicken = pick(d, members...)
	case 1:
		steps = []step{deploy(fresh[1], "m1"), deploy(fresh[0], "m2"), then(undoNewest)}
		steps[1].slow = true
	case 2:
		steps = []step{deploy(fresh[1], "m1"), deploy(fresh[0], pick(d, members, members[1:])...), then(undoTo)}
		steps[0].isTarget, steps[1].slow, steps[2].meddled = true, d.chance(70), pick(d, "", "", "m2")
	case 3:
		steps = []step{deploy(fresh[0]), then(rolling), then(undoNewest)}
		steps[1].crowded = "m1"
	case 4:
		steps = []step{deploy(fresh[0]), deploy(fresh[0]), then(pick(d, undoNewest, rollback))}
		steps[0].goal, steps[0].flags = pick(d, "test", "boot"), nil
	case 5:
		steps = []step{deploy(fresh[0]), then(reboot, "--if-needed"), then(reboot, "--if-needed")}
		steps[0].goal, steps[0].flags, steps[1].fallsBack = "boot", nil, pick(d, nodes...)
	case 6:
		steps = []step{deploy(other), then(uploadKeys), then(applyPlan)}
		steps[0].flags, steps[0].extraKey, steps[1].planned, steps[1].release = []string{pruneKeys}, true, true, plain
	case 7:
		steps = []step{deploy(fresh[0]), then(retry)}
		steps[0].flags, steps[1].sicken, h.unlimited = append(steps[0].flags, "--canary", canary, longSoak), canary, true
		faults = []fault{{kind: interrupted, at: moment{soaking, gate}, victim: gate, from: 1}}
		if h.hasSystemd = d.chance(40); h.hasSystemd {
			steps, faults[0].kind = steps[:1], crashedUnit
		}
	default:
		steps = []step{deploy(other)}
		steps[0].flags, steps[0].key, steps[0].sicken = []string{pruneKeys, "--rollback-on-failure"}, "key-2", pick(d, "", "m1", "m2", "m2")
	}
	h.steps, h.closes = append(h.steps[:1], steps...), false
	h.faults = append(slices.DeleteFunc(h.faults, func(f fault) bool { return f.from > 0 || faults != nil }), faults...)
}

// addSurroundings draws those of each step, with dice of its own.
func (h *history) addSurroundings(seed int) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 5))}
	for i := range h.steps {
		s := &h.steps[i]
		if s.during != nil {
			continue
		}
		s.slow = s.slow || d.chance(15)
		// A fault whose moment is missed would cost one more command.
		awaited := slices.ContainsFunc(h.faults, func(f fault) bool { return f.from == i })
		switch host := pick(d, nodes...); {
		case s.undoes() && d.chance(25), i > 0 && d.chance(5):
			s.collected = host
		case i > 0 && d.chance(5):
			s.meddled = host
		case s.reboots() && s.fallsBack == "" && !awaited && d.chance(15):
			s.fallsBack = host
		case s.verb == apply && !awaited && d.chance(4):
			s.pinned = host
		case s.verb == apply && i > 0 && !awaited && d.chance(6):
			s.spent = host
		}
		if s.verb == apply && s.release == other && !slices.Contains(s.flags, pruneKeys) && d.chance(50) {
			s.flags = append(slices.Clone(s.flags), pruneKeys)
		}
	}
	h.limitsProfile = machineOf(h.profile) == laptop && !h.unlimited && d.chance(40)
	h.lodger = h.profile == gate+app && d.chance(75)
	if d.chance(20) {
		h.clocks = map[string]time.Duration{pick(d, nodes...): pick(d, -10*time.Minute, 10*time.Minute, -400*24*time.Hour)}
	}
}

func (s surroundings) names() (names []string) {
	for name, drawn := range map[string]bool{
		"a slow clock": s.slow, "a garbage collection": s.collected != "", "another tool": s.meddled != "", "a cut history": s.crowded != "",
		"an EFI default": s.pinned != "", "a spent boot counter": s.spent != "", "a loader that falls back": s.fallsBack != "",
		"a system that does not boot": s.unbootable != "", "a hold": s.held != "",
	} {
		if drawn {
			names = append(names, name)
		}
	}
	return names
}

// surround brings them about, on hosts where no earlier command is still at work.
func (a *actor) surround(s surroundings) {
	if s.collected+s.meddled+s.crowded+s.pinned+s.spent != "" {
		a.settle()
	}
	if h := a.hosts[s.collected]; h != nil {
		h.Sh("nix-collect-garbage --delete-old")
	}
	if h := a.hosts[s.meddled]; h != nil {
		meddle(h, func() {
			h.Sh(`nix-env --profile /nix/var/nix/profiles/system --set "$1"; "$1/bin/switch-to-configuration" switch`, h.Initial)
		})
	}
	if h := a.hosts[s.crowded]; h != nil {
		h.Sh(`[ ! -e "$1" ] || for run in $(seq 150); do
			printf '\nchange\trun=%016d\ttime=2026-01-01T00:00:00.000Z\tgoal=rolling\tmoves=no\tend\n\nresult\trun=%016d\tresult=done\tend\n' "$run" "$run"
		done >>"$1"`, historyFile)
	}
	if h := a.hosts[s.pinned]; h != nil {
		meddle(h, h.PinBootDefault)
		a.repairs = append(a.repairs, func() { meddle(h, h.UnpinBootDefault) })
	}
	// Without another entry, the spent counter would itself leave nothing to boot.
	if h := a.hosts[s.spent]; h != nil && succeeds(h, `set -- /boot/loader/entries/*; [ $# -gt 1 ]`) {
		meddle(h, h.SpendBootCounter)
		a.repairs = append(a.repairs, func() { meddle(h, h.BlessBootEntries) })
	}
	if h := a.hosts[s.fallsBack]; h != nil {
		h.OnReboot(lab.Reboot{OldSystem: true, Once: true})
		a.repairs = append(a.repairs, func() { h.OnReboot(lab.Reboot{}) })
	}
}

func meddle(h *lab.Host, do func()) {
	h.Note(noteMeddles)
	do()
	h.Note(noteMeddled)
}
