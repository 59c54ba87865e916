package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"waggle/cmd/waggle/internal/console"
	"waggle/hive"
)

// mostListed bounds a list of packages or files for people. A new nixpkgs changes hundreds.
const mostListed = 30

const keysNote = "Keys are compared by name and settings, not by content."

// Render shows the report as "text", "markdown" or "json".
func (r Report) Render(format string) ([]byte, error) {
	if format == "json" {
		encoded, err := json.MarshalIndent(r, "", "  ")
		return append(encoded, '\n'), err
	}
	body, total := r.body(), r.total()
	text := body + total + "\n"
	if format == "markdown" {
		// In a code block no markup works, and no tag such as @routers notifies a user of
		// that name. Every line starts with a mark or a word of ours, so none can end the block.
		if text = "**" + total + "**\n\n"; body != "" {
			text += "```diff\n" + body + "```\n\n"
		}
	}
	if r.hasKeys {
		text += keysNote + "\n"
	}
	return []byte(text), nil
}

// body lists the nodes. Those that differ in the same way share an entry.
func (r Report) body() string {
	type entry struct{ mark, details string }
	var entries []entry
	names := map[entry][]string{}
	for _, n := range r.Nodes {
		e := entry{n.mark(), n.details()}
		if names[e] == nil {
			entries = append(entries, e)
		}
		names[e] = append(names[e], hive.Printable(n.Name))
	}
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(e.mark + " " + strings.Join(names[e], ", ") + "\n" + e.details)
	}
	return b.String()
}

func (n Node) reboots() bool { return n.Build != nil && n.Build.Reboot+n.Build.Obstacle != "" }

func (n Node) mark() string {
	if n.reboots() {
		return "!"
	}
	return map[Status]string{Added: "+", Removed: "-", Changed: "~"}[n.Status]
}

func (n Node) details() string {
	var b strings.Builder
	line := func(mark, title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s     %-10s  %s\n", mark, title, text)
		}
	}
	for _, c := range n.Changes {
		switch {
		case c.Aspect == system && n.Status == Added:
		case c.Aspect == system && c.Old == nil:
			line(" ", "system", "did not evaluate at the revision")
		case c.Aspect == system:
			line(" ", "system", "differs")
			if f := n.Build; f != nil {
				line("!", "reboot", hive.Printable(f.Reboot))
				line("!", "not live", hive.Printable(f.Obstacle))
				line(" ", "packages", listed(f.Packages))
				line(" ", "config", listed(f.Contents))
			}
		default:
			line("-", string(c.Aspect), c.spell(c.Old))
			line("+", string(c.Aspect), c.spell(c.New))
		}
	}
	return b.String()
}

func (c Change) spell(value *string) string {
	switch {
	case value == nil:
		return ""
	case c.Name == "" || *value == "":
		return cmp.Or(hive.Printable(c.Name+*value), `""`)
	}
	return hive.Printable(c.Name) + ": " + hive.Printable(*value)
}

func listed(items []string) string {
	text := hive.Printable(strings.Join(items[:min(len(items), mostListed)], ", "))
	if len(items) > mostListed {
		text += fmt.Sprintf(" and %d more", len(items)-mostListed)
	}
	return text
}

func (r Report) total() string {
	counts, reboots := map[Status]int{"unchanged": len(r.Unchanged)}, 0
	for _, n := range r.Nodes {
		counts[n.Status]++
		if n.reboots() {
			reboots++
		}
	}
	var parts []string
	for _, status := range []Status{Added, Removed, Changed, "unchanged"} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	text := fmt.Sprintf("Against %.12s: %s", r.Commit, strings.Join(parts, ", "))
	if reboots > 0 {
		text += "; a reboot is needed on " + console.Count(reboots, "node")
	}
	return text + "."
}
