package graph

import (
	"fmt"
	"regexp"
	"strings"
)

var mermaidStyles = map[shapeKind]string{
	jumpHostBox: "fill:#cfe5ff,color:#000",
	relayBox:    "stroke-dasharray:4",
	junction:    "fill:#fff3c4,color:#000",
}

// Even in a quoted label, Mermaid reads HTML, Markdown, icons, mathematics and
// the statement "direction TB". So all but the plainest text goes as entities.
var mermaidUnsafe = regexp.MustCompile(`[^\pL\pN ,()-]|^[ -]|direction `)

func mermaidLabel(lines []string) string {
	var escaped []string
	for _, line := range lines {
		escaped = append(escaped, mermaidUnsafe.ReplaceAllStringFunc(line, func(unsafe string) string {
			var entities strings.Builder
			for _, r := range unsafe {
				fmt.Fprintf(&entities, "#%d;", r)
			}
			return entities.String()
		}))
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}

func renderMermaid(p picture) string {
	var b strings.Builder
	b.WriteString("flowchart TB\n")
	for id, s := range p.shapes {
		fmt.Fprintf(&b, "  n%d(%s)\n", id, mermaidLabel(s.lines))
		if style, styled := mermaidStyles[s.kind]; styled {
			fmt.Fprintf(&b, "  style n%d %s\n", id, style)
		}
	}
	for depth, layer := range p.layers {
		fmt.Fprintf(&b, "  subgraph layer%d [%q]\n", depth+1, layerTitle(depth))
		for _, id := range layer {
			fmt.Fprintf(&b, "    n%d\n", id)
		}
		b.WriteString("  end\n")
	}
	for _, a := range p.arrows {
		label := ""
		if len(a.rules) > 0 {
			label = "|" + mermaidLabel(a.rules) + "|"
		}
		fmt.Fprintf(&b, "  n%d -->%s n%d\n", a.from, label, a.to)
	}
	return b.String()
}
