package soak

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A history is what is done to one fleet. A seed decides all of it.
type history struct {
	layout
	shell string
	// rollback turns deployment.rollback on.
	rollback bool
	// copies leaves the systems for Waggle to copy, and closes ends the history with an
	// apply that must succeed. Both are costly, so only some histories have them.
	copies, closes bool
	// hasSystemd gives the canary a real one, with a service.
	hasSystemd bool
	// clocks says how far those of some hosts are ahead.
	clocks map[string]time.Duration
	steps  []step
	faults []fault
}

// A step is one command, and what happens to the fleet just before it.
type step struct {
	verb    verb
	release release
	key     string
	goal    string
	flags   []string
	// on lists the parts that it selects, if not all.
	on []string

	// sicken is a part that falls sick, and off a member that has no power until the command has ended.
	sicken, off string
	heal        bool
	// hurried starts it without waiting for what the last command left running on the hosts.
	hurried bool

	surroundings
	// isTarget makes its run the one that a later --to names.
	isTarget bool
	// planned has a plan saved just before, which a later step applies.
	planned bool
	// extraKey gives its hive a key that no other has.
	extraKey bool

	// during makes it a second deployer's, which starts at that moment of the step before.
	during *moment
	// overtakes keeps the first deployer at that moment until the second has ended.
	overtakes bool
}

// selected is for the draws that come before the layout's, and so lists no profile unless on does.
func (s step) selected() []string {
	if s.on == nil {
		return nodes
	}
	return s.on
}

func (s step) reboots() bool {
	return s.verb == reboot || slices.Contains(s.flags, "--reboot") || slices.Contains(s.flags, "--reboot-if-needed")
}

type verb string

const (
	apply      verb = "apply"
	retry      verb = "the printed retry"
	resume     verb = "resume"
	rollback   verb = "rollback"
	uploadKeys verb = "upload-keys"
	applyStray verb = "apply a stray node"
)

// A moment is a point in one node's change.
type moment struct {
	point point
	node  string
}

type point string

// At these points the lab holds the change still. Any other is a step of the
// script, which goes on meanwhile.
const (
	inBefore        point = "the before hook"
	activationStart point = "the activation's start"
	activationEnd   point = "the activation's end"
	away            point = "the reboot"
	inLook          point = "the first health check"
	inCheck         point = "a health check after the change"
	inAfter         point = "the after hook"
)

const (
	copying point = "copy"
	soaking point = "the soak"
)

var (
	heldPoints  = []point{inBefore, inBefore, activationStart, activationStart, activationEnd, inLook, inCheck, inCheck, inAfter}
	scriptSteps = []point{"look", "read-keys", copying, "lock", "limits", "early-keys", "profile", "activate", "verify", "keys", "health"}
	// systemPoints are those that a profile never comes to, or not in every layout.
	systemPoints = []point{away, "read-keys", "early-keys", "keys", "limits"}
)

