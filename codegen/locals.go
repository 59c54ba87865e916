package codegen

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// withoutLocals turns the runtime's source into POSIX shell, which has no "local". A function of the
// source may open with a line "local NAME...". As in a shell that has the word, the variables are then
// those of that function and of the ones that it calls, but only within its file. The line goes, and
// each NAME there becomes NAME__FUNCTION. Such a variable must be set before it is read.
func withoutLocals(file, source string) (string, error) {
	if !strings.Contains(source, "\tlocal ") {
		return source, nil
	}
	functions, err := functionsIn(file, source)
	if err != nil {
		return "", err
	}
	var edits []edit
	for _, function := range functions {
		if declaration, _ := localsOf(function); declaration != nil {
			// With its indent and its line end.
			edits = append(edits, edit{declaration.Pos().Offset() - 1, declaration.End().Offset() + 1, ""})
		}
	}
	for function, owners := range ownersOfLocals(functions) {
		if len(owners) == 0 {
			continue
		}
		for _, use := range variablesIn(function.Body) {
			if owner, isLocal := owners[use.Value]; isLocal {
				edits = append(edits, edit{use.End().Offset(), use.End().Offset(), "__" + owner})
			}
		}
		if name := namedInText(function.Body, slices.Collect(maps.Keys(owners))); name != "" {
			return "", fmt.Errorf("%s: %s cannot be local, as %s names it in the text of an eval or a trap", file, name, function.Name.Value)
		}
	}
	return applyEdits(source, edits), nil
}

func functionsIn(file, source string) (functions []*syntax.FuncDecl, err error) {
	parsed, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(source), file)
	if err != nil {
		return nil, err
	}
	for _, statement := range parsed.Stmts {
		if function, is := statement.Cmd.(*syntax.FuncDecl); is {
			functions = append(functions, function)
		}
	}
	return functions, nil
}

// ownersOfLocals gives, for each function, the local names that reach it, and who has declared each.
func ownersOfLocals(functions []*syntax.FuncDecl) map[*syntax.FuncDecl]map[string]string {
	owners, callees := map[*syntax.FuncDecl]map[string]string{}, map[*syntax.FuncDecl][]*syntax.FuncDecl{}
	for _, function := range functions {
		words := wordsIn(function.Body)
		callees[function] = slices.DeleteFunc(slices.Clone(functions), func(other *syntax.FuncDecl) bool { return !words[other.Name.Value] })
		owners[function] = map[string]string{}
		_, names := localsOf(function)
		for _, name := range names {
			owners[function][name] = function.Name.Value
		}
	}
	var handDown func(function *syntax.FuncDecl, name string)
	handDown = func(function *syntax.FuncDecl, name string) {
		for _, callee := range callees[function] {
			if _, isOwned := owners[callee][name]; !isOwned {
				owners[callee][name] = owners[function][name]
				handDown(callee, name)
			}
		}
	}
	for _, function := range functions {
		_, names := localsOf(function)
		for _, name := range names {
			handDown(function, name)
		}
	}
	return owners
}

// wordsIn gives the plain words, any of which may name a function that is called.
func wordsIn(root syntax.Node) map[string]bool {
	words := map[string]bool{}
	for node := range syntax.Preorder(root) {
		if word, is := node.(*syntax.Word); is {
			words[word.Lit()] = true
		}
	}
	for word := range strings.FieldsSeq(strings.Join(textToRun(root), " ")) {
		words[word] = true
	}
	return words
}

// localsOf gives a function's declaration, if it has one, and the names in it.
func localsOf(function *syntax.FuncDecl) (declaration *syntax.Stmt, names []string) {
	body, is := function.Body.Cmd.(*syntax.Block)
	if !is {
		return nil, nil
	}
	call, is := body.Stmts[0].Cmd.(*syntax.CallExpr)
	if !is || len(call.Args) == 0 || call.Args[0].Lit() != "local" {
		return nil, nil
	}
	for _, word := range call.Args[1:] {
		names = append(names, word.Lit())
	}
	return body.Stmts[0], names
}

// variablesIn gives each place where the name of a variable may stand.
func variablesIn(root syntax.Node) (names []*syntax.Lit) {
	addWord := func(node syntax.Node) {
		if word, is := node.(*syntax.Word); is && len(word.Parts) == 1 && word.Lit() != "" {
			names = append(names, word.Parts[0].(*syntax.Lit))
		}
	}
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			names = append(names, node.Name)
		case *syntax.WordIter:
			names = append(names, node.Name)
		case *syntax.ParamExp:
			names = append(names, node.Param)
		case *syntax.ArithmExp:
			addWord(node.X)
		case *syntax.ParenArithm:
			addWord(node.X)
		case *syntax.UnaryArithm:
			addWord(node.X)
		case *syntax.BinaryArithm:
			addWord(node.X)
			addWord(node.Y)
		case *syntax.CallExpr:
			if len(node.Args) > 0 && (node.Args[0].Lit() == "read" || node.Args[0].Lit() == "unset") {
				for _, word := range node.Args[1:] {
					addWord(word)
				}
			}
		}
		return true
	})
	return names
}

// textToRun gives the literal pieces of what eval and trap are given.
func textToRun(root syntax.Node) (pieces []string) {
	for node := range syntax.Preorder(root) {
		call, is := node.(*syntax.CallExpr)
		if !is || len(call.Args) < 2 || call.Args[0].Lit() != "eval" && call.Args[0].Lit() != "trap" {
			continue
		}
		for part := range syntax.Preorder(call.Args[1]) {
			switch part := part.(type) {
			case *syntax.Lit:
				pieces = append(pieces, part.Value)
			case *syntax.SglQuoted:
				pieces = append(pieces, part.Value)
			}
		}
	}
	return pieces
}

var (
	variableInText = regexp.MustCompile(`\$[{(]*(\w+)|(\w+)=`)
	startOfName    = regexp.MustCompile(`\w+_$`)
)

// namedInText gives one of the names that stands as a variable in such text, or that it may put together.
func namedInText(root syntax.Node, names []string) string {
	for _, piece := range textToRun(root) {
		start := startOfName.FindString(piece)
		for _, name := range names {
			if start != "" && strings.HasPrefix(name, start) {
				return name
			}
		}
		for _, match := range variableInText.FindAllStringSubmatch(piece, -1) {
			if name := match[1] + match[2]; slices.Contains(names, name) {
				return name
			}
		}
	}
	return ""
}

// An edit puts text in the place of the bytes between two offsets.
type edit struct {
	from, to uint
	text     string
}

func applyEdits(source string, edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var b strings.Builder
	var at uint
	for _, e := range edits {
		b.WriteString(source[at:e.from] + e.text)
		at = e.to
	}
	return b.String() + source[at:]
}
