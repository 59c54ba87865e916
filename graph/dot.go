package graph

import (
	"fmt"
	"strings"
)

const dotHead = `digraph hive {
  graph [newrank=true, ranksep=0.4, fontname="Helvetica", fontsize=11, fontcolor="#57606a", labeljust=l, style="rounded,filled", color="#f0f2f5"];
  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica", fontsize=12];
  edge [color="#57606a", fontname="Helvetica", fontsize=10];
`

var dotStyles = map[shapeKind]string{
	jumpHostBox: `, fillcolor="#cfe5ff"`,
	relayBox:    `, style="rounded,dashed"`,
	junction:    `, shape=ellipse, fillcolor="#fff3c4", fontsize=10`,
}

// Graphviz reads entities, and escapes such as \N, even in a quoted label.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func dotLabel(lines []string) string {
	return `label="` + dotEscaper.Replace(strings.Join(lines, "\n")) + `"`
}

func renderDot(p picture) string {
	var b strings.Builder
	b.WriteString(dotHead)
	for id, s := range p.shapes {
		fmt.Fprintf(&b, "  n%d [%s%s];\n", id, dotLabel(s.lines), dotStyles[s.kind])
	}
	for depth, layer := range p.layers {
		fmt.Fprintf(&b, "  subgraph cluster_%d { label=%q; rank=same;", depth+1, layerTitle(depth))
		for _, id := range layer {
			fmt.Fprintf(&b, " n%d;", id)
		}
		b.WriteString(" }\n")
	}
	for _, a := range p.arrows {
		fmt.Fprintf(&b, "  n%d -> n%d", a.from, a.to)
		if len(a.rules) > 0 {
			fmt.Fprintf(&b, " [%s]", dotLabel(a.rules))
		}
		b.WriteString(";\n")
	}
	b.WriteString("}\n")
	return b.String()
}
