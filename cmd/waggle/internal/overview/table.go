// Package overview turns the events of status and history into tables and versioned JSON.
package overview

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"waggle/hive"
)

const version = 1

// table lines up rows of printable cells.
func table(indent string, rows [][]string) string {
	widths := map[int]int{}
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], runewidth.StringWidth(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := indent
		for column, cell := range row {
			line += runewidth.FillRight(cell, widths[column]+2)
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

func printable(cells ...string) []string {
	for at, cell := range cells {
		cells[at] = hive.Printable(cell)
	}
	return cells
}

func minuteOf(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

// short cuts the id of a run, or the hash of a commit, to eight digits. Other text stays whole.
func short(id string) string {
	hash, _, _ := strings.Cut(id, "-")
	if len(hash) < 16 || strings.Trim(hash, "0123456789abcdef") != "" {
		return id
	}
	return hash[:8] + id[len(hash):]
}

// document gives the JSON of a status or a history.
func document[Node Status | History](kind string, nodes []Node, releases []Release) ([]byte, error) {
	encoded, err := json.MarshalIndent(struct {
		Version  int       `json:"version"`
		Kind     string    `json:"kind"`
		Nodes    []Node    `json:"nodes"`
		Releases []Release `json:"releases,omitempty"`
	}{version, kind, nodes, releases}, "", "  ")
	return append(encoded, '\n'), err
}
