package graph

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"waggle/hive"
)

// A box names its nodes in at most this many rows and columns, and counts the rest.
const (
	boxRows    = 10
	boxColumns = 4
)

// A picture is an order, cut down to what is worth drawing. Its texts are
// printable, but not yet escaped for any format.
type picture struct {
	shapes []shape
	// layers holds the shapes at each depth. Relays and junctions are in none.
	layers [][]int
	arrows []arrow
}

type shapeKind int

const (
	plainBox shapeKind = iota
	jumpHostBox
	relayBox
	// A junction stands for a rule between several boxes and several others,
	// which would else take an arrow for each pair.
	junction
)

type shape struct {
	kind  shapeKind
	lines []string
}

// An arrow leads from what goes first to what waits for it.
type arrow struct {
	from, to int
	rules    []string
}

// A box is nodes that the order, the routes, the limits and the waves do not tell apart.
type box struct {
	nodes []string
	kind  shapeKind
	via   string
	waits []string
	notes []string
}

// A bundle is the boxes that some rules make a box wait for.
type bundle struct {
	rules []string
	from  []int
}

func (g *Graph) draw(o Order, limits []Limit) picture {
	var p picture
	var boxes []box
	boxes, p.layers = g.boxes(o, limits)
	boxOf := map[string]int{}
	for i, b := range boxes {
		p.shapes = append(p.shapes, shape{b.kind, b.lines()})
		for _, name := range b.nodes {
			boxOf[name] = i
		}
	}
	r := reducer{boxes: boxes, members: map[string][]int{}, behind: map[string]*big.Int{}}
	for _, group := range o.Groups {
		var members []int
		for _, name := range group.Members {
			members = append(members, boxOf[name])
		}
		slices.Sort(members)
		r.members[group.Name] = slices.Compact(members)
	}

	var bundles []bundle
	waiters := map[string][]int{}
	for i, b := range boxes {
		for _, bundle := range r.bundles(b) {
			key := bundle.key()
			if waiters[key] == nil {
				bundles = append(bundles, bundle)
			}
			waiters[key] = append(waiters[key], i)
		}
	}
	for _, bundle := range bundles {
		p.connect(bundle, waiters[bundle.key()])
	}
	return p
}

// boxes puts the nodes of an order in boxes, and gives the boxes of each layer too.
func (g *Graph) boxes(o Order, limits []Limit) ([]box, [][]int) {
	notesOn := map[string][]string{}
	for _, limit := range limits {
		for _, name := range limit.Members {
			notesOn[name] = append(notesOn[name], "("+limit.brief()+")")
		}
	}
	for index, wave := range o.Waves {
		for _, name := range wave {
			notesOn[name] = append(notesOn[name], "("+waveTitle(index)+")")
		}
	}
	groupsOf := map[string][]int{}
	for i, group := range o.Groups {
		for _, name := range group.Members {
			groupsOf[name] = append(groupsOf[name], i)
		}
	}
	via, isHop := map[string]string{}, map[string]bool{}
	for _, name := range slices.Concat(o.Layers...) {
		var hops []string
		route := g.Route(name)
		for _, hop := range route[:max(len(route)-1, 0)] {
			isHop[hop.Node] = true
			hops = append(hops, hive.Printable(cmp.Or(hop.Node, hop.Host)))
		}
		via[name] = strings.Join(hops, ", ")
	}

	var boxes []box
	layers := make([][]int, len(o.Layers)+1)
	found := map[string]int{}
	for depth, names := range append(slices.Clone(o.Layers), o.Relays) {
		for _, name := range names {
			b := box{via: via[name], waits: o.Waits[name], notes: notesOn[name]}
			if depth == len(o.Layers) {
				b.kind = relayBox
			} else if isHop[name] {
				b.kind = jumpHostBox
			}
			key := fmt.Sprintf("%d %q %q %q %v", b.kind, b.via, b.waits, b.notes, groupsOf[name])
			if _, known := found[key]; !known {
				found[key] = len(boxes)
				layers[depth], boxes = append(layers[depth], len(boxes)), append(boxes, b)
			}
			boxes[found[key]].nodes = append(boxes[found[key]].nodes, name)
		}
	}
	return boxes, layers[:len(o.Layers)]
}

func (b box) lines() []string {
	var names, lines []string
	for _, name := range b.nodes[:min(len(b.nodes), boxRows*boxColumns)] {
		names = append(names, hive.Printable(name))
	}
	for row := range slices.Chunk(names, (len(names)+boxRows-1)/boxRows) {
		lines = append(lines, strings.Join(row, ", "))
	}
	if more := len(b.nodes) - len(names); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	if b.via != "" {
		lines = append(lines, "(via "+b.via+")")
	}
	lines = append(lines, b.notes...)
	if b.kind == relayBox {
		lines = append(lines, "(not selected)")
	}
	return lines
}

func (b bundle) key() string { return fmt.Sprintf("%q %v", b.rules, b.from) }

func (p *picture) connect(b bundle, waiters []int) {
	if len(b.from) > 1 && len(b.from)*len(waiters) > 3 {
		hub := len(p.shapes)
		p.shapes = append(p.shapes, shape{junction, b.rules})
		for _, from := range b.from {
			p.arrows = append(p.arrows, arrow{from: from, to: hub})
		}
		b = bundle{from: []int{hub}}
	}
	for _, from := range b.from {
		for _, to := range waiters {
			p.arrows = append(p.arrows, arrow{from, to, b.rules})
		}
	}
}
