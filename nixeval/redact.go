package nixeval

import (
	"os"
	"regexp"
	"strconv"
	"strings"
)

const hidden = "«hidden»"

// redact takes what may be a key's text out of an error of Nix, which prints
// the source around a fault and the values of faulty definitions.
func redact(text string) string {
	lines := strings.Split(text, "\n")
	hideInSource(lines)
	if complaint := optionComplaint.FindAllString(text, -1); mayHoldKey(complaint, text) {
		lines = hideDefinitions(lines)
	}
	return printedText.ReplaceAllString(strings.Join(lines, "\n"), "${1}"+hidden)
}

var (
	optionComplaint = regexp.MustCompile("option `deployment(\\.keys[^\n]*)?'|option `[^\n]*' does not exist")
	definition      = regexp.MustCompile("^(\\s*)- In `[^\n]*?':")
	// printedText finds a key's text on one line of source or of a printed set.
	printedText = regexp.MustCompile(`(\btext *= *)("(\\.|[^"\\\n])*"?|''.*)`)

	position   = regexp.MustCompile(`^\s*at (/.*):\d+:\d+:$`)
	sourceLine = regexp.MustCompile(`^\s*(\d+)\| `)
	// writtenText runs to the quote before a semicolon, so it may take too much
	// but is not cut short by the quotes of an interpolation.
	writtenText = regexp.MustCompile(`(?s)\btext\s*=\s*(?:"|'').*?(?:(?:[^\\]"|"")\s*;|''\s*;|\z)`)
)

// mayHoldKey judges a module system's complaints: those about `deployment` as a
// whole or its keys, and those about a misspelt name with keys in its value.
func mayHoldKey(complaints []string, text string) bool {
	return len(complaints) > 0 && (strings.Contains(strings.Join(complaints, ""), "`deployment") || strings.Contains(text, "keys = {"))
}

// hideInSource needs the files themselves, since the three lines that Nix
// quotes do not show whether they lie within a long string.
func hideInSource(lines []string) {
	files := map[string][]string{}
	var source []string
	for index, line := range lines {
		if found := position.FindStringSubmatch(line); found != nil {
			if _, read := files[found[1]]; !read {
				files[found[1]] = withoutKeyTexts(found[1])
			}
			source = files[found[1]]
		} else if found := sourceLine.FindStringSubmatch(line); found != nil {
			if number, err := strconv.Atoi(found[1]); err == nil && number >= 1 && number <= len(source) {
				lines[index] = found[0] + source[number-1]
			}
		} else if strings.HasPrefix(strings.TrimSpace(line), "at ") {
			source = nil
		}
	}
}

// withoutKeyTexts gives a file's lines, or nothing when it needs no change.
func withoutKeyTexts(file string) []string {
	content, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(content), "keys") || !writtenText.Match(content) {
		return nil
	}
	masked := writtenText.ReplaceAllStringFunc(strings.ReplaceAll(string(content), "\r\n", "\n"), func(literal string) string {
		return "text = " + strings.Repeat(hidden+"\n", strings.Count(literal, "\n")) + hidden + ";"
	})
	return strings.Split(masked, "\n")
}

// hideDefinitions drops each value that follows "- In `file':".
func hideDefinitions(lines []string) []string {
	var kept []string
	valueIndent := ""
	for _, line := range lines {
		if found := definition.FindStringSubmatch(line); found != nil {
			line, valueIndent = found[0]+" "+hidden, found[1]+" "
		} else if valueIndent != "" && strings.HasPrefix(line, valueIndent) {
			continue
		} else if line != "" {
			valueIndent = ""
		}
		kept = append(kept, line)
	}
	return kept
}
