package codegen

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// A message cannot be written on a full disk or to a closed pipe. What follows it has to happen all the same.
func TestNothingDependsOnAMessage(t *testing.T) {
	for _, file := range runtimeSources(t, ".sh") {
		for _, line := range dependenciesOnMessages(t, runtimeSource(t, file)) {
			t.Errorf("%s:%d goes on only if a message was written; put the two on lines of their own", file, line)
		}
	}
}

func TestDependenciesOnMessagesAreFound(t *testing.T) {
	for text, want := range map[string]int{
		`a || { say "no" >&2 && return 1; }`:     1,
		`a && echo no && exit`:                   1,
		`{ a; printf no; } && break`:             1,
		`say no >&2 && kill "$1"`:                1,
		`fact a b || return`:                     1,
		`if warn no; then a; fi`:                 1,
		`a || { say no >&2; return 1; }`:         0,
		`say data >"$file" && return`:            0,
		`{ echo data && cat; } >"$file"`:         0,
		`say data | grep -q a && return`:         0,
		`printf "$format" || exit`:               0,
		`[ -z "$a" ] || say no >&2; return "$?"`: 0,
	} {
		if got := dependenciesOnMessages(t, text); len(got) != want {
			t.Errorf("%s: found %d, want %d", text, len(got), want)
		}
	}
}

// dependenciesOnMessages gives the lines on which the status of a message decides what runs next. Standard
// output carries data too, so what is printed there counts only where it stands before leaving.
func dependenciesOnMessages(t *testing.T, text string) (lines []uint) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		var tested *syntax.Stmt
		leaves := false
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op != syntax.Pipe {
				tested = node.X
				leaves = node.Op == syntax.AndStmt && slices.Contains([]string{"return", "exit", "break", "continue"}, commandName(node.Y))
			}
		case *syntax.IfClause:
			if len(node.Cond) > 0 {
				tested = node.Cond[len(node.Cond)-1]
			}
		}
		if tested != nil && isMessage(lastOf(tested), leaves) {
			lines = append(lines, tested.End().Line())
		}
		return true
	})
	return lines
}

// lastOf gives the command whose status a statement has when all of it runs.
func lastOf(statement *syntax.Stmt) *syntax.Stmt {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return lastOf(command.Y)
	case *syntax.Block:
		if len(statement.Redirs) == 0 {
			return lastOf(command.Stmts[len(command.Stmts)-1])
		}
	}
	return statement
}

func commandName(statement *syntax.Stmt) string {
	if call, is := statement.Cmd.(*syntax.CallExpr); is && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func isMessage(statement *syntax.Stmt, orAnyOutput bool) bool {
	switch commandName(statement) {
	case "warn", "notify", "fact":
		return true
	case "say", "echo", "printf":
		for _, redirection := range statement.Redirs {
			if redirection.N == nil || redirection.N.Value == "1" {
				return redirection.Op == syntax.DplOut && redirection.Word.Lit() == "2"
			}
		}
		return orAnyOutput
	}
	return false
}
