// Package events reads what a script writes for --events.
package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"waggle/plan"
)

// An Event is a line of the script's --events. docs/formats.md lists them.
type Event struct {
	Event         string
	Layers, Waves [][]string
	Wave          int
	Rollback      bool
	Node          string
	Step          string
	Text          string
	Look          plan.Look
	Findings
	// Finishes gives, for each run that has finished a deploy, that deploy.
	Finishes map[string]string
	// Bytes of a copy's Total have arrived in Seconds. A soak lasts Seconds.
	Bytes, Total, Seconds float64
	Result                struct{ Status string }
}

// A Log is a file of events that a script may still be writing.
type Log struct {
	File   string
	offset int64
}

// Read gives the events that have been written whole since the last call.
func (l *Log) Read() ([]Event, error) {
	file, err := os.Open(l.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.NewSectionReader(file, l.offset, 1<<62))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	l.offset += int64(len(text))
	var events []Event
	for line := range bytes.Lines(text) {
		var e Event
		if err := json.Unmarshal(line, &e); err != nil {
			return events, fmt.Errorf("reading the script's events: %w", err)
		}
		events = append(events, e)
	}
	return events, nil
}
