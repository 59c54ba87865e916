package nixeval

import (
	"regexp"
	"strings"
)

var (
	// secretOption finds a module system's complaint about an option that may
	// hold a key: `deployment` as a whole, its keys, or a misspelling of either.
	secretOption = regexp.MustCompile("option `deployment(\\.keys[^\n]*)?'|option `[^\n]*' does not exist")
	definition   = regexp.MustCompile("^(\\s*)- In `[^\n]*?':")
	// textLiteral finds a key's text in a quoted line of source or a printed set.
	textLiteral = regexp.MustCompile(`\btext = ("(\\.|[^"\\])*"?|''.*)`)
)

// redact takes what may be a key's text out of an error of Nix, which prints
// the values of faulty definitions and the source around a fault.
func redact(text string) string {
	text = textLiteral.ReplaceAllString(text, "text = «hidden»")
	complaint := secretOption.FindString(text)
	if !strings.Contains(complaint, "`deployment") {
		return text
	}
	var kept []string
	valueIndent := ""
	for line := range strings.SplitSeq(text, "\n") {
		if found := definition.FindStringSubmatch(line); found != nil {
			line, valueIndent = found[0]+" «hidden»", found[1]+" "
		} else if valueIndent != "" && strings.HasPrefix(line, valueIndent) {
			continue
		} else if line != "" {
			valueIndent = ""
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n")
}
