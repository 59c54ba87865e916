package plan

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"waggle/graph"
	"waggle/hive"
)

var waveSize = regexp.MustCompile(`^([1-9][0-9]{0,6})(%?)$`)

func (s Settings) inWaves() bool { return s.Waves != "" || !s.Canary.IsZero() }

// waveSizes reads --waves, and gives how many of all the nodes are done after each wave.
// It gives nothing for a text that is not of that form.
func waveSizes(text string, all int) []int {
	var sizes []int
	last := map[string]int{}
	for word := range strings.SplitSeq(text, ",") {
		var size int
		var unit string
		if parts := waveSize.FindStringSubmatch(word); parts != nil {
			size, _ = strconv.Atoi(parts[1]) // The pattern allows only a small number.
			unit = parts[2]
		}
		if size <= last[unit] || last["%"] == 100 || unit == "%" && size > 100 {
			return nil
		}
		if last[unit] = size; unit == "%" {
			size = (size*all + 99) / 100
		}
		sizes = append(sizes, min(size, all))
	}
	return sizes
}

// Waves gives the nodes of each wave, in the order of their layers, or nothing for a run
// without waves. The plan must be valid. codegen/runtime/hive/waves.awk does the same for a script.
func (p Plan) Waves() [][]string {
	if !p.Settings.inWaves() {
		return nil
	}
	layered := slices.Concat(p.Layers...)
	weight := func(name string) int {
		if p.lookOf(p.Nodes[name]).Idle {
			return 0
		}
		return 1
	}
	canaries, _ := p.canaries()
	waitsFor, awaitedBy := p.edges()

	waveOf, total, placed := map[string]int{}, 0, 0
	for _, name := range layered {
		total += weight(name)
	}
	for name := range p.reach(canaries, waitsFor) {
		waveOf[name], placed = 1, placed+weight(name)
	}
	count, sizes := min(placed, 1), waveSizes(cmp.Or(p.Settings.Waves, "1"), total)
	sizes = append(sizes[min(count, len(sizes)):], total)

	// A node that may be offline goes last, so that no other wave waits for it.
	lagging := p.reach(slices.DeleteFunc(slices.Clone(layered), func(name string) bool { return !p.Nodes[name].Optional }), awaitedBy)
	var early, late []string
	for _, name := range layered {
		if waveOf[name] == 0 && lagging[name] {
			late = append(late, name)
		} else if waveOf[name] == 0 {
			early = append(early, name)
		}
	}
	line := append(early, late...)
	for _, size := range sizes {
		if placed < size {
			count++
		}
		for ; placed < size; line = line[1:] {
			waveOf[line[0]], placed = count, placed+weight(line[0])
		}
	}
	count = max(count, 1)
	for _, name := range line {
		waveOf[name] = count
	}
	waves := make([][]string, count)
	for _, name := range layered {
		waves[waveOf[name]-1] = append(waves[waveOf[name]-1], name)
	}
	return waves
}

// CheckCanary reports why Settings.Canary selects none of the plan's nodes, if so.
func (p Plan) CheckCanary() error {
	_, err := p.canaries()
	return err
}

// canaries gives the nodes that Settings.Canary names.
func (p Plan) canaries() ([]string, error) {
	if p.Settings.Canary.IsZero() {
		return nil, nil
	}
	selector, err := graph.ParseSelector(p.Settings.Canary.String())
	if err != nil {
		return nil, fmt.Errorf("--canary: %w", err)
	}
	held := hive.Hive{Names: slices.Sorted(maps.Keys(p.Nodes)), Nodes: map[string]hive.Node{}}
	for name, n := range p.Nodes {
		held.Nodes[name] = hive.Node{Name: name, Tags: n.Tags}
	}
	names, err := selector.Select(held)
	if err != nil {
		return nil, fmt.Errorf("--canary: %w", err)
	}
	return names, nil
}

// A vertex is a node, a relay, or a group between them.
type vertex struct {
	name    string
	isGroup bool
}

type edges map[vertex][]vertex

func (p Plan) edges() (waitsFor, awaitedBy edges) {
	waitsFor, awaitedBy = edges{}, edges{}
	link := func(waiter, awaited vertex) {
		waitsFor[waiter], awaitedBy[awaited] = append(waitsFor[waiter], awaited), append(awaitedBy[awaited], waiter)
	}
	for _, group := range p.Groups {
		for _, member := range group.Members {
			link(vertex{group.Name, true}, vertex{name: member})
		}
	}
	after := map[string][]string{}
	maps.Copy(after, p.Relays)
	for name, n := range p.Nodes {
		after[name] = n.After
	}
	for name, groups := range after {
		for _, group := range groups {
			link(vertex{name: name}, vertex{group, true})
		}
	}
	return waitsFor, awaitedBy
}

// reach gives those nodes, and all that the edges lead to from them.
func (p Plan) reach(from []string, along edges) map[string]bool {
	seen, nodes := map[vertex]bool{}, map[string]bool{}
	var visit func(vertex)
	visit = func(v vertex) {
		if seen[v] {
			return
		}
		seen[v] = true
		if _, isNode := p.Nodes[v.name]; isNode && !v.isGroup {
			nodes[v.name] = true
		}
		for _, next := range along[v] {
			visit(next)
		}
	}
	for _, name := range from {
		visit(vertex{name: name})
	}
	return nodes
}

// waveLines tells people of the waves, and of what happens between them.
func (p Plan) waveLines(isVerbose bool) []string {
	var lines []string
	for index, wave := range p.Waves() {
		lines = append(lines, fmt.Sprintf("Wave %d: %s", index+1, hive.Roster(wave, isVerbose)))
	}
	if p.Settings.Soak != "" && len(lines) > 1 {
		lines = append(lines, "Each wave but the last must stay well for "+p.Settings.Soak+".")
	}
	if p.Settings.RollbackOnFailure {
		lines = append(lines, "A failure takes back every node that the run has changed.")
	}
	return lines
}
