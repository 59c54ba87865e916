package hive

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Problem is a fault in what the user wrote: its place, what is wrong, and the
// remedy. Several are reported together with errors.Join.
type Problem struct {
	// Node and Option give the place. Either may be empty.
	Node, Option string
	Message      string
	Hint         string
}

func (p Problem) Error() string {
	text := p.Message
	if p.Option != "" {
		text = p.Option + ": " + text
	}
	if p.Node != "" {
		text = Printable(p.Node) + ": " + text
	}
	if p.Hint != "" {
		text += "\nhint: " + p.Hint
	}
	return text
}

// Printable gives text as it is, or quoted when it is not UTF-8 or holds a
// character that would break a line or steer a terminal.
func Printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Sprintf("%q", text)
	}
	return text
}
