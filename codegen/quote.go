package codegen

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"waggle/hive"
)

// Word is text that a shell reads as exactly one word.
type Word string

var bare = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// Quote gives the word for a text, which holds no NUL. mvdan's own Quote will
// not do: it refuses newlines and tabs in POSIX.
func Quote(text string) Word {
	if bare.MatchString(text) {
		return Word(text)
	}
	return Word("'" + strings.ReplaceAll(text, "'", `'\''`) + "'")
}

// comment gives a line of prose as a comment, which nothing in the line can end.
func comment(line string) string {
	return strings.TrimRight("# "+hive.Printable(line), " ") + "\n"
}

// A value is a hive's text as one printable line. Every hive value reaches the
// script's data as one; text.awk decodes it.
type value string

func escape(text string) value { return escapeArg(hive.Arg{text}) }

// escapeArg writes \h for the hive's folder, \\, \n, and \0ooo for each byte
// that a reviewer could not see or an editor might drop.
func escapeArg(arg hive.Arg) value {
	var b strings.Builder
	for index, piece := range arg {
		if index > 0 {
			b.WriteString(`\h`)
		}
		for at := 0; at < len(piece); {
			r, size := utf8.DecodeRuneInString(piece[at:])
			switch {
			case r == '\\':
				b.WriteString(`\\`)
			case r == '\n':
				b.WriteString(`\n`)
			case r == utf8.RuneError || !unicode.IsPrint(r) || r == ' ' && (at == 0 || at == len(piece)-1):
				for _, c := range []byte(piece[at : at+size]) {
					fmt.Fprintf(&b, `\0%03o`, c)
				}
			default:
				b.WriteRune(r)
			}
			at += size
		}
	}
	return value(b.String())
}
