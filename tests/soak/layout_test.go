package soak

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A layout is what one history's hive has beyond the three systems and their limit.
type layout struct {
	// profile names a part beside the system of the gate or of m2, such as gate.app or m2.home.
	// The members wait for the gate's. That of m2 is a member of the limit.
	profile string
	// optional lets the laptop be offline, and unlimited drops the limit, as the manual then advises.
	optional, unlimited bool
	// limitsProfile leaves the system of m2 out of the limit, so that only its reboot bears on that.
	limitsProfile bool
	// lodger adds a node on the gate's machine, with a key and a profile that is named much like the gate's.
	lodger bool
}

const laptop = "m2"

// The kinds of profile, which end its name.
const (
	app  = ".app"
	home = ".home"
)

var profiles = []string{gate + app, gate + home, laptop + app, laptop + home}

func isProfile(part string) bool { return strings.Contains(part, ".") }

// machineOf gives a part's host, which is also the name of that host's system.
func machineOf(part string) string {
	machine, _, _ := strings.Cut(part, ".")
	return machine
}

// parts lists the systems, and the profile if there is one.
func (l layout) parts() []string { return l.withProfile(nodes) }

// withProfile adds the profile to a list that has its system.
func (l layout) withProfile(systems []string) []string {
	if slices.Contains(systems, machineOf(l.profile)) {
		return append(slices.Clone(systems), l.profile)
	}
	return systems
}

func (l layout) isOptional(part string) bool { return l.optional && machineOf(part) == laptop }

// fellows lists the limit's members on the other machine, or nothing for a part that is no member.
func (l layout) fellows(part string) []string {
	if !l.isMember(part) {
		return nil
	}
	return l.membersOn(fellow(machineOf(part)))
}

func (l layout) isMember(part string) bool {
	return !l.unlimited && machineOf(part) != gate && (!l.limitsProfile || part != laptop)
}

func (l layout) membersOn(machine string) []string {
	return slices.DeleteFunc(l.withProfile([]string{machine}), func(part string) bool { return !l.isMember(part) })
}

// dependencies lists all that a part waits for.
func (l layout) dependencies(part string) []string {
	var list []string
	if machineOf(part) != gate {
		list = l.withProfile([]string{gate})
	}
	if isProfile(part) {
		list = append(list, machineOf(part))
	}
	return list
}

// selector gives the --on that picks just these parts.
func (l layout) selector(parts []string) string {
	var words []string
	for _, part := range parts {
		switch {
		case part == machineOf(l.profile) && !slices.Contains(parts, l.profile):
			words = append(words, part+".system")
		case !isProfile(part) || !slices.Contains(parts, machineOf(part)):
			words = append(words, part)
		}
	}
	return strings.Join(words, ",")
}

// picked is the reverse of selector.
func (l layout) picked(selector string) []string {
	var parts []string
	for word := range strings.SplitSeq(selector, ",") {
		if system, alone := strings.CutSuffix(word, ".system"); alone {
			parts = append(parts, system)
		} else {
			parts = append(parts, l.withProfile([]string{word})...)
		}
	}
	return parts
}

// The flags that choose between a system and its specialisation.
const (
	toSpecialisation = "--specialisation=gpu"
	toBase           = "--no-specialisation"
)

// addLayout gives some histories a profile, an optional node or specialisations, and has their
// steps and faults bear on those. It has dice of its own, as addUpkeep has.
func (h *history) addLayout(seed int) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 2))}
	profile, optional, specialisations := d.chance(35), d.chance(22), d.chance(25)
	if (profile || specialisations) && h.mayGoBack() && d.chance(75) {
		h.addPast()
	}
	if profile {
		h.addProfile(d)
	}
	if optional {
		h.addLaptop(d)
	}
	if specialisations {
		h.addSpecialisations(d)
	}
}

func (s step) undoes() bool { return s.verb == rollback || s.verb == undoNewest || s.verb == undoTo }

func (h *history) mayGoBack() bool {
	return h.rollback || slices.ContainsFunc(h.steps, func(s step) bool { return s.undoes() || slices.Contains(s.flags, "--rollback-on-failure") })
}

// addPast begins with an apply that meets no fault, since the hosts start with no profile and no
// specialisation to go back to. It takes the place of the closing apply, to keep the cost down.
func (h *history) addPast() {
	past := step{verb: apply, goal: "switch", release: plain, key: firstKey}
	if h.steps[0].release == plain {
		past.release = other
	}
	h.steps, h.closes = slices.Insert(h.steps, 0, past), false
	for i := range h.faults {
		h.faults[i].from++
	}
}

func (h *history) addProfile(d dice) {
	h.profile = pick(d, profiles...)
	machine := machineOf(h.profile)
	for i := range h.steps {
		s := &h.steps[i]
		switch {
		// A profile has no other goal.
		case s.verb == apply && s.goal != "switch":
			s.on = s.selected()
		case s.verb == apply && i > 0 && d.chance(12):
			s.on = []string{h.profile}
		default:
			s.on = h.withProfile(s.on)
		}
		if i > 0 && s.during == nil && s.off == "" && d.chance(15) {
			s.sicken = h.profile
		}
	}
	if d.chance(35) {
		return
	}
	// A fault and a second deployer that share a moment must go on sharing it, so all move or none.
	moves := func(at *moment, s step) bool {
		reaches := s.release != broken && s.sicken != machine && (s.on == nil || slices.Contains(s.on, h.profile))
		if s.verb != apply || !reaches || at.node != machine && at.node != fellow(machine) || slices.Contains(systemPoints, at.point) {
			return false
		}
		at.node = h.profile
		return true
	}
	for i, s := range h.steps {
		if s.during != nil {
			moves(s.during, h.steps[i-1])
		}
	}
	for i := range h.faults {
		f := &h.faults[i]
		if atVictim := f.victim == f.at.node; moves(&f.at, h.steps[f.from]) && atVictim {
			f.victim = h.profile
		}
	}
}

func (h *history) addLaptop(d dice) {
	h.optional, h.unlimited = true, d.chance(70) || h.unlimited
	for i := range h.steps {
		s := &h.steps[i]
		// A fault whose moment is missed would cost one more command.
		awaited := slices.ContainsFunc(h.faults, func(f fault) bool { return f.from == i && machineOf(f.at.node) == laptop })
		if s.during == nil && s.sicken == "" && !awaited && (d.chance(30) || s.undoes() && d.chance(30)) {
			s.off = laptop
		}
	}
}

func (h *history) addSpecialisations(d dice) {
	for i := range h.steps {
		s := &h.steps[i]
		if flag := pick(d, toSpecialisation, toSpecialisation, toSpecialisation, toBase, toBase, ""); s.verb == apply && flag != "" {
			s.flags = append(slices.Clone(s.flags), flag)
		}
	}
}
