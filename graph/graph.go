// Package graph decides which nodes of a hive are meant, in what order they go
// and by what route each is reached. It does no I/O, and its results depend on
// nothing but the hive.
//
// A node never waits for another directly, but for a group: the nodes that one
// rule matches. A rule that thousands share thus costs an edge for each waiter
// and each member, not one for each pair.
package graph

import (
	"errors"
	"fmt"
	"slices"

	"waggle/hive"
)

// Graph is a hive's dependencies, routes and limits, known to be free of cycles.
type Graph struct {
	// A vertex below len(names) is a node; the others are groups.
	names []string
	// labels holds each vertex's name.
	labels []string
	// needs holds, sorted, a node's groups and a group's members.
	needs [][]int
	// sorted holds every vertex after all that it needs.
	sorted []int
	logins map[string]Login
	// sites holds the node that each one's paths are copied by way of, if any.
	sites map[string]string
	// places holds the hive.Node.Place of each node that is not a system.
	places map[string]string
	// limits holds those that can bind, sorted by name.
	limits []Limit
	// sharers holds, sorted, all the nodes on each node's machine, in a hive that has profiles.
	sharers map[string][]string
}

// Resolve validates the nodes that have been read, and works out their routes,
// dependencies and limits. Its error joins a hive.Problem for every fault. An
// unread node waits for nothing, and may hold any tag.
func Resolve(h hive.Hive) (*Graph, error) {
	g := &Graph{names: h.Names, labels: slices.Clone(h.Names), needs: make([][]int, len(h.Names))}
	g.places = map[string]string{}
	var problems []error
	for _, name := range h.Names {
		if n, read := h.Nodes[name]; read {
			if place := n.Place(); place != "" {
				g.places[name] = place
			}
			problems = append(problems, n.Validate())
		}
	}
	var routeProblems []error
	g.logins, routeProblems = resolveRoutes(h)
	problems = append(problems, routeProblems...)
	problems = append(problems, g.addSites(h)...)
	problems = append(problems, checkHooks(h)...)
	x := newIndex(h)
	problems = append(problems, g.addDependencies(h, x)...)
	problems = append(problems, g.addLimits(h, x)...)
	g.addImpliedEdges()
	g.makeGroupNamesUnique()
	problems = append(problems, g.sortVertices()...)
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	g.addSharers(h)
	return g, nil
}

func (g *Graph) isNode(vertex int) bool { return vertex < len(g.names) }

func (g *Graph) node(name string) (int, bool) { return slices.BinarySearch(g.names, name) }

func (g *Graph) addGroup(name string, members []int) int {
	g.labels, g.needs = append(g.labels, name), append(g.needs, members)
	return len(g.labels) - 1
}

// addImpliedEdges makes each node wait for the nodes on its route and for its site, but
// for those whose own dependsOn asks for the opposite order.
func (g *Graph) addImpliedEdges() {
	declared := slices.Clone(g.needs)
	groupOf := map[string]int{}
	for node, name := range g.names {
		waits, awaited := slices.Clone(declared[node]), map[int]bool{node: true}
		await := func(role, other string) {
			first, isNode := g.node(other)
			if !isNode || awaited[first] || slices.ContainsFunc(declared[first], func(group int) bool { return holds(declared[group], node) }) {
				return
			}
			if _, made := groupOf[role+other]; !made {
				groupOf[role+other] = g.addGroup(role+other, []int{first})
			}
			waits, awaited[first] = append(waits, groupOf[role+other]), true
		}
		for _, login := range g.Route(name) {
			await("jump host ", login.Node)
		}
		await("copy via ", g.sites[name])
		slices.Sort(waits)
		g.needs[node] = slices.Compact(waits)
	}
}

// makeGroupNamesUnique is needed because a node or a tag may itself be called
// "jump host a" or "db except db-1".
func (g *Graph) makeGroupNamesUnique() {
	taken := map[string]bool{}
	for group := len(g.names); group < len(g.labels); group++ {
		name := g.labels[group]
		for n := 2; taken[g.labels[group]]; n++ {
			g.labels[group] = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[g.labels[group]] = true
	}
}

// placed gives a problem of this package the node and the option it stands in.
func placed(err error, node, option string) hive.Problem {
	problem := hive.Problem{Message: err.Error()}
	errors.As(err, &problem)
	problem.Node, problem.Option = node, "deployment."+option
	return problem
}
