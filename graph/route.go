package graph

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"waggle/hive"
)

const maxHops = 16

// Login is one ssh login on the way to a node.
type Login struct {
	// ID is "node NAME" for a node's own login, and "hop ADDRESS", followed by
	// the way there, for any other. Routes that share a login share its ID.
	ID string `json:"id"`
	// Node is the node that this machine is, if any.
	Node string `json:"node,omitempty"`
	// Host has no brackets. User and Port are set only if the hive sets them.
	Host string `json:"host"`
	User string `json:"user,omitempty"`
	Port int    `json:"port,omitempty"`
	// Options are separate arguments for ssh, without -J and ProxyJump.
	Options []hive.Arg `json:"options,omitempty"`
	// HostKey is "TYPE BASE64", without a comment.
	HostKey string `json:"hostKey,omitempty"`
	// Via is the ID of the login before this one.
	Via string `json:"via,omitempty"`
	// Twin is set when the hive also reaches this host and port by another
	// route, where it may be another machine with another key.
	Twin bool `json:"twin,omitempty"`
}

// Address gives [USER@]HOST[:PORT], for people.
func (l Login) Address() string {
	text := l.Host
	if l.Port != 0 {
		text = net.JoinHostPort(text, strconv.Itoa(l.Port))
	}
	if l.User != "" {
		text = l.User + "@" + text
	}
	return text
}

// Route gives the logins that lead to a node: the outermost hop first, its own
// last. A node that is unread or has no targetHost has none.
func (g *Graph) Route(node string) []Login {
	var route []Login
	for login, ok := g.logins[nodeID(node)]; ok; login, ok = g.logins[login.Via] {
		route = append(route, login)
	}
	slices.Reverse(route)
	return route
}

func nodeID(name string) string { return "node " + name }

func inHive(h hive.Hive, name string) bool {
	_, found := slices.BinarySearch(h.Names, name)
	return found
}

// An approach is what one node's own options say about its route: it lies
// behind jumpNode, or behind hops, or neither.
type approach struct {
	sshOptions
	jumpNode string
}

func readApproach(h hive.Hive, name string, n hive.Node) (approach, error) {
	if n.TargetHost == "" {
		return approach{}, nil
	}
	options, err := readSSHOptions(n.SSHOptions)
	if err != nil {
		return approach{}, placed(err, name, "sshOptions")
	}
	a := approach{sshOptions: options}
	switch {
	case n.JumpHost == "" || n.JumpHost == name:
	case options.proxy != "":
		err = hive.Problem{Message: fmt.Sprintf("%q in deployment.sshOptions sets a route too", options.proxy), Hint: "keep one of the two"}
	case inHive(h, n.JumpHost):
		a.jumpNode = n.JumpHost
	default:
		a.hops = make([]address, 1)
		a.hops[0], err = parseAddress(n.JumpHost)
	}
	if err != nil {
		return approach{}, placed(err, name, "jumpHost")
	}
	return a, nil
}

// A router works out the logins of a hive.
type router struct {
	hive       hive.Hive
	approaches map[string]approach
	// atHost holds the sorted nodes that have each targetHost.
	atHost map[string][]string
	logins map[string]Login
	// depths holds the number of logins on the route that ends in each login.
	depths map[string]int
	// visited holds the nodes whose route is being, or has been, worked out.
	visited  map[string]bool
	problems []error
}

// resolveRoutes gives every login by its ID. A node with a faulty route has
// none, and neither have those behind it, which are not reported again.
func resolveRoutes(h hive.Hive) (map[string]Login, []error) {
	r := router{
		hive: h, approaches: map[string]approach{}, atHost: map[string][]string{},
		logins: map[string]Login{}, depths: map[string]int{}, visited: map[string]bool{},
	}
	for _, name := range h.Names {
		n := h.Nodes[name]
		if a, err := readApproach(h, name, n); err != nil {
			r.problems = append(r.problems, err)
		} else if _, host := n.Destination(); n.TargetHost != "" {
			r.approaches[name] = a
			r.atHost[host] = append(r.atHost[host], name)
		}
	}
	for _, name := range h.Names {
		r.addNode(name, nil)
	}
	r.markTwins()
	return r.logins, r.problems
}

func (r *router) report(node, option, message, hint string) {
	r.problems = append(r.problems, placed(hive.Problem{Message: message, Hint: hint}, node, option))
}

