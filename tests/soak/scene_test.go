package soak

import (
	"slices"
	"time"

	"waggle/tests/lab"
)

// A scene is one command, with all that happens while it runs.
type scene struct {
	*actor
	first *command
	// index is the first command's step.
	index int
	// before counts the events that came before it.
	before int
	// second is the second deployer's step, until it has started.
	second *step
	// cues are the moments that something waits for.
	cues    []cue
	running []*command
	// kept is where the first deployer waits to be overtaken.
	kept     *lab.Gate
	injected []fault
	// mends undo the faults that pass.
	mends []mend
}

type mend struct {
	due  time.Time
	undo func()
}

type cue struct {
	moment
	// gate holds the change at that moment. A step of the script has none.
	gate *lab.Gate
}

func (s *scene) run() {
	s.before = len(s.Events())
	for _, f := range s.armed {
		if f.from <= s.index {
			s.await(f.at)
		}
	}
	if s.second != nil {
		s.await(*s.second.during)
	}
	s.launch(s.first)
	for len(s.running) > 0 {
		ended, reached := -1, -1
		s.Eventually("a command to end", func() bool {
			s.mendWhatIsDue()
			reached = slices.IndexFunc(s.cues, s.hasCome)
			ended = slices.IndexFunc(s.running, func(c *command) bool { return c.process.Ended() })
			return ended >= 0 || reached >= 0
		})
		if reached >= 0 {
			c := s.cues[reached]
			s.cues = slices.Delete(s.cues, reached, reached+1)
			s.react(c)
		} else {
			s.end(ended)
		}
	}
	s.countStrikes(s.since())
	for _, m := range s.mends {
		s.repairs = append(s.repairs, m.undo)
	}
}

func (s *scene) mendWhatIsDue() {
	if at := slices.IndexFunc(s.mends, func(m mend) bool { return time.Now().After(m.due) }); at >= 0 {
		s.mends[at].undo()
		s.mends = slices.Delete(s.mends, at, at+1)
	}
}

func (s *scene) launch(c *command) {
	s.start(c)
	s.running = append(s.running, c)
}

func (s *scene) launchSecond() {
	next := *s.second
	s.second = nil
	c := s.apply(next, s.hive(next.release))
	c.role = "second deployer"
	s.launch(c)
}

// end takes leave of a command. A second deployer whose moment has not come starts now.
func (s *scene) end(index int) {
	c := s.running[index]
	s.running = slices.Delete(s.running, index, index+1)
	// The jobs of a killed script could wait at a gate for ever.
	if len(s.running) == 0 || c.process.Wait().Exit == killed {
		for _, c := range s.cues {
			c.open()
		}
		s.cues = nil
	}
	if s.kept != nil && (c != s.first || c.process.Wait().Exit == killed) {
		s.kept.Open()
	}
	s.finish(c)
	if s.second != nil {
		s.launchSecond()
	}
}

func (s *scene) await(at moment) {
	if slices.ContainsFunc(s.cues, func(c cue) bool { return c.moment == at }) {
		return
	}
	c := cue{moment: at}
	switch {
	case at.point == away:
		c.gate = s.Gate()
		s.hosts[at.node].OnReboot(lab.Reboot{Until: c.gate, Once: true})
	case at.point != soaking && !slices.Contains(scriptSteps, at.point):
		c.gate = s.Hold(func(e lab.Event) bool { return s.shows(read(e), at) })
	}
	s.cues = append(s.cues, c)
}

func (c cue) open() {
	if c.gate != nil {
		c.gate.Open()
	}
}

func (s *scene) hasCome(c cue) bool {
	if c.gate == nil {
		return s.first.hasBegun(c.moment)
	}
	return c.gate.Arrivals() > 0
}

// react strikes with the faults of a moment, and then starts its second deployer.
func (s *scene) react(c cue) {
	s.armed = slices.DeleteFunc(s.armed, func(f fault) bool {
		return f.at == c.moment && f.from <= s.index && s.strike(f)
	})
	if s.second != nil && *s.second.during == c.moment {
		overtakes := s.second.overtakes
		s.unsettled = true
		if s.launchSecond(); overtakes {
			s.kept = c.gate
			return
		}
	}
	c.open()
}

// strike reports whether the fault took effect. It keeps off a host that is about to go
// down, on which the lab could run nothing.
func (s *scene) strike(f fault) bool {
	machine := machineOf(f.victim)
	pause := s.Hold(func(e lab.Event) bool { return e.Host == machine && e.Kind == lab.RebootRequested })
	defer pause.Open()
	if s.first.process.Ended() || replay(s.Events())[machine].rebooting && f.at != (moment{away, machine}) {
		return false
	}
	s.Deployer.Note(noteFault + " " + f.String())
	s.unsettled = true
	if !f.kind.strike(s.fleet, s.victim(f.victim), s.first) {
		s.Deployer.Note(noteFault + " missed")
		return false
	}
	s.injected = append(s.injected, f)
	if last := len(s.repairs) - 1; f.lasts > 0 {
		s.mends, s.repairs = append(s.mends, mend{time.Now().Add(f.lasts), s.repairs[last]}), s.repairs[:last]
	}
	return true
}

// countStrikes arms a fault again if its effect never showed, as when another fault cut it short.
func (s *scene) countStrikes(since lab.Events) {
	for _, f := range s.injected {
		if f.kind.proof == nil || f.kind.proof(since, s.first) {
			s.struck = append(s.struck, f)
		} else {
			s.armed = append(s.armed, f)
		}
	}
}

// shows says whether an event is that moment.
func (s *scene) shows(e event, m moment) bool {
	isCheck := e.note == notePassed || e.note == noteFailed
	switch {
	case e.Host != m.node:
		return false
	case m.point == inBefore:
		return e.note == noteDrained
	case m.point == inLook:
		return isCheck
	case m.point == inCheck:
		events := plainly(s.since())
		changed := events.Count(lab.Event{Host: m.node, Kind: lab.ActivationEnded}) + events.Count(lab.Event{Host: m.node, Action: keyFile})
		return isCheck && changed > 0
	case m.point == inAfter:
		return e.note == noteUndrained
	case m.point == activationStart:
		return e.Kind == lab.ActivationStarted
	default:
		return e.Kind == lab.ActivationEnded
	}
}

// since gives the scene's events. A history that has failed clears them, while its hosts may still report.
func (s *scene) since() lab.Events {
	events := s.Events()
	return events[min(s.before, len(events)):]
}
