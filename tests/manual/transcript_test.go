package manual

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// cut stands for lines that a page leaves out.
const cut = "..."

// excerpt gives the lines that a page should show of a command's log and result. What the page shows now chooses how much,
// so that the choice outlasts a change of wording:
//
//   - Of the log, it keeps Waggle's own lines that begin with the same two words as one of the page's.
//   - Of the result, it keeps nothing if the page's last line is a cut, the last line if the one before it is, and otherwise all.
func excerpt(shown []string, log, result string) []string {
	var kept []string
	for _, line := range linesOf(log) {
		if isDetail(line) || !slices.ContainsFunc(shown, func(s string) bool { return opening(s) == opening(line) }) {
			line = cut
		}
		kept = append(kept, line)
	}
	results := inNodeOrder(linesOf(result))
	switch last := len(shown) - 1; {
	case len(results) > 0 && last >= 0 && shown[last] == cut:
		results = []string{cut}
	case len(results) > 1 && last >= 1 && shown[last-1] == cut:
		results = []string{cut, results[len(results)-1]}
	}
	return slices.CompactFunc(append(kept, results...), func(a, b string) bool { return a == cut && b == cut })
}

func linesOf(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.Trim(text, "\n")) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

// isDetail tells a line of the log that is empty, indented as Nix's lists are, or a node's.
func isDetail(line string) bool { return line == "" || line[0] == ' ' || strings.Contains(line, "\t") }

var digits = regexp.MustCompile(`\d+`)

func opening(line string) string {
	words := strings.SplitN(digits.ReplaceAllString(line, "N"), " ", 3)
	return strings.Join(words[:min(2, len(words))], " ")
}

// inNodeOrder sorts each run of lines that nodes have printed, since the nodes race.
func inNodeOrder(lines []string) []string {
	node := func(line string) string { return line[:strings.Index(line, "\t")+1] }
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && node(lines[end]) != "" {
			end++
		}
		slices.SortStableFunc(lines[start:end], func(a, b string) int { return strings.Compare(node(a), node(b)) })
		start = end
	}
	return lines
}

// varying matches what differs between two runs of one command, and the padding that goes by its width.
var varying = regexp.MustCompile(strings.Join([]string{
	`/waggle/logs/[^/\s]+`,
	`\b[0-9a-z]{32}\b`,
	`\b[0-9a-f]{8,64}\b`,
	`\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\dZ?)?`,
	`\b[\d.]+ (B|[KMG]iB|s)\b`,
	`  +`,
}, "|"))

func shape(lines []string) string { return varying.ReplaceAllString(strings.Join(lines, "\n"), "~") }

// uncut leaves out the cuts, since another Nix may log where this one is silent.
func uncut(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == cut })
}

func TestExcerpt(t *testing.T) {
	const log, result = "Building\n  a.drv\nLayer 1: a\nLayer 2: b\na\tdone\nb\tdone\n", "\nb\tx\na\ty\n\n2 done.\n"
	for shown, want := range map[string]string{
		"":                         "...\na\ty\nb\tx\n\n2 done.",
		"  a  done\n...":           "...",
		"...":                      "...",
		"...\nold words":           "...\n2 done.",
		"Layer 7: z\n...\n1 done.": "...\nLayer 1: a\nLayer 2: b\n...\n2 done.",
	} {
		got := excerpt(linesOf(shown), log, result)
		if again := excerpt(got, log, result); strings.Join(got, "\n") != want || !slices.Equal(got, again) {
			t.Errorf("%q gives %q and then %q, not %q", shown, got, again, want)
		}
	}
}

func TestShape(t *testing.T) {
	const line = "7c33f25f  2026-03-01 17:40  2 paths (5.4 KiB)  4 done"
	for other, alike := range map[string]bool{
		"1749ab22  2027-11-30 09:05  2 paths (12 KiB)    4 done":  true,
		"7c33f25f  2026-03-01 17:40  2 paths (5.4 KiB)  3 done":   false,
		"7c33f25f  2026-03-01 17:40  2 paths (5.4 KiB)  4 failed": false,
	} {
		if (shape([]string{line}) == shape([]string{other})) != alike {
			t.Errorf("%q and %q: alike should be %t", line, other, alike)
		}
	}
}
