package hive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean is a hint that names the candidate nearest to word, or empty when none
// is close. Letter case counts for nothing, and of candidates equally near the first
// of its own length wins. codegen/runtime/base/text.awk does the same for a script.
func DidYouMean(word string, candidates []string) string {
	hint, least := "", 0
	for _, candidate := range candidates {
		typed, known := strings.ToLower(word), strings.ToLower(candidate)
		edits := levenshtein.ComputeDistance(typed, known)
		distance := 2 * edits
		// Two swapped letters are two edits, but likelier than any other two.
		if len(candidate) != len(word) {
			distance++
		}
		if (hint == "" || distance < least) && isClose(typed, known, edits) {
			hint, least = fmt.Sprintf("did you mean %q?", candidate), distance
			if distance == 0 && candidate != word {
				hint += " Names differ by letter case."
			}
		}
	}
	return hint
}

// isClose allows an edit in about three letters, a word that is cut short, and two swapped
// letters. The dashes of a flag make it no more like another.
func isClose(typed, known string, edits int) bool {
	a, b := []rune(strings.TrimLeft(typed, "-")), []rune(strings.TrimLeft(known, "-"))
	if 3*edits <= max(len(a), len(b))+1 || len(a) >= 3 && strings.HasPrefix(known, typed) {
		return true
	}
	slices.Sort(a)
	slices.Sort(b)
	return edits <= 2 && slices.Equal(a, b)
}
