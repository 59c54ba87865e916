package plan

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// codegen/runtime/report/columns.awk lays a script's text out in the same way. The width is
// fixed, so that a plan reads the same in a terminal, a log and a review.
const (
	lineWidth = 80
	// longestRoster is how many characters of names are listed before the rest are counted.
	longestRoster = 250
)

func widthOf(text string) int { return utf8.RuneCountInString(text) }

// fold gives text after its lead, and goes on at the indent where a line is full. It breaks
// between clauses, and after the commas of one that no line holds, so that phrases stay whole.
func fold(lead, text string, indent int) string {
	var pieces []string
	for _, clause := range strings.SplitAfter(text, "; ") {
		if indent+widthOf(clause) > lineWidth {
			pieces = append(pieces, strings.SplitAfter(clause, ", ")...)
		} else {
			pieces = append(pieces, clause)
		}
	}
	folded, line := "", lead+pieces[0]
	for _, piece := range pieces[1:] {
		if piece != "" && widthOf(line+piece) > lineWidth {
			folded, line = folded+strings.TrimRight(line, " ")+"\n", strings.Repeat(" ", indent)
		}
		line += piece
	}
	return folded + strings.TrimRight(line, " ") + "\n"
}

// roster lists names, and counts those that are too many unless all are wanted.
func roster(names []string, wantsAll bool) string {
	for shown := 1; shown < len(names) && !wantsAll; shown++ {
		if widthOf(list(names[:shown+1])) > longestRoster {
			return fmt.Sprintf("%s and %d more", list(names[:shown]), len(names)-shown)
		}
	}
	return list(names)
}
