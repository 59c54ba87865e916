package codegen

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// foreignCommands parse as ordinary commands, but only some shells have them.
var foreignCommands = []string{"[[", "declare", "function", "let", "local", "mapfile", "popd", "pushd", "readarray", "select", "shopt", "source", "typeset"}

// foreignOptions are the arguments that POSIX does not give these built-ins.
var foreignOptions = map[string]*regexp.Regexp{
	"echo":   regexp.MustCompile(`^-[neE]+$`),
	"printf": regexp.MustCompile(`^-v$`),
	"read":   regexp.MustCompile(`^-.*[^r]`),
	"set":    regexp.MustCompile(`^pipefail$`),
	"trap":   regexp.MustCompile(`^(ERR|DEBUG|RETURN)$`),
	"wait":   regexp.MustCompile(`^-[a-z]`),
}

var (
	appending = regexp.MustCompile(`^\w+\+=`)
	braces    = regexp.MustCompile(`\{[^{}]*(\.\.|,)[^{}]*\}`)
)

// Validate parses a program as POSIX shell, and then looks for the extensions
// that the parser takes for plain words.
func Validate(name, program string) error {
	if strings.ContainsRune(program, 0) {
		return fmt.Errorf("%s holds a NUL character", name)
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(program), name)
	if err != nil {
		return fmt.Errorf("not POSIX shell: %w", err)
	}
	var problems []error
	syntax.Walk(file, func(node syntax.Node) bool {
		if what := extensionIn(node); what != "" {
			problems = append(problems, fmt.Errorf("not POSIX shell: %s:%s: %s", name, node.Pos(), what))
		}
		return true
	})
	return errors.Join(problems...)
}

func extensionIn(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.CallExpr:
		return extensionInCall(node.Args)
	case *syntax.WordIter:
		return extensionInWords(node.Items)
	case *syntax.Subshell:
		if len(node.Stmts) > 0 && node.Stmts[0].Pos().Offset() == node.Lparen.Offset()+1 {
			if _, nested := node.Stmts[0].Cmd.(*syntax.Subshell); nested {
				return "((...))"
			}
		}
	case *syntax.Word:
		for i, part := range node.Parts[:max(0, len(node.Parts)-1)] {
			literal, isLiteral := part.(*syntax.Lit)
			_, quoteFollows := node.Parts[i+1].(*syntax.SglQuoted)
			if isLiteral && quoteFollows && strings.HasSuffix(literal.Value, "$") && !strings.HasSuffix(literal.Value, `\$`) {
				return "$'...'"
			}
		}
	}
	return ""
}

func extensionInCall(args []*syntax.Word) string {
	if len(args) == 0 {
		return ""
	}
	command := args[0].Lit()
	if slices.Contains(foreignCommands, command) {
		return command
	}
	if first, ok := args[0].Parts[0].(*syntax.Lit); ok && appending.MatchString(first.Value) {
		return "+="
	}
	if foreign := foreignOptions[command]; foreign != nil {
		for _, arg := range args[1:] {
			if foreign.MatchString(arg.Lit()) {
				return command + " " + arg.Lit()
			}
		}
	}
	return extensionInWords(args)
}

func extensionInWords(words []*syntax.Word) string {
	for _, word := range words {
		if braces.MatchString(word.Lit()) {
			return "brace expansion"
		}
	}
	return ""
}
