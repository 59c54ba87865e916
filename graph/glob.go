package graph

import (
	"slices"
	"strings"
)

// A glob matches a whole text, character by character. It is Colmena's
// dialect, from which both path.Match and the shell's case differ.
type glob []token

// A token is a star, or else matches one character: one in its spans, or when
// negated, one outside them. So "?" is a negated token without spans.
type token struct {
	star, negated bool
	spans         []span
}

type span struct{ low, high rune }

// parseGlob fails only on a class that is never closed.
func parseGlob(text string) (glob, bool) {
	var g glob
	for rest := []rune(text); len(rest) > 0; {
		next, length := token{}, 1
		switch rest[0] {
		case '*':
			next.star = true
		case '?':
			next.negated = true
		case '[':
			if next, length = parseClass(rest); length == 0 {
				return nil, false
			}
		default:
			next.spans = []span{{rest[0], rest[0]}}
		}
		g, rest = append(g, next), rest[length:]
	}
	return g, true
}

// parseClass reads the class that opens text, and gives its length, or 0.
func parseClass(text []rune) (token, int) {
	class, first := token{}, 1
	if len(text) > 1 && text[1] == '!' {
		class.negated, first = true, 2
	}
	for i := first; i < len(text); i++ {
		if text[i] == ']' && i > first {
			return class, i + 1
		}
		s := span{text[i], text[i]}
		if i+2 < len(text) && text[i+1] == '-' && text[i+2] != ']' {
			s.high = text[i+2]
			i += 2
		}
		if s.low <= s.high {
			class.spans = append(class.spans, s)
		}
	}
	return token{}, 0
}

func (t token) matches(r rune) bool {
	return slices.ContainsFunc(t.spans, func(s span) bool { return s.low <= r && r <= s.high }) != t.negated
}

// prefix gives the text that every match starts with, and whether that text is
// the only match.
func (g glob) prefix() (text string, exact bool) {
	var b strings.Builder
	for _, t := range g {
		if t.negated || len(t.spans) != 1 || t.spans[0].low != t.spans[0].high {
			return b.String(), false
		}
		b.WriteRune(t.spans[0].low)
	}
	return b.String(), true
}

// matches backtracks to the latest star only, which keeps it polynomial.
func (g glob) matches(text string) bool {
	chars := []rune(text)
	t, c, star, resume := 0, 0, -1, 0
	for c < len(chars) {
		switch {
		case t < len(g) && g[t].star:
			star, resume = t, c
			t++
		case t < len(g) && g[t].matches(chars[c]):
			t++
			c++
		case star >= 0:
			resume++
			t, c = star+1, resume
		default:
			return false
		}
	}
	for t < len(g) && g[t].star {
		t++
	}
	return t == len(g)
}
