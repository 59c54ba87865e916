package model

// moveHolds sets or ends the hold of a node, in one history of seven.
func (w *world) moveHolds() {
	if w.seed%7 == 2 && w.chance(40) {
		n := pick(w, w.nodes...)
		n.isHeld = !n.isHeld
		w.say("%s is held: %t", n.name, n.isHeld)
	}
}

// judgeHold compares a decision with the one that the node gets without its hold. Only a deploy that has something to do may differ.
func (w *world) judgeHold(r *run, n *node, d record) {
	want := d
	if n.isHeld {
		n.isHeld = false
		want = w.decide(r, n)
		n.isHeld = true
	}
	if n.isHeld && r.undoes == "" && want["verdict"] != "unchanged" {
		want = record{"verdict": "held"}
		w.tally["changes that a hold has prevented"]++
	}
	if d["verdict"] != want["verdict"] || d["steps"] != want["steps"] || !n.isHeld && d["verdict"] == "held" {
		w.find("%s, held: %t, gets %s [%s], and not %s [%s]", n.name, n.isHeld, d["verdict"], d["steps"], want["verdict"], want["steps"])
	}
}
