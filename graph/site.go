package graph

import (
	"fmt"
	"slices"

	"waggle/hive"
)

// Site gives the node by way of which a node's store paths are copied, or "".
func (g *Graph) Site(node string) string { return g.sites[node] }

// addSites works out each node's deployment.copyVia. So that the defaults can set it,
// the named node itself and the hops on the way to it do without.
func (g *Graph) addSites(h hive.Hive) (problems []error) {
	g.sites = map[string]string{}
	for _, name := range h.Names {
		site := h.Nodes[name].CopyVia.Node
		if site == "" || h.Nodes[name].TargetHost == "" {
			continue
		}
		switch other, isRead := h.Nodes[site]; {
		case !inHive(h, site):
			problems = append(problems, placed(hive.Problem{Message: fmt.Sprintf("the hive has no node %q", site), Hint: hive.DidYouMean(site, h.Names)}, name, "copyVia.node"))
		case isRead && other.TargetHost == "":
			problems = append(problems, placed(hive.Problem{
				Message: fmt.Sprintf("%q cannot be logged in to: its targetHost is null", site), Hint: "give that node a targetHost, or name another",
			}, name, "copyVia.node"))
		case isRead && !slices.ContainsFunc(g.Route(site), func(login Login) bool { return login.Node == name }):
			g.sites[name] = site
		}
	}
	return problems
}
