// Package recording makes the README's picture of the live view: it deploys in the lab on
// a terminal, and turns what was drawn there into an animated SVG. Run it with make recording.
package recording

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A line is one row of a terminal. Waggle paints only whole lines of its live view, so
// a row has one style, as SGR parameters.
type line struct{ text, style string }

// A frame is the screen at some time from the start.
type frame struct {
	at    time.Duration
	lines []line
}

var token = regexp.MustCompile(`(?s)\x1b\[([\d;]*)([AJm])|.`)

// screenAfter gives the rows that output leaves on a terminal that neither wraps nor
// scrolls. It knows the codes that package console writes: up, erase below, and colour.
func screenAfter(output string) []line {
	lines, row, style := []line{{}}, 0, ""
	for _, t := range token.FindAllStringSubmatch(output, -1) {
		switch {
		case t[2] == "A":
			up, _ := strconv.Atoi(t[1]) // The console always gives a number.
			row = max(0, row-up)
		case t[2] == "J":
			lines = append(lines[:row], line{})
		case t[2] == "m":
			style = strings.TrimPrefix(t[1], "0")
		case t[0] == "\n":
			if row++; row == len(lines) {
				lines = append(lines, line{})
			}
		case t[0] == "\t":
			lines[row].text += strings.Repeat(" ", 8-utf8.RuneCountInString(lines[row].text)%8)
		case t[0] != "\r":
			lines[row] = line{lines[row].text + t[0], style}
		}
	}
	return lines
}