// A fault strikes the first time that its moment comes, from one step onwards.
type fault struct {
	kind   *faultKind
	at     moment
	victim string
	from   int
	// lasts is how soon an outage or a full disk is over. With zero it lasts until the command has ended.
	lasts time.Duration
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func draw(seed int) history {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
	h := history{shell: pick(d, "dash", "dash", "dash", "bash", "ash", "mksh"), rollback: d.chance(35)}
	h.copies, h.closes = d.chance(15), d.chance(35)
	h.steps = []step{d.apply(step{key: pick(d, firstKey, firstKey, "key-1")})}
	for length := pick(d, 2, 2, 2, 3, 3, 4); len(h.steps) < length; {
		h.steps = append(h.steps, d.next(h.steps))
	}
	for i := range h.steps {
		if s := &h.steps[i]; s.during == nil {
			d.circumstances(s, i)
		}
	}
	count := pick(d, 0, 1, 1, 1, 2, 2, 2)
	// Only a run that fails prints a retry.
	if slices.ContainsFunc(h.steps, func(s step) bool { return s.verb == retry }) {
		count = max(count, 1)
	}
	for range count {
		f := d.fault(h.steps)
		h.faults, h.copies = append(h.faults, f), h.copies || f.at.point == copying
	}
	if !h.addUpkeep(seed) {
		h.addWayBack(seed)
	}
	h.addLayout(seed)
	h.addSurroundings(seed)
	h.addInstallerFaults(seed)
	h.addFailedBoots(seed)
	h.addHolds(seed)
	return h
}

// firstKey is what the hosts start with.
const firstKey = "key-0"

// apply draws an apply that follows another step.
func (d dice) apply(last step) step {
	s := step{verb: apply, release: last.release, key: last.key}
	if s.release == "" || d.chance(65) {
		s.release = pick(d, plain, plain, other, other, featured, featured, featured, kernel, kernel, broken)
	}
	s.goal = pick(d, "switch", "switch", "switch", "switch", "switch", "switch", "test", "boot")
	switch {
	case s.goal == "test":
	case s.release == kernel && d.chance(85):
		s.flags = []string{"--reboot-if-needed"}
	case d.chance(8):
		s.flags = []string{"--reboot"}
	}
	if d.chance(15) {
		s.flags = append(s.flags, "--eager")
	}
	s.on = pick(d, nil, nil, nil, nil, members, members, members, members, members[:1], members[1:])
	return s
}

func (d dice) next(steps []step) step {
	last := steps[len(steps)-1]
	newKey := fmt.Sprint("key-", len(steps)+1)
	if last.verb == apply && last.during == nil && d.chance(22) {
		s := d.apply(last)
		at := d.moment(last, false)
		s.during, s.overtakes = &at, d.chance(70)
		if d.chance(50) {
			// The other member is where a limit can be broken.
			s.on = []string{cmp.Or(fellow(at.node), "m1")}
		}
		return s
	}
	s := step{release: last.release, key: last.key}
	if (last.verb == retry || last.verb == resume) && d.chance(50) {
		s.verb = rollback
		return s
	}
	switch s.verb = pick(d, apply, apply, apply, apply, retry, retry, retry, retry, resume, resume, rollback, rollback, rollback, rollback, uploadKeys, uploadKeys); s.verb {
	case apply:
		if s = d.apply(last); d.chance(25) {
			s.key = newKey
		}
		if steps[0].on == nil && d.chance(20) {
			s = step{verb: applyStray, release: last.release, key: last.key}
		}
	case uploadKeys:
		if d.chance(80) {
			s.key = newKey
		}
	}
	return s
}

func (d dice) circumstances(s *step, index int) {
	switch {
	case d.chance(12), s.verb == uploadKeys && d.chance(35):
		s.sicken = pick(d, members...)
	case d.chance(3):
		s.off = pick(d, members...)
	}
	s.heal = index > 0 && d.chance(55)
	s.hurried = index > 0 && d.chance(35)
}

// moment draws one that the step comes to if nothing goes wrong before.
func (d dice) moment(s step, anyStep bool) moment {
	at := moment{pick(d, heldPoints...), pick(d, gate, "m1", "m1", "m2")}
	reboots := s.reboots()
	switch {
	case s.release == broken:
		// The first node that gets it is the last.
		at.node = s.selected()[0]
	case s.sicken != "" && slices.Contains(s.selected(), s.sicken):
		at.node = s.sicken
	case !slices.Contains(s.selected(), at.node):
		at.node = pick(d, s.on...)
	}
	switch {
	case s.verb == uploadKeys:
		at.point = pick(d, inLook, inCheck)
	case s.verb == rolling:
		at.point = inLook
	case s.verb == reboot:
		at.point = pick(d, inBefore, away, away, inLook, inAfter)
	case reboots && d.chance(30):
		at.point = away
	case anyStep && d.chance(25):
		at.point = pick(d, scriptSteps...)
	}
	if at.point == "limits" && at.node == gate || at.point == inAfter && (s.release == broken || at.node == s.sicken) ||
		s.goal == "boot" && !reboots && (at.point == "keys" || at.point == inCheck || at.point == "health") {
		at.point = activationEnd
	}
	return at
}

func (d dice) fault(steps []step) fault {
	// The early steps are likelier, since what matters most is the run after a fault.
	f := fault{from: min(d.IntN(len(steps)), d.IntN(len(steps)))}
	// A retry or a resume has work to do only after a failure.
	for steps[f.from].during != nil || slices.Contains([]verb{retry, resume, applyStray}, steps[f.from].verb) {
		f.from--
	}
	s := steps[f.from]
	if s.verb == rollback {
		s.on = steps[0].on
	}
	f.at = d.moment(s, true)
	next := f.from + 1
	contested := next < len(steps) && steps[next].during != nil && d.chance(65)
	if contested {
		f.at = *steps[next].during
	}
	var choices []*faultKind
	for _, kind := range faultKinds {
		if kind.only == nil || slices.Contains(kind.only, f.at.point) {
			choices = append(choices, slices.Repeat([]*faultKind{kind}, kind.weight)...)
		}
	}
	f.kind, f.victim = pick(d, choices...), f.at.node
	// Two pairings are too telling to leave to chance: a lock that is lost just as a second
	// deployer comes, and a boot between a node's change and the end of its checks.
	switch {
	case contested && d.chance(50):
		f.kind, f.victim = pick(d, dropped, crashed), pick(d, gate, gate, f.at.node)
	case f.at.point == inCheck && d.chance(35):
		f.kind = crashed
	case f.kind.spreads && (d.chance(35) || f.at.point == away):
		f.victim = pick(d, gate, gate, "m1", "m2")
	}
	if f.kind.passes {
		f.lasts = pick(d, 0, 300*time.Millisecond, time.Second, 6*time.Second)
	}
	return f
}

// hasOutage says whether a host may stop answering without a word.
func (h history) hasOutage() bool {
	return slices.ContainsFunc(h.faults, func(f fault) bool { return f.kind.silent }) ||
		slices.ContainsFunc(h.steps, func(s step) bool { return s.off != "" })
}

// features names what addLayout has drawn.
func (h history) features() []string {
	var names []string
	for name, drawn := range map[string]bool{
		"a profile":                strings.HasSuffix(h.profile, app),
		"a home":                   strings.HasSuffix(h.profile, home),
		"a lodger":                 h.lodger,
		"a wrong clock on a node":  h.clocks != nil,
		"an optional node":         h.optional,
		"an offline optional node": h.optional && slices.ContainsFunc(h.steps, func(s step) bool { return s.off == laptop }),
		"a specialisation":         slices.ContainsFunc(h.steps, func(s step) bool { return slices.Contains(s.flags, toSpecialisation) }),
	} {
		if drawn {
			names = append(names, name)
		}
	}
	return names
}

func (h history) String() string {
	lines := []string{fmt.Sprintf("under %s, with rollback.enable = %t, %+v and the clocks %v", h.shell, h.rollback, h.layout, h.clocks)}
	for i, s := range h.steps {
		lines = append(lines, fmt.Sprintf("step %d: %s", i+1, s))
	}
	for _, f := range h.faults {
		lines = append(lines, fmt.Sprintf("from step %d: %s", f.from+1, f))
	}
	return strings.Join(lines, "\n")
}

func (s step) String() string {
	words := append([]string{string(s.verb), s.goal}, s.flags...)
	add := func(wanted bool, text string) {
		if wanted {
			words = append(words, text)
		}
	}
	add(s.on != nil, "on "+strings.Join(s.on, ","))
	add(s.verb == apply, "of the release "+string(s.release))
	add(s.verb == apply || s.verb == uploadKeys, "with "+s.key)
	add(s.heal, "(all are healed)")
	add(s.sicken != "", "("+s.sicken+" is sick)")
	add(s.off != "", "("+s.off+" is off)")
	add(s.hurried, "(at once)")
	add(s.surroundings != surroundings{}, fmt.Sprintf("%+v", s.surroundings))
	if s.during != nil {
		words = append(words, "by a second deployer, from", s.during.String())
		add(s.overtakes, "(the first waits)")
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func (m moment) String() string {
	if slices.Contains(scriptSteps, m.point) {
		return fmt.Sprintf("the step %s of %s", m.point, m.node)
	}
	return fmt.Sprintf("%s of %s", m.point, m.node)
}

func (f fault) String() string {
	text := fmt.Sprintf("%s (%s) at %s", f.kind.name, f.victim, f.at)
	if f.lasts > 0 {
		text += " for " + f.lasts.String()
	}
	return text
}
