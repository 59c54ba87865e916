package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A choice is what by-history.awk has printed, by the first word of each line.
type choice map[string][]string

var firstWord = regexp.MustCompile(`^(\w+)[ \t]?(.*)`)

func (w *world) choose(way, id string, selected, witnesses, offline []*node) choice {
	var input strings.Builder
	zero := w.now - 1e5*w.Float64()
	for _, n := range slices.Concat(selected, witnesses) {
		kind := "node "
		if slices.Contains(witnesses, n) {
			kind = "witness "
		}
		input.WriteString(kind + n.name + "\n")
		if w.pass(0.05); slices.Contains(offline, n) {
			input.WriteString("waggle unreachable no route\nwaggle excused yes\n")
		} else {
			input.WriteString(n.history(w.now, w.now-zero-0.2*w.Float64(), w.now-zero+0.2*w.Float64()))
		}
	}
	c := choice{}
	for line := range strings.SplitSeq(w.ask(byHistory, input.String()+"choose "+way+" "+id+" reboots\n"), "\n") {
		if words := firstWord.FindStringSubmatch(line); words != nil {
			c[words[1]] = append(c[words[1]], words[2])
		}
	}
	return c
}

func (w *world) rollBack() {
	changed := slices.DeleteFunc(slices.Clone(w.runs), func(r *run) bool { return len(r.changes) == 0 })
	if len(changed) == 0 {
		return
	}
	way, id, selected := pick(w, "newest", "newest", "newest", "run", "to", "to"), "-", w.selection(20)
	if way != "newest" {
		id = pick(w, changed[max(0, len(changed)-4):]...).id
	}
	var offline []*node
	if !w.isAllOnline && w.chance(60) {
		offline = []*node{pick(w, w.nodes...)}
	}
	w.say("rollback %s %.4s on %v, with %v offline", way, id, namesOf(selected), namesOf(offline))
	c, read := w.choose(way, id, selected, nil, offline), selected
	if others := without(w.nodes, selected); c["unknown"] != nil && len(others) > 0 {
		c, read = w.choose(way, id, selected, others, offline), w.nodes
	}
	w.say("  %v", slices.Concat(c["say"], c["error"], c["choice"]))
	if w.count(c); c["undoes"] == nil {
		return
	}
	r := w.newRun()
	r.undoes, r.marks = c["undoes"][0], strings.Fields(c["scope"][0])
	r.unread = without(selected, without(selected, offline))
	for _, line := range c["aim"] {
		aim := readRecord(line)
		n := w.nodes[slices.Index(namesOf(w.nodes), aim["node"])]
		r.aims[n] = w.aimByList(aim)
	}
	w.judgeChoice(r, sight{read: without(read, offline), selected: without(selected, offline)}, way == "newest", id)
	w.goBack(r)
}

func without(nodes, others []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return slices.Contains(others, n) })
}

// certainRefusals are those for which the truth has no rollback either.
var certainRefusals = regexp.MustCompile(`has a run in its history that a rollback could undo|a rollback by a report|has the run (or the commit )?\w+ in its history|does not reach back`)

var particulars = regexp.MustCompile(`^\w: |run [0-9a-f]{8} \([^)]*\)|[0-9a-f]{8,16}`)

func (w *world) count(c choice) {
	outcome := "chosen"
	if c["error"] != nil {
		outcome = "refused: " + particulars.ReplaceAllString(c["error"][0], "")
	}
	if strings.Contains(strings.Join(c["say"], ""), "one release") {
		w.tally["releases of several runs"]++
	}
	w.tally[outcome]++
	if w.hasRightClocks && w.isAllOnline && !certainRefusals.MatchString(strings.Join(c["error"], "")) {
		w.tally[fair]++
		if c["error"] != nil {
			w.tally[fairRefused]++
		}
	}
}

func (w *world) goBack(r *run) {
	w.say("run %.4s: rollback %.8s", r.id, r.undoes)
	w.reachAims(r, func(n *node) {
		d := w.job(r, n, w.chance(8))
		if r.settled[n] {
			w.tally["nodes taken back"]++
		}
		if strings.Contains(d["problem"], "another system since") {
			w.tally["nodes that have moved on"]++
			if len(n.changes) > 0 && n.meddled == nil && w.lastRunOf(n, r).id == strings.TrimPrefix(r.undoes, "run ") {
				w.find("%s is said to have moved on, though nothing has changed it", n.name)
			}
		}
	})
}

func (w *world) lastRunOf(n *node, but *run) *run {
	for _, c := range slices.Backward(n.changes) {
		if c.run != but {
			return c.run
		}
	}
	return but
}

// rollBackByReport undoes the last run by what its report would hold, if that was a deploy which has ended.
func (w *world) rollBackByReport() {
	undone := w.runs[len(w.runs)-1]
	if undone.args == nil || len(undone.changes) == 0 {
		return
	}
	reboot := "none"
	for flag, word := range map[string]string{"--reboot": "all", "--reboot-if-needed": "if-needed"} {
		if slices.Contains(undone.args, flag) {
			reboot = word
		}
	}
	r := w.newRun()
	r.undoes, r.wanted = "report", map[*node][]state{}
	for _, c := range undone.changes {
		entry := reportEntry{cmp.Or(c.result, "unknown"), c.system, baseOf(c.from.runs), variantOf(c.from.runs), c.from.profile, c.from.boots, c.steps}
		if aim := w.aimByReport(undone.args[0], reboot, entry); aim != nil {
			r.aims[c.node], r.wanted[c.node] = aim, []state{c.from}
			// The run has left the rest of a test's node alone, and so does its rollback.
			if undone.args[0] == "test" {
				r.wanted[c.node] = []state{{c.from.runs, c.node.profile, c.node.boots}}
			}
		} else if c.result == "done" && slices.Contains(c.steps, "activate") && c.left != c.from {
			w.find("a rollback by the report leaves out %s", c.node.name)
		}
	}
	w.goBack(r)
}
