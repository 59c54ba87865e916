package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A sight is the nodes whose histories a rollback has read, and those of them that it may change.
// The truth knows every time, but asks nothing of a rollback that lies on other nodes.
type sight struct {
	read, selected []*node
	// heedsTools has another tool's change of a node end a release there. A rollback may take that either way.
	heedsTools bool
}

// changesOf gives those of a run that are in the histories.
func (s sight) changesOf(r *run) []*change {
	return slices.DeleteFunc(slices.Clone(r.changes), func(c *change) bool {
		return !slices.Contains(s.read, c.node) || slices.Index(c.node.changes, c) < c.node.cut
	})
}

func (s sight) movesOf(r *run) []*change {
	return slices.DeleteFunc(s.changesOf(r), func(c *change) bool { return !c.moves })
}

// span gives the times of a run's first and last line.
func span(changes []*change) (first, last float64) {
	first = math.Inf(1)
	for _, c := range changes {
		first, last = min(first, c.began), max(last, c.ended)
	}
	return first, last
}

// judgeChoice sets r.wanted, and holds the rollback's aims to that.
func (w *world) judgeChoice(r *run, s sight, isBare bool, asked string) {
	way, id, _ := strings.Cut(r.undoes, " ")
	named := w.runs[slices.IndexFunc(w.runs, func(other *run) bool { return other.id == id })]
	if isBare {
		s.selected = w.judgeNewest(r, s, named)
	} else if id != asked {
		w.find("it undoes %.4s, and not %.4s", id, asked)
	}
	if fault := w.wantStates(r, s, way, named); fault != "" {
		if s.heedsTools = true; w.wantStates(r, s, way, named) != "" {
			w.find("%s", fault)
		}
	}
}

// wantStates sets r.wanted, and tells of an aim that differs from it.
func (w *world) wantStates(r *run, s sight, way string, named *run) string {
	release := w.releaseOf(named, s)
	r.wanted = map[*node][]state{}
	for _, n := range w.nodes {
		var wanted []state
		switch last := lastCounting(n); {
		case !slices.Contains(s.selected, n):
		case last != nil && last.run.undoes == r.undoes:
			wanted = last.run.wanted[n]
		case way == "to":
			wanted = statesDuring(n, named, s)
		default:
			if at := slices.IndexFunc(n.changes, func(c *change) bool { return c.moves && slices.Contains(release, c.run) }); at >= 0 {
				wanted = []state{n.changes[at].from}
			}
		}
		aim := r.aims[n]
		aimed := state{withVariant(aim["runs"], aim["specialisation"]), aim["profile"], withVariant(aim["boots"], aim["boot_specialisation"])}
		switch r.wanted[n] = wanted; {
		case aim == nil && way == "to" && slices.Contains(wanted, n.state):
		case aim == nil && wanted != nil && len(s.changesOf(named)) > 0:
			return fmt.Sprintf("%s is left out, and not taken to one of %v", n.name, wanted)
		case aim != nil && !slices.Contains(wanted, aimed):
			return fmt.Sprintf("%s is aimed at %v, and not at one of %v", n.name, aimed, wanted)
		}
	}
	return ""
}

func counts(c *change) bool { return c.moves || c.run.undoes != "" }

func lastCounting(n *node) *change {
	for _, c := range slices.Backward(n.changes[n.cut:]) {
		if counts(c) {
			return c
		}
	}
	return nil
}

// judgeNewest wants a bare rollback to undo a run after whose end none began, or to finish such a rollback.
// It gives the nodes that it may then change.
func (w *world) judgeNewest(r *run, s sight, named *run) []*node {
	own := sight{read: s.selected}
	isNewest := func(candidate *run) bool {
		_, last := span(own.changesOf(candidate))
		return last > 0 && !slices.ContainsFunc(w.runs, func(other *run) bool {
			first, _ := span(slices.DeleteFunc(own.changesOf(other), func(c *change) bool { return !counts(c) }))
			return first > last && !math.IsInf(first, 1)
		})
	}
	for _, earlier := range slices.Backward(w.runs) {
		if earlier != r && earlier.undoes == r.undoes && isNewest(earlier) {
			r.unread = slices.DeleteFunc(r.unread, func(n *node) bool { return !earlier.isAbout(n) })
			return slices.DeleteFunc(slices.Clone(s.selected), func(n *node) bool { return !earlier.isAbout(n) })
		}
	}
	if r.undoes != "run "+named.id || !isNewest(named) {
		w.find("%.8s is not the newest", r.undoes)
	}
	return s.selected
}

