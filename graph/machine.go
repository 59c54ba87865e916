package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"waggle/hive"
)

// These options of ssh can lead one host and port to different machines.
const steeringFlags = "BbFP"

var steeringKeywords = []string{"bindaddress", "bindinterface", "hostname", "proxycommand", "tag"}

// SharedMachines gives a hive.Problem for each set of these nodes that have one
// host, port, route and profile. Who logs in makes no difference: a machine has one system.
func (g *Graph) SharedMachines(nodes []string) []error {
	var ways []string
	nodesOn := map[string][]string{}
	for _, name := range nodes {
		way := g.Machine(name) + g.places[name]
		if nodesOn[way] = append(nodesOn[way], name); way != g.places[name] && len(nodesOn[way]) == 2 {
			ways = append(ways, way)
		}
	}
	var problems []error
	for _, way := range ways {
		names, replaced := nodesOn[way], "system"
		hint := "correct deployment.targetHost, or pick one of them with --on; if they are different machines, give each an alias in your ssh config"
		if g.places[names[0]] != "" {
			replaced, hint = "profile", "give one of the profiles another name, user or profilePath; or "+hint
		}
		problems = append(problems, hive.Problem{
			Message: fmt.Sprintf("%s have the same targetHost (%s), port and route, so each would replace the other's %s",
				listed(names), hive.Printable(g.logins[nodeID(names[0])].Host), replaced),
			Hint: hint,
		})
	}
	return problems
}

// Machine gives a text that is the same for nodes with one host, port and route.
func (g *Graph) Machine(node string) (way string) {
	for _, login := range g.Route(node) {
		way += destinationOf(login)
	}
	return way
}

// Mates gives, sorted, the other parts on a node's machine. Two systems with one address are
// no mates: either they are a mistake, or the user's ssh config tells them apart.
func (g *Graph) Mates(node string) []string {
	if len(g.sharers[node]) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.sharers[node]), func(name string) bool { return g.places[name] == g.places[node] })
}

// addSharers fills g.sharers, with the nodes on each machine that has a profile.
func (g *Graph) addSharers(h hive.Hive) {
	g.sharers = map[string][]string{}
	if !slices.ContainsFunc(h.Names, func(name string) bool { return g.places[name] != "" }) {
		return
	}
	nodesOn := map[string][]string{}
	for _, name := range h.Names {
		if h.Nodes[name].TargetHost != "" {
			way := g.Machine(name)
			nodesOn[way] = append(nodesOn[way], name)
		}
	}
	for _, names := range nodesOn {
		for _, name := range names {
			g.sharers[name] = names
		}
	}
}

// destinationOf is the same for two logins that, from one place, reach one machine.
func destinationOf(l Login) string {
	// Resolve has read these options once, so they hold no fault.
	flags, _ := splitFlags(l.Options)
	var port string
	var steering []string
	for _, flag := range flags {
		var keyword, value string
		if flag.letter == 'o' {
			keyword, value = cutKeyword(flag.value)
		}
		switch {
		// ssh takes the first port, and is given the options before targetPort.
		case flag.letter == 'p':
			port = cmp.Or(port, flag.value)
		case keyword == "port":
			port = cmp.Or(port, value)
		case slices.Contains(steeringKeywords, keyword):
			steering = append(steering, keyword+"="+value)
		case strings.IndexByte(steeringFlags, flag.letter) >= 0:
			steering = append(steering, flag.String())
		}
	}
	return fmt.Sprintf("%q %q %q\n", strings.ToLower(l.Host), cmp.Or(port, strconv.Itoa(effectivePort(l.Port))), steering)
}
