package plan

import (
	"fmt"
	"strings"

	"waggle/hive"
)

// Markdown shows the plan as a comment for a pull request.
func (p Plan) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "**%s**\n\n", p.total())
	for _, warning := range p.warnings(true) {
		fmt.Fprintf(&b, "> Warning: %s\n\n", code(warning))
	}
	b.WriteString("| Layer | Node | Change | Why | Steps |\n|---|---|---|---|---|\n")
	waits := p.waits()
	var details strings.Builder
	for index, layer := range p.Layers {
		for _, name := range layer {
			n := p.Nodes[name]
			l := p.lookOf(n)
			word := outcomeOf(l).word
			if word == "reboot" || word == "conflict" {
				word = "**" + word + "**"
			}
			if l.Protection != "" {
				word += ", " + cell(l.Protection)
			}
			if l.Held != "" {
				word += ", **held back:** " + cell(l.Held)
			}
			fmt.Fprintf(&b, "| %d | %s | %s | %s | %s |\n", index+1, cell(name), word, cell(p.why(n, waits)), cell(l.Outline+l.Hint))
			if len(l.Packages) > 0 {
				fmt.Fprintf(&details, "- %s: %s\n", code(name), code(hive.List(l.Packages)))
			}
		}
	}
	for _, line := range p.waveLines(true) {
		b.WriteString("\n" + code(line) + "\n")
	}
	if details.Len() > 0 {
		fmt.Fprintf(&b, "\n<details><summary>Packages</summary>\n\n%s\n</details>\n", &details)
	}
	return b.String()
}

// code makes text a code span, in which no markup works and no tag such as
// @routers notifies a user of that name.
func code(text string) string {
	if text == "" {
		return ""
	}
	text = hive.Printable(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func cell(text string) string { return strings.ReplaceAll(code(text), "|", `\|`) }
