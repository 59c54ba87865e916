package graph

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"waggle/hive"
)

const (
	asciiSpace   = " \t\n\v\f\r"
	literalComma = "[,]"
	// "[!]" would open a negated class, so an empty range goes first.
	literalBang = "[z-a!]"
)

// Selector is a list of rules that picks nodes by name or tag.
// codegen/runtime/hive/select.awk implements the same grammar for the script.
type Selector struct {
	includes, excludes []rule
	text               string
}

type rule struct {
	// text is the rule as written, without the "!" of an exclusion.
	text   string
	tag    bool
	glob   glob
	prefix string
	exact  bool
}

// ParseSelector reads a comma-separated list of rules. Its error is a
// hive.Problem without a place.
func ParseSelector(text string) (Selector, error) {
	if strings.Trim(text, asciiSpace) == "" {
		return Selector{}, hive.Problem{Message: "the selector is blank", Hint: `name a node or a @tag, or write "*" for every node`}
	}
	if !utf8.ValidString(text) {
		return Selector{}, hive.Problem{Message: "the selector is not valid UTF-8"}
	}
	var s Selector
	var written []string
	for _, entry := range splitRules(text) {
		entry = strings.Trim(entry, asciiSpace)
		if entry == "" {
			return Selector{}, hive.Problem{Message: fmt.Sprintf("%q has an empty rule", text), Hint: "remove the extra comma"}
		}
		body, exclude := strings.CutPrefix(entry, "!")
		r, err := parseRule(entry, strings.TrimLeft(body, asciiSpace))
		if err != nil {
			return Selector{}, err
		}
		if exclude {
			s.excludes, written = append(s.excludes, r), append(written, "!"+r.text)
		} else {
			s.includes, written = append(s.includes, r), append(written, r.text)
		}
	}
	s.text = strings.Join(written, ",")
	return s, nil
}

func splitRules(text string) []string {
	var entries []string
	start := 0
	for i := range len(text) {
		if text[i] == ',' && (i == 0 || !strings.HasPrefix(text[i-1:], literalComma)) {
			entries, start = append(entries, text[start:i]), i+1
		}
	}
	return append(entries, text[start:])
}

func parseRule(entry, body string) (rule, error) {
	pattern, tag := strings.CutPrefix(body, "@")
	if pattern == "" {
		return rule{}, hive.Problem{Message: fmt.Sprintf("%q names nothing", entry), Hint: `write a name after "!", and a tag after "@"`}
	}
	g, ok := parseGlob(pattern)
	if !ok {
		return rule{}, hive.Problem{Message: fmt.Sprintf(`%q has a "[" that is never closed`, entry), Hint: `write "[[]" for a bracket, and "[,]" for a comma`}
	}
	r := rule{text: body, tag: tag, glob: g}
	r.prefix, r.exact = g.prefix()
	return r, nil
}

// Literal gives a rule that matches exactly this name.
func Literal(name string) string {
	var b strings.Builder
	for i, r := range name {
		atEdge := i == 0 || i == len(name)-1
		switch {
		case i == 0 && r == '!':
			b.WriteString(literalBang)
		case i == 0 && r == '@', strings.ContainsRune("*?[,", r), atEdge && strings.ContainsRune(asciiSpace, r):
			b.WriteString("[" + string(r) + "]")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// String gives the rules in the order written, without spaces around them.
func (s Selector) String() string { return s.text }

// SingleName gives the name, when the selector is one literal name.
func (s Selector) SingleName() (string, bool) {
	if len(s.includes) != 1 || len(s.excludes) != 0 || !s.includes[0].isName() {
		return "", false
	}
	return s.includes[0].prefix, true
}

// Names gives the names that rules spell out in full.
func (s Selector) Names() (names []string) {
	for _, r := range slices.Concat(s.includes, s.excludes) {
		if r.isName() {
			names = append(names, r.prefix)
		}
	}
	return names
}

// NeedsTags reports whether a rule goes by tags, which only reading the nodes gives.
func (s Selector) NeedsTags() bool {
	return slices.ContainsFunc(slices.Concat(s.includes, s.excludes), func(r rule) bool { return r.tag })
}

// Select gives the sorted names of the selected nodes. Only tag rules look at
// h.Nodes. Every rule that matches no node is an error, as is an empty result.
func (s Selector) Select(h hive.Hive) ([]string, error) {
	x := newIndex(h)
	if problems := x.unmatched(s, true); len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	var names []string
	for _, node := range x.selects(s) {
		names = append(names, h.Names[node])
	}
	if len(names) == 0 {
		return nil, s.nothingLeft()
	}
	return names, nil
}

// everyNode is the rule that a list of exclusions alone starts from.
var everyNode = rule{text: "*", glob: glob{{star: true}}}

// sources gives the rules whose nodes the exclusions are taken from.
func (s Selector) sources() []rule {
	if len(s.includes) == 0 {
		return []rule{everyNode}
	}
	return s.includes
}

func (s Selector) nothingLeft() hive.Problem {
	return hive.Problem{Message: fmt.Sprintf("%q selects no node", s.text), Hint: "an exclusion applies to the whole list"}
}

// Why gives the first rule that selects n. It is empty when n is not selected,
// and for a list of exclusions alone.
func (s Selector) Why(n hive.Node) string {
	matches := func(r rule) bool { return r.matchesNode(n) }
	first := slices.IndexFunc(s.includes, matches)
	if first < 0 || slices.ContainsFunc(s.excludes, matches) {
		return ""
	}
	return s.includes[first].text
}

// maySelect reports whether some tags would make s select a node of this name.
func (s Selector) maySelect(name string) bool {
	return slices.ContainsFunc(s.sources(), func(r rule) bool { return r.tag || r.matchesNode(hive.Node{Name: name}) }) &&
		!slices.ContainsFunc(s.excludes, func(r rule) bool { return !r.tag && r.matches(name) })
}

func (r rule) isName() bool { return r.exact && !r.tag }

func (r rule) matchesNode(n hive.Node) bool {
	if r.tag {
		return slices.ContainsFunc(n.Tags, r.matches)
	}
	return slices.ContainsFunc(n.SelectorKeys(), func(key hive.SelectorKey) bool { return r.matches(key.Text) && key.Admits(r.text) })
}

func (r rule) matches(text string) bool {
	if r.exact {
		return text == r.prefix
	}
	return strings.HasPrefix(text, r.prefix) && r.glob.matches(text)
}