// isAbout reports whether a rollback was to change a node, or could not look at it.
func (r *run) isAbout(n *node) bool { return r.aims[n] != nil || slices.Contains(r.unread, n) }

// statesDuring gives how a run left a node, or else the states that the node had while the run went on.
// A change that was under way counts with the state before it and the one after it.
func statesDuring(n *node, r *run, s sight) (states []state) {
	first, last := span(s.changesOf(r))
	for at, c := range n.changes {
		switch {
		case c.run == r && c.result != "":
			return []state{c.left}
		case c.run == r:
			// Nothing tells what came between a change that has no result and the next one.
			return heldBetween(n, c.ended, nextBegins(n, at))
		case c.began < last && c.ended > first:
			states = append(states, c.from, c.left)
		case c.result == "" && c.began < last && nextBegins(n, at) > first:
			states = append(states, heldBetween(n, c.ended, nextBegins(n, at))...)
		}
	}
	return append(states, heldBetween(n, first, last)...)
}

func nextBegins(n *node, at int) float64 {
	if at+1 < len(n.changes) {
		return n.changes[at+1].began
	}
	return math.Inf(1)
}

func heldBetween(n *node, first, last float64) (states []state) {
	for at, held := range n.held {
		if held.since <= last && (at+1 == len(n.held) || n.held[at+1].since >= first) {
			for states = append(states, held.state); n.held[at].isTraceless; at-- {
				states = append(states, n.held[at-1].state)
			}
		}
	}
	return states
}

// releaseOf gives the runs that are one release with r.
func (w *world) releaseOf(r *run, s sight) []*run {
	rootOf := func(member *run) *run {
		for seen := []*run{member}; ; seen = append(seen, member) {
			finished := w.finishedBy(member, s)
			if finished == nil {
				return member
			}
			if at := slices.Index(seen, finished); at >= 0 {
				return slices.MinFunc(seen[at:], func(a, b *run) int { return int(a.started - b.started) })
			}
			member = finished
		}
	}
	root := rootOf(r)
	return slices.DeleteFunc(slices.Clone(w.runs), func(other *run) bool { return other != r && rootOf(other) != root })
}

// finishedBy gives the last deploy that the later run finishes, if any.
func (w *world) finishedBy(later *run, s sight) (best *run) {
	var bestEnd float64
	for _, earlier := range w.runs {
		if _, end := span(s.changesOf(earlier)); earlier != later && end > bestEnd && finishes(later, earlier, s) {
			best, bestEnd = earlier, end
		}
	}
	return best
}

// finishes reports whether all that the later run has changed is what the earlier one had left undone,
// with no other change of their nodes in between.
func finishes(later, earlier *run, s sight) bool {
	own, others := s.movesOf(later), s.movesOf(earlier)
	if later.undoes+earlier.undoes != "" || len(own) == 0 || len(others) == 0 {
		return false
	}
	began, _ := span(s.changesOf(earlier))
	for _, c := range own {
		since, seen := earlier.started, began
		if at := slices.IndexFunc(others, func(other *change) bool { return other.node == c.node }); at >= 0 {
			since = others[at].began - 0.001
			seen = since
		}
		if earlier.aims[c.node]["mark"] != c.mark || earlier.settled[c.node] && earlier.settledAt[c.node] < c.began || c.ended < seen || slices.ContainsFunc(c.node.changes, func(other *change) bool {
			return other.moves && other.began > since && other.began < c.began && (other.mark != c.mark || other.result == "done")
		}) {
			return false
		}
		if s.heedsTools && slices.ContainsFunc(c.node.meddled, func(time float64) bool { return time > since && time < c.began }) {
			return false
		}
	}
	resumed, _ := span(s.changesOf(later))
	return !slices.ContainsFunc(others, func(c *change) bool {
		until := resumed
		if at := slices.IndexFunc(later.changes, func(other *change) bool { return other.node == c.node }); at >= 0 {
			until = later.changes[at].began
		}
		return slices.ContainsFunc(c.node.changes, func(other *change) bool {
			return other.moves && other.began > c.began && other.ended < until && other.mark != c.mark
		})
	})
}
