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
		if err := checkVisit(h, site); err != nil {
			problems = append(problems, placed(err, name, "copyVia.node"))
		} else if _, isRead := h.Nodes[site]; isRead && !slices.ContainsFunc(g.Route(site), func(login Login) bool { return login.Node == name }) {
			g.sites[name] = site
		}
	}
	return problems
}

// checkHooks finds the hooks that are to run on a node which cannot be logged in to.
func checkHooks(h hive.Hive) (problems []error) {
	for _, name := range h.Names {
		for option, hook := range h.Nodes[name].Hooks.ByOption() {
			if hook.Node == "" || hook.Node == name {
				continue
			}
			if err := checkVisit(h, hook.Node, "deployer", "target"); err != nil {
				problems = append(problems, placed(err, name, option+".on"))
			}
		}
	}
	return problems
}

// checkVisit says why another node's job could not log in to this one. The option may also take the other words.
func checkVisit(h hive.Hive, name string, otherWords ...string) error {
	switch n, isRead := h.Nodes[name]; {
	case !inHive(h, name):
		return hive.Problem{Message: fmt.Sprintf("the hive has no node %q", name), Hint: hive.DidYouMean(name, slices.Concat(otherWords, h.Names))}
	case isRead && n.TargetHost == "":
		return hive.Problem{Message: fmt.Sprintf("%q cannot be logged in to: its targetHost is null", name), Hint: "give that node a targetHost, or name another"}
	}
	return nil
}
