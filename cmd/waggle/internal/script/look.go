package script

import (
	"path/filepath"

	"waggle/cmd/waggle/internal/events"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
	"waggle/plan"
)

// Look has the script look at the nodes, and gives what it found.
func Look(s *session.Session, l Launch) (map[string]plan.Look, error) {
	l.Args = append(l.Args, "--dry-run")
	news, err := Events(s, l)
	looks := map[string]plan.Look{}
	for _, e := range news {
		switch e.Event {
		case "look":
			looks[e.Node] = e.Look
		case "warning":
			s.Console.Warn(hive.Printable(e.Text))
		}
	}
	return looks, err
}

// Events runs a script for its events alone.
func Events(s *session.Session, l Launch) ([]events.Event, error) {
	dir, err := s.TempDir("")
	if err != nil {
		return nil, err
	}
	log := events.Log{File: filepath.Join(dir, "events")}
	l.Args, l.quiet = append(l.Args, "--events", log.File), true
	if err := Run(s, l); err != nil {
		return nil, err
	}
	return log.Read()
}
