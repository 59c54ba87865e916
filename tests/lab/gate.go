package lab

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// Gate holds activations or reboots until it opens, and then stays open.
// Several hosts may share one.
type Gate struct {
	lab *Lab
	// quorum is the number of arrivals that opens the gate, or 0.
	quorum   int64
	arrivals atomic.Int64
	opened   chan struct{}
	once     sync.Once
}

// Gate makes a gate that the test opens.
func (l *Lab) Gate() *Gate { return l.Rendezvous(0) }

// Rendezvous makes a gate that opens by itself when n wait at it. A run that
// gets past it has had n under way at once.
func (l *Lab) Rendezvous(n int) *Gate {
	return &Gate{lab: l, quorum: int64(n), opened: make(chan struct{})}
}

// A hold is a gate that waits for its event.
type hold struct {
	wanted func(Event) bool
	gate   *Gate
}

// Hold makes a gate for the next wanted event that a command on a machine
// reports: lab-note, reboot, or either end of an activation. The event is logged,
// and the command waits at the gate. Later ones do not.
func (l *Lab) Hold(wanted func(Event) bool) *Gate {
	l.mu.Lock()
	defer l.mu.Unlock()
	gate := l.Gate()
	l.holds = append(l.holds, hold{wanted, gate})
	return gate
}

// holdFor uses up the first hold that is still shut and wants the event, if any does.
func (l *Lab) holdFor(e Event) *Gate {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, h := range l.holds {
		if !closed(h.gate.opened) && h.wanted(e) {
			l.holds = slices.Delete(l.holds, i, i+1)
			return h.gate
		}
	}
	return nil
}

// Open lets through all that wait, and all that come later.
func (g *Gate) Open() { g.once.Do(func() { close(g.opened) }) }

// Arrivals counts those that have come to the gate, open or not.
func (g *Gate) Arrivals() int { return int(g.arrivals.Load()) }

// Await waits until n have come to the gate.
func (g *Gate) Await(n int) {
	g.lab.t.Helper()
	g.lab.Eventually(fmt.Sprintf("%d to come to a gate", n), func() bool { return g.Arrivals() >= n })
}

// pass waits until the gate opens, or the lab ends. A nil gate is open.
func (g *Gate) pass() {
	if g == nil {
		return
	}
	if g.arrivals.Add(1) == g.quorum {
		g.Open()
	}
	select {
	case <-g.opened:
	case <-g.lab.ended:
	}
}
