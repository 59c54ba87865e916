package hive

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// codegen/runtime/base/columns.awk lays a script's text out in the same way. The width is
// fixed, so that a plan reads the same in a terminal, a log and a review.
const (
	LineWidth     = 80
	longestPhrase = 32
	// longestRoster is how many characters of names are listed before the rest are counted.
	longestRoster = 250
	// widestTitle is how many characters of names may head the entry that they share.
	widestTitle = 20
	// MostRows is how many nodes are each shown in full. Beyond that, like ones share a row, whatever their addresses.
	MostRows = 20
)

var option = regexp.MustCompile(` --?[A-Za-z]`)

// WidthOf counts characters.
func WidthOf(text string) int { return utf8.RuneCountInString(text) }

// Fold gives text after its lead, and goes on at the indent where a line is full. It breaks between
// clauses. One that no line holds breaks after its commas, and between the words of a long phrase.
// A phrase that is a hint's, or has an option, stays whole, as it may be a command.
func Fold(lead, text string, indent int) string {
	var pieces []string
	isHint, start := strings.HasPrefix(strings.TrimLeft(lead+text, " "), "hint: "), WidthOf(lead)
	for _, clause := range strings.SplitAfter(text, "; ") {
		isLong := start+WidthOf(clause) > LineWidth
		if start = indent; !isLong {
			pieces = append(pieces, clause)
			continue
		}
		for _, phrase := range strings.SplitAfter(clause, ", ") {
			if WidthOf(phrase) > longestPhrase && !isHint && !option.MatchString(phrase) {
				pieces = append(pieces, strings.SplitAfter(phrase, " ")...)
			} else {
				pieces = append(pieces, phrase)
			}
		}
	}
	folded, line := "", lead+pieces[0]
	for _, piece := range pieces[1:] {
		if piece != "" && WidthOf(line+piece) > LineWidth {
			folded, line = folded+strings.TrimRight(line, " ")+"\n", strings.Repeat(" ", indent)
		}
		line += piece
	}
	return folded + strings.TrimRight(line, " ") + "\n"
}

// List gives the names as a terminal may show them, with commas between them.
func List(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = Printable(name)
	}
	return strings.Join(shown, ", ")
}

// Roster lists names, and counts those that are too many unless all are wanted.
func Roster(names []string, wantsAll bool) string {
	for shown := 1; shown < len(names) && !wantsAll; shown++ {
		if WidthOf(List(names[:shown+1])) > longestRoster {
			return fmt.Sprintf("%s and %d more", List(names[:shown]), len(names)-shown)
		}
	}
	return List(names)
}

// Title heads an entry with its nodes' names, or else with their number.
func Title(names []string) (title string, isCount bool) {
	if title = List(names); len(names) == 1 || WidthOf(title) <= widestTitle {
		return title, false
	}
	return fmt.Sprintf("%d nodes", len(names)), true
}

var address = regexp.MustCompile(`(connect to )host [^ ]+ port [0-9]+|[^ ]+ port [0-9]+( took no connection)`)

// WithoutAddress makes the words of ssh about one node fit others too.
func WithoutAddress(text string) string { return address.ReplaceAllString(text, "${1}its address${2}") }

// A Gathering holds the nodes that have the same to show, in the order of each one's first node.
type Gathering[Key comparable] struct {
	Keys  []Key
	Names map[Key][]string
}

// Add puts a node with those of its key.
func (g *Gathering[Key]) Add(key Key, name string) {
	if g.Names == nil {
		g.Names = map[Key][]string{}
	}
	if g.Names[key] == nil {
		g.Keys = append(g.Keys, key)
	}
	g.Names[key] = append(g.Names[key], name)
}
