package plan

import (
	"strings"
	"testing"
)

func TestRendering(t *testing.T) {
	p := decoded(t, version1(t))
	golden(t, "v1.txt", p.Text())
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

func TestMarkdownKeepsTextInItsCell(t *testing.T) {
	for text, want := range map[string]string{"@routers": "`@routers`", "a|b": "`a\\|b`", "`x`": "`` `x` ``", "a\nb": "`\"a\\nb\"`"} {
		if got := cell(text); got != want {
			t.Errorf("%q becomes %s, not %s", text, got, want)
		}
	}
}
