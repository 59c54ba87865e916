package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A run is one command that may change nodes.
type run struct {
	id   string
	args []string
	// started is the true time, stopwatchZero that of its stopwatch's zero, and shown the time by its deployer's clock.
	started, stopwatchZero, shown float64
	// undoes is set for a rollback.
	undoes string
	// aims has one for each node that it is about, and marks stand for them in the nodes' histories.
	aims  map[*node]record
	marks []string
	// settled holds the nodes that it has found unchanged, or has finished.
	settled   map[*node]bool
	settledAt map[*node]float64
	changes   []*change
	// wanted is where the truth has a rollback take each node.
	wanted map[*node][]state
	// unread are the selected nodes that a rollback could not look at.
	unread []*node
}

// A change is one run's entry in one node's history.
type change struct {
	run          *run
	node         *node
	mark, system string
	steps        []string
	began, ended float64
	// from is the state before the first try, and left the one after this one.
	from, left state
	moves      bool
	// result is empty if the deployer died.
	result string
	lines  []string
}

func (w *world) newRun(args ...string) *run {
	r := &run{
		id: fmt.Sprintf("%016x", w.Uint64()), args: args, started: w.now, stopwatchZero: w.now - 1e5*w.Float64(), shown: w.now,
		aims: map[*node]record{}, settled: map[*node]bool{}, settledAt: map[*node]float64{},
	}
	if !w.hasRightClocks {
		r.shown += pick(w, 0.0, -600, 600, -86400*400)
	}
	w.runs = append(w.runs, r)
	return r
}

// stamp ends a line of a history, as the node and the job do.
func (w *world) stamp(c *change, kind string, fields record) {
	n, lag := c.node, 0.02+0.3*w.Float64()
	locked := w.now - 0.05
	maps.Copy(fields, record{
		"run": c.run.id, "boot_id": n.bootID(), "uptime": n.uptime(w.now), "clock": n.clock(w.now), "tie_boot": n.bootID(), "tie_uptime": n.uptime(locked),
		"tie_from": fmt.Sprintf("%.2f", locked-lag-c.run.stopwatchZero), "tie_to": fmt.Sprintf("%.2f", locked+0.04-c.run.stopwatchZero),
	})
	c.lines, c.ended = append(c.lines, fields.line(kind)+"\tend"), w.now
}

// job takes a node to its aim by the steps that decide chooses, unless a fault strikes. It gives the decision.
func (w *world) job(r *run, n *node, faulty bool) record {
	aim := r.aims[n]
	w.pass(0.5)
	d := w.decide(r, n)
	w.judgeHold(r, n, d)
	if d["verdict"] != "change" {
		w.say("  %s: %s %s", n.name, d["verdict"], d["problem"])
		r.settled[n] = d["verdict"] == "unchanged"
		w.judgeReached(r, n)
		return d
	}
	c := w.begin(r, n, d)
	failsAt := len(c.steps)
	if faulty {
		failsAt = w.IntN(len(c.steps))
	}
	c.result = "done"
	for at, step := range c.steps {
		if w.pass(1); !w.step(n, step, d, aim["system"], at == failsAt) {
			c.result = pick(w, "failed", "failed", "failed", "")
			break
		}
	}
	w.end(c)
	w.judgeReached(r, n)
	return d
}

func (w *world) decide(r *run, n *node) record {
	return readRecord(w.ask(decide, n.look(r.aims[n]["system"])+r.aims[n].line("aim")+"\n"))
}

func (w *world) begin(r *run, n *node, d record) *change {
	aim := r.aims[n]
	c := &change{run: r, node: n, mark: aim["mark"], system: aim["system"], steps: strings.Fields(d["steps"]), began: w.now, from: n.state}
	continues := n.open != nil && n.open.system == c.system
	if continues {
		c.from = n.open.from
	}
	variant := variantOf(c.from.runs)
	if d["to_running"] != "" && (aim["specialisation"] != "" || slices.Contains(c.steps, "activate")) {
		variant = d["next_specialisation"]
	}
	c.moves = c.from != state{withVariant(cmp.Or(d["to_running"], baseOf(c.from.runs)), variant), cmp.Or(d["to_profile"], c.from.profile), cmp.Or(d["to_boot"], c.from.boots)}
	w.stamp(c, "change", record{
		"time": time.Unix(int64(r.shown), 0).UTC().Format("2006-01-02T15:04:05.000Z"), "by": "ops", "started": fmt.Sprintf("%.2f", r.started-0.005-r.stopwatchZero), "activated": n.activated, "undoes": r.undoes, "mark": c.mark,
		"goal": aim["goal"], "action": d["action"], "policy": aim["asked_reboot"], "steps": d["steps"], "moves": cmp.Or(yesIf(c.moves), "no"), "continues": yesIf(continues),
		"system": c.system, "specialisation": variant, "to_profile": d["to_profile"], "to_boot": d["to_boot"], "generation": strconv.Itoa(n.lastNumber),
		"from": baseOf(c.from.runs), "from_specialisation": variantOf(c.from.runs), "from_profile": c.from.profile, "from_boot": c.from.boots,
	})
	n.open, n.changes, r.changes = c, append(n.changes, c), append(r.changes, c)
	return c
}

// step reports whether it has succeeded. One that fails may have had its effect all the same.
func (w *world) step(n *node, step string, d record, system string, fails bool) bool {
	if fails && w.chance(40) {
		return false
	}
	succeeds := true
	switch step {
	case "profile":
		n.setProfile(system, w.now)
		n.unfinishedBoot = true
	case "activate":
		succeeds = n.activate(withVariant(system, d["next_specialisation"]), d["action"], w.now)
		n.unfinishedLive = n.unfinishedLive || fails && d["action"] != "boot"
	case "reboot":
		w.pass(5)
		n.reboot(w.now)
		n.note(w.now)
		w.pass(20)
	case "next-boot":
		n.setProfile(d["to_profile"], w.now)
		succeeds = n.activate(d["to_boot"], "boot", w.now)
	}
	n.note(w.now)
	return succeeds && !fails
}

func (w *world) end(c *change) {
	n := c.node
	w.pass(0.5)
	w.say("  %s: %v from %v to %v: %s", n.name, c.steps, c.from, n.state, cmp.Or(c.result, "the deployer dies"))
	if c.left = n.state; c.result == "" {
		return
	}
	if c.result == "done" {
		n.open, c.run.settled[n] = nil, true
	}
	w.stamp(c, "result", record{
		"result": c.result, "running": baseOf(n.runs), "last_specialisation": variantOf(n.runs), "profile": n.profile, "boot": n.boots,
		"last_generation": strconv.Itoa(n.lastNumber),
	})
}

// judgeReached holds a node that is called done or unchanged to what its aim says.
func (w *world) judgeReached(r *run, n *node) {
	aim := r.aims[n]
	r.settledAt[n] = w.now
	is := func(path, system, variant string) bool {
		return system == "" || path == withVariant(system, variant) || variant == "" && baseOf(path) == system
	}
	runs := aim["runs"]
	if aim["reboot"] == "all" {
		runs = aim["system"]
	}
	if r.settled[n] && (!is(n.runs, runs, aim["specialisation"]) || !is(n.profile, aim["profile"], "") || !is(n.boots, aim["boots"], aim["boot_specialisation"])) {
		w.find("%s is called done in %v, but its aim was %s", n.name, n.state, aim.line(""))
	}
	if wanted, isRollback := r.wanted[n]; isRollback && r.settled[n] && !slices.Contains(wanted, n.state) {
		w.find("%s has gone back to %v, and not to one of %v", n.name, n.state, wanted)
	}
}
