package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// start is the true time at which each history begins.
const start = 1.8e9

// A world is one history. A seed decides all of it.
type world struct {
	*rand.Rand
	*broker
	seed  int
	now   float64
	nodes []*node
	// versions gives the hive's system for each node.
	versions map[*node]int
	runs     []*run
	// late holds the jobs of runs that are still under way.
	late []func()

	hasRightClocks, isAllOnline bool

	log     []string
	finding string
	tally   map[string]int
}

func newWorld(seed int, b *broker) *world {
	w := &world{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), broker: b, seed: seed, now: start, versions: map[*node]int{}, tally: map[string]int{}}
	w.hasRightClocks, w.isAllOnline = w.chance(65), w.chance(75)
	for _, name := range []string{"a", "b", "c", "d"}[:2+w.IntN(3)] {
		n := &node{name: name, bootTime: w.now - 1e5*w.Float64()}
		if !w.hasRightClocks {
			n.clockError, n.rate = pick(w, 0.0, 0, 3, -45, 600, -86400), pick(w, 0, 0, 0.00005, -0.00008)
		}
		n.setProfile(w.systemOf(n), w.now)
		n.activate(n.profile, "switch", w.now)
		n.booted = n.runs
		n.note(w.now)
		w.nodes = append(w.nodes, n)
	}
	return w
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

// pass lets about so many seconds go by.
func (w *world) pass(seconds float64) { w.now += seconds * (0.5 + w.Float64()) }

func (w *world) say(format string, values ...any) {
	w.log = append(w.log, fmt.Sprintf("%9.1f ", w.now-start)+fmt.Sprintf(format, values...))
}

func (w *world) find(format string, values ...any) {
	if w.finding == "" {
		w.finding = fmt.Sprintf(format, values...)
	}
}

func (w *world) systemOf(n *node) string { return fmt.Sprint("/s/", n.name, w.versions[n]) }

// some gives a part of the nodes that is not empty.
func (w *world) some() []*node {
	kept := pick(w, w.nodes...)
	return slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return n != kept && w.chance(60) })
}

func (w *world) selection(narrowPercent int) []*node {
	if w.chance(narrowPercent) {
		return w.some()
	}
	return w.nodes
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.name)
	}
	return names
}

func (w *world) play() {
	events := []func(){w.deploy, w.deploy}
	for range 2 + w.IntN(7) {
		events = append(events, pick(w, w.deploy, w.deploy, w.deploy, w.deploy, w.retry, w.retry, w.retry, w.rollBack, w.rollBack, w.rollBackByReport, w.disturb, w.disturb))
	}
	for _, event := range append(events, w.rollBack) {
		w.pass(pick(w, 5.0, 60, 600, 600, 3600, 3600, 86400, 86400))
		w.moveHolds()
		late := w.late
		w.late = nil
		event()
		for _, job := range late {
			w.pass(20)
			job()
		}
		if w.finding != "" {
			return
		}
	}
}

// deploy edits the hive, at times back to what it was, and applies it.
func (w *world) deploy() {
	for _, n := range w.selection(60) {
		w.versions[n] = max(0, w.versions[n]+pick(w, 1, 1, 1, 1, 1, -1))
	}
	args := strings.Fields(pick(w, "switch", "switch", "switch", "switch", "switch --reboot-if-needed", "switch --reboot-if-needed", "boot --reboot", "boot", "test"))
	w.apply(append(args, pick(w, nil, nil, nil, nil, nil, nil, nil, nil, []string{"--specialisation=gpu"}, []string{"--no-specialisation"})...), w.selection(25))
}

// retry applies as the last deploy did, to the nodes that it has left undone, to some, or to all.
func (w *world) retry() {
	for _, r := range slices.Backward(w.runs) {
		if r.undoes == "" && r.args != nil {
			rest := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return r.aims[n] == nil || r.settled[n] })
			w.apply(r.args, pick(w, rest, rest, w.some(), w.nodes))
			return
		}
	}
}

func (w *world) apply(args []string, selected []*node) {
	r := w.newRun(args...)
	w.say("run %.4s: apply %v on %v", r.id, args, namesOf(selected))
	for _, n := range selected {
		aim := w.aimByHive(w.systemOf(n), args)
		// The script's mark is of the stand-ins for the node and its system.
		aim["mark"] += "-" + strings.TrimPrefix(w.systemOf(n), "/s/")
		r.aims[n], r.marks = aim, append(r.marks, aim["mark"])
	}
	w.reachAims(r, func(n *node) { w.job(r, n, w.chance(10)) })
}

// reachAims runs the jobs in any order. One may be left out, and the last may come only after the next event.
func (w *world) reachAims(r *run, job func(*node)) {
	for at, index := range w.Perm(len(w.nodes)) {
		switch n := w.nodes[index]; {
		case r.aims[n] == nil:
		case w.chance(12):
			w.say("  %s: skipped", n.name)
		case at == len(w.nodes)-1 && r.undoes == "" && w.chance(10):
			w.late = append(w.late, func() {
				w.say("run %.4s goes on", r.id)
				job(n)
			})
		default:
			job(n)
		}
	}
}

// disturb does what no deploy does to a node.
func (w *world) disturb() {
	n := pick(w, w.nodes...)
	before, tested := n.state, n.tested
	switch what := pick(w, "nixos-rebuild switch", "nixos-rebuild switch", "nixos-rebuild test", "a reboot", "a reboot", "a garbage collection", "a cut", "a command", "a clock"); what {
	case "nixos-rebuild switch", "nixos-rebuild test":
		system, action := fmt.Sprint("/s/other", len(w.log)), strings.Fields(what)[1]
		if action == "switch" {
			n.setProfile(system, w.now)
		}
		n.activate(system, action, w.now)
		if n.open, n.meddled = nil, append(n.meddled, w.now); action == "test" {
			n.tested = w.now
		}
		w.say("%s on %s: %v", what, n.name, n.state)
	case "a reboot":
		n.reboot(w.now)
		n.meddled = append(n.meddled, w.now)
		w.say("%s of %s: %v", what, n.name, n.state)
	case "a garbage collection":
		n.generations = slices.DeleteFunc(n.generations, func(g generation) bool { return g.number != n.lastNumber })
		w.say("%s on %s", what, n.name)
	case "a cut":
		n.cut = max(n.cut, len(n.changes)-3)
		w.say("the history of %s loses %d changes", n.name, n.cut)
	case "a command":
		w.runCommand(n)
	default:
		// A clock that goes wrong stays so. One that has been wrong and is put right before a reboot leaves no trace.
		if !w.hasRightClocks && n.clockError == 0 && slices.ContainsFunc(w.nodes, func(other *node) bool { return other != n && other.clockError == 0 }) {
			n.clockError = pick(w, -600.0, 600, -86400*365)
			w.say("the clock of %s is set by %v s", n.name, n.clockError)
		}
	}
	if last := &n.held[len(n.held)-1]; n.state != before {
		last.isTraceless = last.since == tested
		n.note(w.now)
	}
}

// runCommand leaves the entry of exec --rolling.
func (w *world) runCommand(n *node) {
	if n.open != nil {
		return
	}
	r := w.newRun()
	w.say("run %.4s: a command", r.id)
	r.aims[n] = record{"goal": "rolling"}
	c := w.begin(r, n, record{"steps": "exec"})
	c.result = "done"
	w.end(c)
}
