package graph

import (
	"fmt"
	"slices"
	"strings"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/graph/traverse"

	"waggle/hive"
)

// sortVertices fills g.sorted, and gives one cycle for each knot of nodes that
// wait for each other. Listing them all would take exponential time.
func (g *Graph) sortVertices() []error {
	directed := simple.NewDirectedGraph()
	for vertex := range g.needs {
		directed.AddNode(simple.Node(vertex))
	}
	for vertex, needs := range g.needs {
		for _, needed := range needs {
			directed.SetEdge(simple.Edge{F: simple.Node(vertex), T: simple.Node(needed)})
		}
	}
	// Tarjan's components come in reverse topological order, though not always
	// the same one: no result may depend on more than that.
	var knots [][]int
	for _, component := range topo.TarjanSCC(directed) {
		var vertices []int
		for _, vertex := range component {
			vertices = append(vertices, int(vertex.ID()))
		}
		g.sorted = append(g.sorted, vertices...)
		if len(vertices) > 1 {
			slices.Sort(vertices)
			knots = append(knots, vertices)
		}
	}
	slices.SortFunc(knots, slices.Compare)
	var problems []error
	for _, knot := range knots {
		problems = append(problems, g.cycleProblem(g.shortestCycle(knot)))
	}
	return problems
}

// shortestCycle gives nodes and groups in turn, from the knot's first node back
// to it. Starting there matters: of the nodes that a shared rule of their own
// matches, only the first is sure to be left out of its group (see without).
func (g *Graph) shortestCycle(knot []int) []int {
	start := knot[0]
	reachedFrom := map[int]int{}
	walk := traverse.BreadthFirst{Traverse: func(edge gonum.Edge) bool {
		next := int(edge.To().ID())
		if _, reached := reachedFrom[next]; reached || !holds(knot, next) {
			return false
		}
		reachedFrom[next] = int(edge.From().ID())
		return true
	}}
	walk.Walk(sortedEdges(g.needs), simple.Node(start), nil)
	cycle := []int{start}
	for vertex := reachedFrom[start]; vertex != start; vertex = reachedFrom[vertex] {
		cycle = append(cycle, vertex)
	}
	cycle = append(cycle, start)
	slices.Reverse(cycle)
	return cycle
}

// sortedEdges lets gonum walk Graph.needs in its order. gonum's own graphs keep
// their edges in maps, and would give another of several equal cycles each time.
type sortedEdges [][]int

func (e sortedEdges) From(vertex int64) gonum.Nodes {
	var needs []gonum.Node
	for _, needed := range e[vertex] {
		needs = append(needs, simple.Node(needed))
	}
	return iterator.NewOrderedNodes(needs)
}

func (sortedEdges) Edge(from, to int64) gonum.Edge {
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

func (g *Graph) cycleProblem(cycle []int) hive.Problem {
	label := func(i int) string { return hive.Printable(g.labels[cycle[i]]) }
	path, edges := []string{label(0)}, ""
	for i := 2; i < len(cycle); i += 2 {
		path = append(path, label(i))
		edges += fmt.Sprintf("\n  %s waits for %s (%s)", label(i-2), label(i), label(i-1))
	}
	hint := `remove one of these rules from deployment.dependsOn, or narrow it with "!NAME"`
	if len(path) == 2 {
		hint = "a node cannot wait for itself: remove its name from its deployment.dependsOn"
	}
	return hive.Problem{Message: "dependency cycle: " + strings.Join(path, " -> ") + edges, Hint: hint}
}