// addNode adds the logins of a node's route. The nodes in behind wait for it.
func (r *router) addNode(name string, behind []string) {
	a, routable := r.approaches[name]
	if !routable || r.visited[name] {
		return
	}
	r.visited[name] = true
	via, option := "", "sshOptions"
	if a.jumpNode != "" {
		if !r.addJumpNode(name, a.jumpNode, append(behind, name)) {
			return
		}
		via, option = nodeID(a.jumpNode), "jumpHost"
	}
	if hops := r.depths[via] + len(a.hops); hops > maxHops {
		r.report(name, option, fmt.Sprintf("the route has %d hops, and the limit is %d", hops, maxHops), "reach the node by a shorter route, or deploy from a machine nearer to it")
		return
	}
	for _, hop := range a.hops {
		via = r.addHop(hop, a.config, via)
	}
	n := r.hive.Nodes[name]
	user, host := n.Destination()
	r.add(Login{ID: nodeID(name), Node: name, Host: host, User: user, Port: n.TargetPort, Options: a.args, HostKey: bareKey(n), Via: via})
}

// addJumpNode adds the route of a node's jumpHost, and reports whether it has one.
func (r *router) addJumpNode(name, jump string, behind []string) bool {
	r.addNode(jump, behind)
	if _, routed := r.logins[nodeID(jump)]; routed {
		return true
	}
	if n, read := r.hive.Nodes[jump]; !read {
		r.report(name, "jumpHost", fmt.Sprintf("the options of %q have not been read", jump), "")
	} else if n.TargetHost == "" {
		r.report(name, "jumpHost", fmt.Sprintf("%q cannot be logged in to: its targetHost is null", jump), "give that node a targetHost, or write the hop as [user@]host[:port]")
	} else if start := slices.Index(behind, jump); start >= 0 {
		var loop []string
		for _, node := range slices.Concat([]string{name}, behind[start:]) {
			loop = append(loop, hive.Printable(node))
		}
		r.report(name, "jumpHost", "the route is a loop: "+strings.Join(loop, " -> "), "set jumpHost = null on the node that is reached directly")
	}
	return false
}

func (r *router) addHop(hop address, config hive.Arg, via string) string {
	login := Login{ID: "hop " + hop.String(), Host: hop.host, User: hop.user, Port: hop.port, Via: via}
	if config != nil {
		login.ID += fmt.Sprintf(" with %q", config)
		login.Options = []hive.Arg{{"-F"}, config}
	}
	if via != "" {
		login.ID += " via " + via
	}
	if _, known := r.logins[login.ID]; !known {
		login.Node = r.identify(hop, r.logins[via])
		// Another port of a node's address may be forwarded to another machine.
		if n := r.hive.Nodes[login.Node]; hop.port == 0 || n.TargetPort == 0 || hop.port == n.TargetPort {
			login.HostKey = bareKey(n)
		}
		r.add(login)
	}
	return login.ID
}

func (r *router) add(login Login) {
	r.logins[login.ID], r.depths[login.ID] = login, r.depths[login.Via]+1
}

// identify gives the node that a hop is, if any. Of several with its address,
// one on the same port is preferred, and then one behind the same machine.
func (r *router) identify(hop address, previous Login) string {
	if inHive(r.hive, hop.host) {
		return hop.host
	}
	best, bestScore := "", -1
	for _, name := range r.atHost[hop.host] {
		a, score := r.approaches[name], 0
		if effectivePort(r.hive.Nodes[name].TargetPort) == effectivePort(hop.port) {
			score += 2
		} else if slices.Contains(a.hops, hop) {
			// This is a guest on another port of the hop, not the hop itself.
			continue
		}
		before := a.jumpNode
		if len(a.hops) > 0 {
			before = a.hops[len(a.hops)-1].host
		}
		if before == previous.Host || before != "" && before == previous.Node {
			score++
		}
		if score > bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

func effectivePort(port int) int { return cmp.Or(port, 22) }

func bareKey(n hive.Node) string {
	fields := strings.Fields(n.HostKey)
	return strings.Join(fields[:min(2, len(fields))], " ")
}

func (r *router) markTwins() {
	endpoint := func(l Login) address { return address{host: l.Host, port: effectivePort(l.Port)} }
	origins, twins := map[address]string{}, map[address]bool{}
	for _, login := range r.logins {
		origin := r.origin(login)
		if other, seen := origins[endpoint(login)]; seen && other != origin {
			twins[endpoint(login)] = true
		}
		origins[endpoint(login)] = origin
	}
	for id, login := range r.logins {
		login.Twin = twins[endpoint(login)]
		r.logins[id] = login
	}
}

// origin names the place from which a login is made. Via will not do, as two
// ways of logging in to one jump host lead to the same network.
func (r *router) origin(login Login) string {
	previous, jumps := r.logins[login.Via]
	switch {
	case !jumps && login.ID == nodeID(login.Node):
		return r.approaches[login.Node].proxyCommand
	case !jumps:
		return ""
	case previous.Node != "":
		return nodeID(previous.Node)
	}
	return fmt.Sprintf("hop %s %d from %s", previous.Host, effectivePort(previous.Port), r.origin(previous))
}
