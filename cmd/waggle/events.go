package main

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

// An event is a line of the script's --events. docs/script.md lists them.
type event struct {
	Event  string
	Layers [][]string
	Node   string
	Step   string
	Text   string
	Look   plan.Look
	Result struct{ Status string }
}

// An eventLog is a file of events that a script may still be writing.
type eventLog struct {
	file   string
	offset int64
}

// read gives the events that have been written whole since the last call.
func (l *eventLog) read() ([]event, error) {
	file, err := os.Open(l.file)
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
	var events []event
	for line := range bytes.Lines(text) {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return events, fmt.Errorf("reading the script's events: %w", err)
		}
		events = append(events, e)
	}
	return events, nil
}
