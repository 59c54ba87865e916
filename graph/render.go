package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"waggle/hive"
)

// Render shows an order as "text", "json", "dot" or "mermaid".
func (g *Graph) Render(o Order, format string) (string, error) {
	limits := g.Limits(slices.Concat(o.Layers...))
	switch format {
	case "text":
		return renderText(o, limits), nil
	case "json":
		return renderJSON(o, limits)
	case "dot":
		return renderDot(g.draw(o, limits)), nil
	case "mermaid":
		return renderMermaid(g.draw(o, limits)), nil
	}
	return "", hive.Problem{
		Message: fmt.Sprintf("%q is not a format", format),
		Hint:    cmp.Or(hive.DidYouMean(format, []string{"text", "json", "dot", "mermaid"}), "write text, json, dot or mermaid"),
	}
}

func renderText(o Order, limits []Limit) string {
	var b strings.Builder
	// Nodes that wait for the same share an entry.
	section := func(title string, names []string, waits map[string][]string) {
		b.WriteString(title + "\n")
		var alike hive.Gathering[string]
		for _, name := range names {
			var groups []string
			for _, group := range waits[name] {
				groups = append(groups, hive.Printable(group))
			}
			alike.Add(strings.Join(groups, "; "), name)
		}
		for _, groups := range alike.Keys {
			title, isCount := hive.Title(alike.Names[groups])
			if all := hive.List(alike.Names[groups]); hive.WidthOf("  "+all+"  after "+groups) < hive.LineWidth {
				title, isCount = all, false
			}
			indent := 2
			if groups != "" {
				b.WriteString(hive.Fold("  "+title+"  after ", groups, 4))
				indent = 4
			}
			if groups == "" || isCount {
				b.WriteString(hive.Fold(strings.Repeat(" ", indent), hive.List(alike.Names[groups]), indent))
			}
		}
	}
	for depth, layer := range o.Layers {
		section(layerTitle(depth), layer, o.Waits)
	}
	if len(o.Relays) > 0 {
		section("not selected, but passing order on", o.Relays, o.Waits)
	}
	for _, limit := range limits {
		section("limit: "+limit.brief(), limit.Members, nil)
	}
	for index, wave := range o.Waves {
		section(waveTitle(index), wave, nil)
	}
	return b.String()
}

func layerTitle(depth int) string { return fmt.Sprintf("layer %d", depth+1) }
func waveTitle(index int) string  { return fmt.Sprintf("wave %d", index+1) }

func renderJSON(o Order, limits []Limit) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	// An empty list is written as [], so that no reader has to allow for null.
	err := encoder.Encode(struct {
		Layers [][]string          `json:"layers"`
		Groups []Group             `json:"groups"`
		Waits  map[string][]string `json:"waits"`
		Relays []string            `json:"relays,omitempty"`
		Limits []Limit             `json:"limits,omitempty"`
		Waves  [][]string          `json:"waves,omitempty"`
	}{append([][]string{}, o.Layers...), append([]Group{}, o.Groups...), o.Waits, o.Relays, limits, o.Waves})
	return b.String(), err
}
