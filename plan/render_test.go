package plan

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestRendering(t *testing.T) {
	p := decoded(t, version1(t))
	golden(t, "v1.txt", p.Text(false))
	golden(t, "v1-verbose.txt", p.Text(true))
	golden(t, "v1.md", p.Markdown())
	var all []string
	for _, layer := range p.Layers {
		for _, name := range layer {
			text, err := p.Explain(name)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, text)
		}
	}
	golden(t, "v1-nodes.txt", strings.Join(all, "\n--------\n"))

	if _, err := p.Explain("ruoter"); err == nil || !strings.Contains(err.Error(), `did you mean "router"?`) {
		t.Errorf("a mistyped node gets: %v", err)
	}
}

// allViews gives the plan as text and as Markdown, and one node in full.
func allViews(t *testing.T, p Plan, node string) []string {
	t.Helper()
	explained, err := p.Explain(node)
	if err != nil {
		t.Fatal(err)
	}
	return []string{p.Text(true), p.Markdown(), explained}
}

func TestAHeldNodeIsShownAndCounted(t *testing.T) {
	p := decoded(t, version1(t))
	p.Nodes["web"].Look.Held = "db is down"
	views := allViews(t, p, "web")
	for i, want := range []string{" held back: db is down\n", "| switch, **held back:** `db is down` |", "\n  held back: db is down\n"} {
		if !strings.Contains(views[i], want) {
			t.Errorf("%q is missing from:\n%s", want, views[i])
		}
	}
	for _, view := range views[:2] {
		if !strings.Contains(view, "; 1 held back.") {
			t.Errorf("web is not counted as held back:\n%s", view)
		}
	}
}

func TestWhatANodeSaidStaysText(t *testing.T) {
	for _, said := range []string{"caf\xe9", "\x1b[2J", "\u009b2J"} {
		p := decoded(t, version1(t))
		l := p.Nodes["web"].Look
		l.Reason, l.Outline, l.Hint, l.Warning, l.Held, l.Packages = said, said, said, said, said, []string{said}
		l.State = &State{Running: said, Booted: said, Profile: said}
		for _, view := range allViews(t, p, "web") {
			if !utf8.ValidString(view) || strings.Contains(view, said) {
				t.Errorf("%q is shown raw in %q", said, view)
			}
		}
	}
}

func TestMarkdownKeepsTextInItsCell(t *testing.T) {
	for text, want := range map[string]string{"@routers": "`@routers`", "a|b": "`a\\|b`", "`x`": "`` `x` ``", "a\nb": "`\"a\\nb\"`"} {
		if got := cell(text); got != want {
			t.Errorf("%q becomes %s, not %s", text, got, want)
		}
	}
}
