package graph

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"waggle/hive"
)

func selectorHive() hive.Hive {
	return hiveOf(
		node("web-1", tags("web", "eu")), node("web-2", tags("web")), node("web-10", tags("web", "ops@eu")),
		node("db-1", tags("db", "eu")), node("db_1"), node("db.example.org"), node("site/a"),
		node("é"), node("a"), node("^"), node(`x\y`), node("{p,q}"), node("@web"), node("!n"), node("10"), node("1e1"),
	)
}

var selections = []struct{ selector, want string }{
	{"web-1", "web-1"},
	{"db-1", "db-1"},
	{"10", "10"},
	{"web-2,db-1,web-2", "db-1 web-2"},
	{" \t web-1 ,\r\n @db \r\n", "db-1 web-1"},
	{"@web", "web-1 web-10 web-2"},
	{"@e?", "db-1 web-1"},
	{"@ops@eu", "web-10"},
	{"@*", "db-1 web-1 web-10 web-2"},
	{"web-?", "web-1 web-2"},
	{"web-1*", "web-1 web-10"},
	{"*-1", "db-1 web-1"},
	{"w**b*0", "web-10"},
	{"s*a", "site/a"},
	{"db*org", "db.example.org"},
	{"?", "^ a é"},
	{"[à-ü]", "é"},
	{"[!a]", "^ é"},
	{"[^a]", "^ a"},
	{"[]a]", "a"},
	{"db[_-]1", "db-1 db_1"},
	{"web-[1-2]", "web-1 web-2"},
	{`x\*`, `x\y`},
	{"{p[,]q}", "{p,q}"},
	{"[@]web", "@web"},
	{"[z-a!]n", "!n"},
	{"@web,!web-2", "web-1 web-10"},
	{"!web-2,@web,web-2", "web-1 web-10"},
	{"@web, ! @eu", "web-10 web-2"},
	{"!??*", "^ a é"},
	{"!??*,!a", "^ é"},
}

const (
	blankHint   = `hint: name a node or a @tag, or write "*" for every node`
	nothingHint = `hint: write a name after "!", and a tag after "@"`
	bracketHint = `hint: write "[[]" for a bracket, and "[,]" for a comma`
)

var badSelections = []struct{ selector, problem, hint string }{
	{"", "the selector is blank", blankHint},
	{" \t\n", "the selector is blank", blankHint},
	{"a,", `"a," has an empty rule`, "hint: remove the extra comma"},
	{"a,\t,a", `"a,\t,a" has an empty rule`, "hint: remove the extra comma"},
	{"@", `"@" names nothing`, nothingHint},
	{"a,!", `"!" names nothing`, nothingHint},
	{"[a", `"[a" has a "[" that is never closed`, bracketHint},
	{"[!]", `"[!]" has a "[" that is never closed`, bracketHint},
	{"[a,b]", `"[a" has a "[" that is never closed`, bracketHint},
	{"WEB-1", `"WEB-1" matches no node`, `hint: did you mean "web-1"? Names differ by letter case.`},
	{"@EU", `"@EU" matches no node`, `hint: did you mean "@eu"? Names differ by letter case.`},
	{"ops@eu", `"ops@eu" matches no node`, `hint: did you mean "@ops@eu"?`},
	{"eb-2", `"eb-2" matches no node`, `hint: did you mean "web-2"?`},
	{"db.example", `"db.example" matches no node`, `hint: did you mean "db.example.org"?`},
	{"web-{2}", `"web-{2}" matches no node`, `hint: did you mean "web-2"?`},
	{"web-[[:digit:]]", `"web-[[:digit:]]" matches no node`, ""},
	{"6463", `"6463" matches no node`, ""},
	{"ewb-2", `"ewb-2" matches no node`, `hint: did you mean "web-2"?`},
	{"@ue", `"@ue" matches no node`, `hint: did you mean "@eu"?`},
	{"@web,!wbe-2", `"wbe-2" matches no node`, `hint: did you mean "web-2"?`},
	{"web-1, !@web", `"web-1,!@web" selects no node`, "hint: an exclusion applies to the whole list"},
}

func TestSelect(t *testing.T) {
	for _, c := range selections {
		same(t, c.selector, c.want, strings.Join(picked(t, selectorHive(), c.selector), " "))
	}
}

func TestBadSelectors(t *testing.T) {
	for _, c := range badSelections {
		_, err := pick(selectorHive(), c.selector)
		refused(t, err, strings.Split(strings.TrimSpace(c.problem+"\n"+c.hint), "\n")...)
	}
	_, err := pick(zones(), "\xff")
	refused(t, err, "the selector is not valid UTF-8")
	_, err = pick(zones(), "@rooters,site-storage,@server")
	refused(t, err, `"@rooters" matches no node`, `hint: did you mean "@routers"?`, `"@server" matches no node`, `hint: did you mean "@servers"?`)
}

func parsed(t tester, text string) Selector {
	t.Helper()
	s, err := ParseSelector(text)
	if err != nil {
		t.Fatalf("%q is refused: %v", text, err)
	}
	return s
}

func TestSingleName(t *testing.T) {
	for selector, want := range map[string]string{" a ": "a", "a[,]b": "a,b", "[@]a": "@a", "@a": "", "a*": "", "a,b": "", "!a": "", "a,!b": ""} {
		name, single := parsed(t, selector).SingleName()
		same(t, selector, want, name)
		same(t, selector, want != "", single)
	}
}

func TestWhyGivesTheFirstRuleThatSelects(t *testing.T) {
	for selector, want := range map[string]string{"b, @x ,a": "@x", "a*,@x": "a*", "b": "", "a,!@x": "", "!b": ""} {
		same(t, selector, want, parsed(t, selector).Why(node("a", tags("x"))))
	}
}

func TestManyStarsDoNotBacktrackWithoutEnd(t *testing.T) {
	name := strings.Repeat("a", 200)
	same(t, "selected", []string{name + "b"}, picked(t, hiveOf(node(name), node(name+"b")), strings.Repeat("*a", 60)+"b"))
}

func FuzzSelector(f *testing.F) {
	for _, c := range selections {
		f.Add(c.selector)
	}
	for _, c := range badSelections {
		f.Add(c.selector)
	}
	h := selectorHive()
	f.Fuzz(func(t *testing.T, text string) {
		if text != "" && utf8.ValidString(text) {
			name, _ := parsed(t, Literal(text)).SingleName()
			same(t, "the name of its literal", text, name)
			same(t, "rules in a list of literals", 2, len(parsed(t, Literal(text)+","+Literal(text)).includes))
		}
		s, err := ParseSelector(text)
		if err != nil {
			if !errors.As(err, new(hive.Problem)) {
				t.Fatalf("%v is not a problem", err)
			}
			return
		}
		again := parsed(t, s.String())
		same(t, "the selector, read again", s.String(), again.String())
		names, err := s.Select(h)
		namesAgain, _ := again.Select(h)
		same(t, "its selection, read again", names, namesAgain)
		if err != nil || len(s.includes) == 0 {
			return
		}
		// Select searches an index, and Why tries each rule in turn.
		for _, name := range h.Names {
			same(t, name+" is selected", s.Why(h.Nodes[name]) != "", slices.Contains(names, name))
		}
	})
}
