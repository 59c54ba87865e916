package codegen

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	awkToken    = regexp.MustCompile(`^(?:#.*|"(?:[^"\\]|\\.)*"|[\w.]+\(?|\\\n|\s|.)`)
	awkRegexp   = regexp.MustCompile(`^/(?:\[\^?\]?[^]]*\]|[^/\\]|\\.)*/`)
	awkOperand  = regexp.MustCompile(`^[\w.]+$|^[])"]`)
	awkFunction = regexp.MustCompile(`(?m)^\s*function (\w+\()`)
)

// awkTokens leaves out comments and blanks. A call's name and its bracket are one token.
func awkTokens(program string) (tokens []string) {
	for program != "" {
		token := awkToken.FindString(program)
		if token == "/" && (len(tokens) == 0 || tokens[len(tokens)-1] == "return" || !awkOperand.MatchString(tokens[len(tokens)-1])) {
			token = awkRegexp.FindString(program)
		}
		program = program[max(1, len(token)):]
		if token == "\n" || strings.Trim(token, " \t\\\n") != "" && token[0] != '#' {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// splitAwk parts tokens at the separators outside brackets, up to a bracket that they have not
// opened. It also gives how many tokens come before that bracket.
func splitAwk(tokens []string, separators ...string) (parts [][]string, size int) {
	depth, start := 0, 0
	for ; size < len(tokens); size++ {
		switch token := tokens[size]; {
		case token == "[" || strings.HasSuffix(token, "("):
			depth++
		case token == "]" || token == ")":
			depth--
		case depth == 0 && slices.Contains(separators, token):
			parts, start = append(parts, tokens[start:size]), size+1
		}
		if depth < 0 {
			break
		}
	}
	return append(parts, tokens[start:size]), size
}

// isBareElement reports whether an expression is an array's element, or chooses one with "?".
func isBareElement(tokens []string) bool {
	if choices, _ := splitAwk(tokens, "?", ":"); len(choices) > 1 {
		return slices.ContainsFunc(choices[1:], isBareElement)
	}
	opening := slices.IndexFunc(tokens, func(token string) bool { return token == "(" || token == "[" })
	if opening < 0 {
		return false
	}
	if _, size := splitAwk(tokens[opening+1:]); opening+size+2 != len(tokens) {
		return false
	}
	return opening == 1 && tokens[1] == "[" || opening == 0 && isBareElement(tokens[1:len(tokens)-1])
}

// bareElementsIn gives the calls of those functions that pass one.
func bareElementsIn(program string, functions nameSet) (calls []string) {
	tokens := awkTokens(program)
	for at, token := range tokens {
		if !functions[token] {
			continue
		}
		arguments, _ := splitAwk(tokens[at+1:], ",")
		for _, argument := range slices.DeleteFunc(arguments, func(argument []string) bool { return !isBareElement(argument) }) {
			calls = append(calls, token+strings.Join(argument, "")+")")
		}
	}
	return calls
}

// gawk 5.3.2 damages an element that has no value yet when it is passed to a function: a later
// comparison dies, and arithmetic gives a wrong number. Which elements have one depends on the hive.
func TestNoAwkFunctionIsPassedAnElement(t *testing.T) {
	programs := map[string]string{"comparison.awk": comparisonAwk}
	for _, file := range runtimeSources(t, ".awk", ".sh") {
		programs[file] = runtimeSource(t, file)
	}
	functions := nameSet{}
	for _, program := range programs {
		for _, match := range awkFunction.FindAllStringSubmatch(program, -1) {
			functions[match[1]] = true
		}
	}
	for file, program := range programs {
		if strings.HasSuffix(file, ".sh") {
			if awkFunction.MatchString(program) {
				t.Errorf("%s defines an awk function, which belongs in an awk file", file)
			}
			continue
		}
		for _, call := range bareElementsIn(program, functions) {
			t.Errorf(`%s: %s: add "" or + 0 to the element`, file, call)
		}
	}
}

func TestTheSearchForElements(t *testing.T) {
	for program, want := range map[string]int{
		`f(a[1])`: 1, `f(x, a[b[1], 2], ENVIRON["X"])`: 2, `f((a[1]))`: 1, `f(x ? a[1] : (y ? 2 : b[1]))`: 1, `g(f(a[f(b[1])]))`: 2,
		"f(x, \\\n\ta[1])": 1, `x = y / 2; f(a[1]); x /= 2`: 1, `x ~ /["(]/ { f(a[1]) }`: 1,
		`f(a[1] "")`: 0, `f(a[1] + 0)`: 0, `f(a[1] b[1])`: 0, `f(++a[1])`: 0, `f(x = a[1])`: 0, `f(a[1] ? 1 : 2)`: 0, `f((a[1]) (b[1]))`: 0,
		`length(a[1])`: 0, `"f(a[1])"`: 0, `# f(a[1])`: 0, `f(a)`: 0,
	} {
		if got := bareElementsIn(program, nameSet{"f(": true}); len(got) != want {
			t.Errorf("%s: found %q, want %d", program, got, want)
		}
	}
}
