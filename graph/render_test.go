package graph

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waggle/hive"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// hundred gives ten zones, each a router and eight servers, and ten nodes besides.
func hundred() hive.Hive {
	nodes := []hive.Node{node("bastion"), node("monitor", after("*"), jump("bastion"))}
	for i := range 8 {
		nodes = append(nodes, node(fmt.Sprint("db-", i+1), tags("db"), after("@routers"), jump("bastion")))
	}
	for _, zone := range "abcdefghij" {
		router := fmt.Sprintf("%c-router", zone)
		nodes = append(nodes, node(router, tags("routers"), jump("bastion")))
		for i := range 8 {
			nodes = append(nodes, node(fmt.Sprintf("%c-web-%d", zone, i+1), after("@routers"), jump(router)))
		}
	}
	return hiveOf(nodes...)
}

func rendered(t *testing.T, h hive.Hive, on, format string) string {
	t.Helper()
	g := resolved(t, h)
	text, err := g.Render(g.Order(picked(t, h, on), true), format)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestGolden(t *testing.T) {
	for _, c := range []struct {
		file, on string
		hive     hive.Hive
	}{
		{"zones.text", "*", zones()}, {"zones.json", "*", zones()}, {"zones.dot", "*", zones()}, {"zones.mermaid", "*", zones()},
		{"relay.text", "a,c", chain()}, {"relay.dot", "a,c", chain()},
		{"hundred.dot", "*", hundred()}, {"hundred.mermaid", "*", hundred()},
	} {
		got, file := rendered(t, c.hive, c.on, filepath.Ext(c.file)[1:]), filepath.Join("testdata", c.file)
		if *update {
			same(t, "writing", nil, os.WriteFile(file, []byte(got), 0o644))
		}
		want, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		same(t, file, string(want), got)
	}
}

func TestUnknownFormat(t *testing.T) {
	_, err := resolved(t, zones()).Render(Order{}, "mermiad")
	refused(t, err, `"mermiad" is not a format`, `hint: did you mean "mermaid"?`)
}

func TestALargeBoxCountsTheRest(t *testing.T) {
	h := halves(5000)
	g := resolved(t, h)
	p := g.draw(g.Order(h.Names, false), nil)
	same(t, "shapes and arrows", []int{2, 1}, []int{len(p.shapes), len(p.arrows)})
	same(t, "the last lines", []string{"db-0036, db-0037, db-0038, db-0039", "and 2460 more"}, p.shapes[0].lines[9:])
}

func TestAPictureHoldsTheOrderAndNothingImplied(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			h := drawHive(t)
			g, err := Resolve(h)
			if err != nil {
				continue
			}
			o := g.Order(drawSelection(t, h), rapid.Bool().Draw(t, "transitive"))
			closed := relationOf(o).closure()
			needed := relation{}
			for pair := range closed {
				if !slices.ContainsFunc(h.Names, func(between string) bool {
					return closed[[2]string{pair[0], between}] && closed[[2]string{between, pair[1]}]
				}) {
					needed[pair] = true
				}
			}
			same(t, "arrows", needed, drawnPairs(t, g.draw(o, nil)))
		}
	})
}

// drawnPairs reads a picture of small boxes back, and requires each pair once.
func drawnPairs(t tester, p picture) relation {
	var nodesAt func(id int) []string
	nodesAt = func(id int) []string {
		if p.shapes[id].kind != junction {
			return slices.DeleteFunc(slices.Clone(p.shapes[id].lines), func(line string) bool { return line[0] == '(' })
		}
		var names []string
		for _, a := range p.arrows {
			if a.to == id {
				names = append(names, nodesAt(a.from)...)
			}
		}
		return names
	}
	drawn := relation{}
	for _, a := range p.arrows {
		if p.shapes[a.to].kind == junction {
			continue
		}
		same(t, "the arrow has a rule", true, len(a.rules) > 0 || p.shapes[a.from].kind == junction)
		for _, waiter := range nodesAt(a.to) {
			for _, first := range nodesAt(a.from) {
				same(t, "drawn already", false, drawn[[2]string{waiter, first}])
				drawn[[2]string{waiter, first}] = true
			}
		}
	}
	return drawn
}

var markup = []string{`a"];x[label="`, `\N\l\`, "<b>&amp;</b>", "`*a*`|#35;", "- direction LR", "fa:fa-car $$x$$ %%", "two\nlines", "größe"}

// markupHive makes each text a node's name and the rule on an arrow. It gives
// the lines that a picture of it should show.
func markupHive() (hive.Hive, []string) {
	var nodes []hive.Node
	lines := []string{"layer 1", "layer 2"}
	for i, text := range markup {
		waiter := fmt.Sprint("waiter", i)
		nodes = append(nodes, node(text, host("h")), node(waiter, after(Literal(text))))
		lines = append(lines, hive.Printable(text), hive.Printable(Literal(text)), waiter)
	}
	slices.Sort(lines)
	return hiveOf(nodes...), lines
}

func TestGraphvizShowsHiveTextAsText(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip(err)
	}
	h, want := markupHive()
	dot := exec.Command("dot", "-Tsvg")
	dot.Stdin = strings.NewReader(rendered(t, h, "*", "dot"))
	output, err := dot.Output()
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(output, &svg); err != nil {
		t.Fatal(err)
	}
	same(t, "texts", want, slices.Sorted(slices.Values(svg.Texts)))
}

func TestMermaidHoldsHiveTextAsEntities(t *testing.T) {
	h, want := markupHive()
	entity := regexp.MustCompile(`#\d+;`)
	var got []string
	for _, quoted := range regexp.MustCompile(`"([^"]*)"`).FindAllStringSubmatch(rendered(t, h, "*", "mermaid"), -1) {
		if bare := entity.ReplaceAllString(quoted[1], ""); strings.ContainsAny(bare, "<>&`*|#;:$%\\\n") || strings.Contains(bare, "direction") {
			t.Errorf("%s holds markup", quoted[0])
		}
		got = append(got, entity.ReplaceAllStringFunc(quoted[1], func(text string) string {
			var r rune
			_, err := fmt.Sscanf(text, "#%d;", &r)
			same(t, "reading an entity", nil, err)
			return string(r)
		}))
	}
	same(t, "texts", want, slices.Sorted(slices.Values(got)))
}
