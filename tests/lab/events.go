package lab

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Kind is a kind of event.
type Kind string

// The kinds of event. A host's first boot is none.
const (
	LoggedIn          Kind = "logged in"
	ActivationStarted Kind = "activation started"
	ActivationEnded   Kind = "activation ended"
	RebootRequested   Kind = "reboot requested"
	// Booted comes just before the host takes logins again.
	Booted Kind = "booted"
	// BootFailed comes in its place after Host.BreakBoot, and TimedOut when a boot's own timer reboots the host.
	BootFailed Kind = "boot failed"
	TimedOut   Kind = "timed out"
	// Noted comes from the command lab-note.
	Noted Kind = "noted"
	// Changed comes only from a host that is watched: see Host.Watch.
	Changed Kind = "changed"
)

// Event is something that happened on a machine. As a pattern, it matches the
// events that agree with it in every field that it sets.
type Event struct {
	Host string
	Kind Kind
	// Action is an activation's: switch, boot, test or dry-activate, or start
	// for a Package and activate-user for a Darwin. For Changed, it is what has changed.
	Action string
	// System is the store path that was activated or booted.
	System string
	// Exit is the code with which an activation ended.
	Exit int
	// Text is the user who logged in, the user who ran an activation other than
	// NixOS's, the words given to lab-note, a boot's fault, or what something has changed to.
	Text string
}

// Did is the pattern for the machine's events of one kind.
func (m *Machine) Did(kind Kind) Event { return Event{Host: m.Name, Kind: kind} }

// Anything is the pattern for all of the machine's events.
func (m *Machine) Anything() Event { return Event{Host: m.Name} }

// Note adds an event as lab-note does, even while the machine is down. It gives
// what the test does a place among the events.
func (m *Machine) Note(text string) { m.lab.events.add(Event{Host: m.Name, Kind: Noted, Text: text}) }

func (e Event) matches(other Event) bool {
	return fits(e.Host, other.Host) && fits(e.Kind, other.Kind) && fits(e.Action, other.Action) &&
		fits(e.System, other.System) && fits(e.Exit, other.Exit) && fits(e.Text, other.Text)
}

func fits[V comparable](pattern, value V) bool {
	var unset V
	return pattern == unset || pattern == value
}

func (e Event) String() string {
	words := []string{e.Host, string(e.Kind), e.Action, e.System, e.Text}
	if e.Exit != 0 {
		words = append(words, fmt.Sprint("exit ", e.Exit))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// Events is a list of events, oldest first.
type Events []Event

// Matching gives the events that match a pattern.
func (events Events) Matching(pattern Event) Events {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !pattern.matches(e) })
}

// Count counts the events that match a pattern.
func (events Events) Count(pattern Event) int { return len(events.Matching(pattern)) }

// Index gives the place of the first event that matches a pattern, or -1.
func (events Events) Index(pattern Event) int { return slices.IndexFunc(events, pattern.matches) }

// MostAtOnce gives the most activations that were under way together.
func (events Events) MostAtOnce() int {
	now, most := 0, 0
	for _, e := range events {
		switch e.Kind {
		case ActivationStarted:
			now++
			most = max(most, now)
		case ActivationEnded:
			now--
		}
	}
	return most
}

func (events Events) String() string {
	var lines strings.Builder
	for _, e := range events {
		fmt.Fprintln(&lines, e)
	}
	return lines.String()
}

// Events gives the events so far. Two logins with no other kind of event
// between them may be in either order.
func (l *Lab) Events() Events {
	l.events.mu.Lock()
	defer l.events.mu.Unlock()
	l.events.readLogins()
	return slices.Clone(l.events.list)
}

// ClearEvents forgets the events so far, and with them the logins.
func (l *Lab) ClearEvents() {
	l.events.mu.Lock()
	defer l.events.mu.Unlock()
	l.events.readLogins()
	l.events.list = nil
}

// Await waits for an event that matches a pattern, unless there has been one.
func (l *Lab) Await(pattern Event) {
	l.t.Helper()
	l.Eventually(pattern.String(), func() bool { return l.Events().Index(pattern) >= 0 })
}

// AssertOrder fails the test unless each pattern has a match, and their first
// matches are in the order given.
func (l *Lab) AssertOrder(patterns ...Event) {
	l.t.Helper()
	events := l.Events()
	for i, pattern := range patterns {
		if at := events.Index(pattern); at < 0 {
			l.t.Errorf("no event %q", pattern)
		} else if i > 0 && at <= events.Index(patterns[i-1]) {
			l.t.Errorf("%q did not come after %q", pattern, patterns[i-1])
		}
	}
}

// AssertCount fails the test unless just so many events match a pattern.
func (l *Lab) AssertCount(want int, pattern Event) {
	l.t.Helper()
	if got := l.Events().Count(pattern); got != want {
		l.t.Errorf("%d events match %q, want %d", got, pattern, want)
	}
}

// AssertNone fails the test if an event matches any of the patterns.
func (l *Lab) AssertNone(patterns ...Event) {
	l.t.Helper()
	for _, pattern := range patterns {
		l.AssertCount(0, pattern)
	}
}

// eventLog is a lab's events. sshd logs a login before it runs the command, so
// reading all of its logs before each other event keeps causes before effects.
type eventLog struct {
	mu      sync.Mutex
	list    Events
	logs    []*sshdLog
	watches []*watch
}

type sshdLog struct {
	host   string
	file   *os.File
	reader *bufio.Reader
	// partial is the start of a line that is still being written.
	partial string
}

func (log *eventLog) follow(host, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	log.logs = append(log.logs, &sshdLog{host: host, file: file, reader: bufio.NewReader(file)})
	return nil
}

func (log *eventLog) add(e Event) {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.readLogins()
	log.readWatches()
	log.list = append(log.list, e)
}

func (log *eventLog) readLogins() {
	for _, s := range log.logs {
		for {
			piece, err := s.reader.ReadString('\n')
			s.partial += piece
			if err != nil {
				break
			}
			if rest, ok := strings.CutPrefix(s.partial, "Accepted publickey for "); ok {
				user, _, _ := strings.Cut(rest, " ")
				log.list = append(log.list, Event{Host: s.host, Kind: LoggedIn, Text: user})
			}
			s.partial = ""
		}
	}
}

func (log *eventLog) close() {
	for _, s := range log.logs {
		discard(s.file)
	}
}
