package hive

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Part is one profile of one node of the hive, where a system counts as a profile. Each part is
// deployed as a Node. It is zero for a NixOS system with no profile beside it, and for a node
// that has not been read.
//
// This file is the only one that knows which names follow from a part. nix/eval/naming.nix spells them.
type Part struct {
	// Node is the node's name, as the hive has it.
	Node    string
	Profile string
	Kind    Kind
	// FullName is NODE.PROFILE, or NODE/PROFILE where that would be ambiguous.
	FullName string
	// HasSiblings is set if the node has other parts.
	HasSiblings bool
}

// WrittenOn gives the name of the node, as the hive has it, that n is a part of.
// The main part is shown under that name, and any other under its full name.
func (n Node) WrittenOn() string { return cmp.Or(n.Part.Node, n.Name) }

// IsMain reports whether n is its node's main part, which stands for the machine.
func (n Node) IsMain() bool { return n.WrittenOn() == n.Name }

// ExactName gives a name that selects n, and no other part of its node.
func (n Node) ExactName() string {
	if n.Part.HasSiblings {
		return n.Part.FullName
	}
	return n.Name
}

// A SelectorKey is a text by which a selector's rule can match a node.
type SelectorKey struct {
	Text string
	Reach
}

// Reach says which rules look at a key.
type Reach struct {
	// Spelling has to match the rule's own text. A script's awk reads it too, so it holds no space or backslash.
	Spelling *regexp.Regexp
	// IsFallback is set for a key that is none of the node's names. It counts only for a
	// rule that matches no key of the reach EveryRule, and hints do not offer it.
	IsFallback bool
}

// Admits reports whether a rule is spelt so that it may look at such a key.
func (r Reach) Admits(rule string) bool { return r.Spelling == nil || r.Spelling.MatchString(rule) }

var (
	// EveryRule is the reach of a node's name.
	EveryRule = Reach{}
	// Without a dot or a slash, a glob such as *st* would match every node by NODE.system.
	ofFullNames = Reach{Spelling: regexp.MustCompile("[./]")}
	// A node may be called db.system, and then a rule that matches it means that node.
	ofLoneSystems = Reach{Spelling: regexp.MustCompile("[.]system$"), IsFallback: true}

	// Reaches lists them all, the widest first.
	Reaches = []Reach{EveryRule, ofFullNames, ofLoneSystems}
)

// SelectorKeys gives the keys of n, of which the first is the name that it is shown under.
func (n Node) SelectorKeys() []SelectorKey {
	node, full := SelectorKey{n.WrittenOn(), EveryRule}, SelectorKey{n.Part.FullName, ofFullNames}
	switch {
	case full.Text == "":
		return []SelectorKey{node, {n.Name + ".system", ofLoneSystems}}
	case n.IsMain():
		return []SelectorKey{node, full}
	}
	return []SelectorKey{full, node}
}

// NodeAmong gives the one of the sorted nodes that has this name, or that may have a part which does.
func NodeAmong(sorted []string, name string) (string, bool) {
	for _, node := range []string{name, name[:max(0, strings.LastIndex(name, "/"))], name[:max(0, strings.LastIndex(name, "."))]} {
		if _, found := slices.BinarySearch(sorted, node); found {
			return node, true
		}
	}
	return "", false
}
