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

// A table holds printable cells. Its first row has the headings.
type table struct {
	rows [][]string
	// prose is how many of the last columns may stand on a line below their row, where the table would be too wide.
	prose int
	// rosters holds the names for the rows that several nodes share.
	rosters map[int]string
}

// gatherNodes has like rows, whose first cell is a node, share one if they are many.
func (t table) gatherNodes(namesAll func(row []string) bool) table {
	if len(t.rows)-1 <= hive.MostRows {
		return t
	}
	var alike hive.Gathering[string]
	for _, row := range t.rows[1:] {
		last := len(row) - 1
		alike.Add(strings.Join(row[1:last], "\t")+"\t"+hive.WithoutAddress(row[last]), row[0])
	}
	t.rows, t.rosters = t.rows[:1:1], map[int]string{}
	for _, key := range alike.Keys {
		title, isCount := hive.Title(alike.Names[key])
		row := append([]string{title}, strings.Split(key, "\t")...)
		if isCount {
			t.rosters[len(t.rows)] = hive.Roster(alike.Names[key], namesAll(row))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// text lines the cells up.
func (t table) text(indent string) string {
	widths, total := make([]int, len(t.rows[0])), len(indent)-2
	for column := range widths {
		for _, row := range t.rows {
			widths[column] = max(widths[column], runewidth.StringWidth(row[column])+2)
		}
		total += widths[column]
	}
	columns := len(widths)
	for ; total > hive.LineWidth && columns > len(widths)-t.prose; columns-- {
		total -= widths[columns-1]
	}
	var b strings.Builder
	for at, row := range t.rows {
		line := indent
		for column, cell := range row[:columns] {
			line += runewidth.FillRight(cell, widths[column])
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
		for _, below := range []string{t.rosters[at], strings.Trim(strings.Join(row[columns:], "  "), " ")} {
			if at > 0 && below != "" {
				b.WriteString(hive.Fold(indent+"  ", below, len(indent)+2))
			}
		}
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
