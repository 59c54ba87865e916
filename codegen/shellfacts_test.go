package codegen

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// runtimeSources lists the runtime's files with those endings, generated ones too.
func runtimeSources(t *testing.T, endings ...string) []string {
	t.Helper()
	all, err := sources()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(file string) bool { return !slices.Contains(endings, path.Ext(file)) })
}

func runtimeSource(t *testing.T, file string) string {
	t.Helper()
	var r runtime
	text := r.read(file)
	if r.err != nil {
		t.Fatal(r.err)
	}
	return text
}

type nameSet map[string]bool

// shellFacts is what one shell file defines and uses.
type shellFacts struct {
	t    *testing.T
	file string
	// requests are the names of what it asks of a node.
	defines, calls, requests nameSet
	sets, reads              nameSet
	// resets are the variables that some function, or the file, sets whatever happens.
	resets nameSet
	// inherits are those that a function reads before it has set them.
	inherits nameSet
	// defaulted are those that are read as ${name-otherwise}, which hides that they are not set.
	defaulted nameSet
	setHere   nameSet
}

// unknown stands for a part of a word that is known only at run time.
const unknown = "UNKNOWN"

var (
	// Names with capitals are the environment's.
	ownName        = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	arithmeticName = regexp.MustCompile(`^[a-z]`)
	quotedEscape   = regexp.MustCompile("\\\\([$\"\\\\`])")
)

func readShellFacts(t *testing.T, file string) *shellFacts {
	f := &shellFacts{t, file, nameSet{}, nameSet{}, nameSet{}, nameSet{}, nameSet{}, nameSet{}, nameSet{}, nameSet{}, nameSet{}}
	f.readBlock(f.parse(runtimeSource(t, file)).Stmts)
	return f
}

func (f *shellFacts) parse(text string) *syntax.File {
	parsed, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), f.file)
	if err != nil {
		f.t.Fatalf("%v in: %s", err, text)
	}
	return parsed
}

// readBlock reads the statements of a file or of a function's body.
func (f *shellFacts) readBlock(statements []*syntax.Stmt) {
	for _, statement := range statements {
		switch command := statement.Cmd.(type) {
		case *syntax.FuncDecl:
			f.defines[command.Name.Value] = true
			outer := f.setHere
			f.setHere = nameSet{}
			f.readBlock(command.Body.Cmd.(*syntax.Block).Stmts)
			f.setHere = outer
			continue
		case *syntax.CallExpr:
			for _, assign := range command.Assigns {
				f.resets[assign.Name.Value] = true
			}
			if len(command.Args) == 2 && command.Args[0].Lit() == "eval" {
				f.readBlock(f.parse(spell(command.Args[1].Parts)).Stmts)
			}
		}
		syntax.Walk(statement, f.visit)
	}
}

func (f *shellFacts) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		f.defines[node.Name.Value] = true
	case *syntax.Assign:
		if node.Value != nil {
			syntax.Walk(node.Value, f.visit)
		}
		f.set(node.Name.Value)
		return false
	case *syntax.WordIter:
		f.set(node.Name.Value)
		f.resets[node.Name.Value] = true
	case *syntax.ParamExp:
		f.read(node.Param.Value)
		if node.Exp != nil && (node.Exp.Op == syntax.DefaultUnset || node.Exp.Op == syntax.AlternateUnset) && ownName.MatchString(node.Param.Value) {
			f.defaulted[node.Param.Value] = true
		}
	case *syntax.ArithmExp:
		syntax.Walk(node.X, func(operand syntax.Node) bool {
			word, is := operand.(*syntax.Word)
			if is && arithmeticName.MatchString(word.Lit()) {
				f.read(word.Lit())
			}
			return !is
		})
	case *syntax.CallExpr:
		words := make([]string, len(node.Args))
		for at, word := range node.Args {
			words[at] = spell(word.Parts)
		}
		f.readCommand(words)
	}
	return true
}

// readCommand notes a call, and follows the commands that take another as an argument.
func (f *shellFacts) readCommand(words []string) {
	if len(words) == 0 {
		return
	}
	f.calls[words[0]] = true
	switch words[0] {
	case "eval", "trap":
		syntax.Walk(f.parse(words[1]), f.visit)
	case "bounded", "converse":
		f.readCommand(words[2:])
	case "ask", "just_ask", "insist":
		if len(words) > 3 {
			f.requests["request_"+words[3]] = true
		}
	case "read":
		for _, name := range words[1:] {
			f.set(name)
			f.resets[name] = true
		}
	}
}

func (f *shellFacts) set(name string) {
	if ownName.MatchString(name) {
		f.sets[name], f.setHere[name] = true, true
	}
}

func (f *shellFacts) read(name string) {
	if ownName.MatchString(name) {
		f.reads[name] = true
		if !f.setHere[name] {
			f.inherits[name] = true
		}
	}
}

// spell gives the text that a word stands for.
func spell(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += quotedEscape.ReplaceAllString(spell(part.Parts), "$1")
		default:
			text += unknown
		}
	}
	return text
}
