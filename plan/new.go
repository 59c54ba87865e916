package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"waggle/graph"
	"waggle/hive"
)

// Input is what a plan is made from.
type Input struct {
	Settings Settings
	Hive     hive.Hive
	Graph    *graph.Graph
	Order    graph.Order
	// Systems is nil for a run that moves no system.
	Systems map[string]hive.System
	// Failures says why each node that lacks a system does.
	Failures map[string]string
	// Local makes a plan for this machine, which has no route and no peers.
	Local bool
	// Witnesses makes every other node a peer, for a run that may need their histories.
	Witnesses bool
}

// New makes a plan whose nodes have not been looked at.
func New(in Input) Plan {
	p := Plan{
		Version: Version, Kind: Kind, Settings: in.Settings,
		Layers: in.Order.Layers, Groups: in.Order.Groups,
		Nodes: map[string]Node{}, Peers: map[string]Node{}, Relays: map[string][]string{},
	}
	// Without --on this fails, and the zero selector explains no node.
	selector, _ := graph.ParseSelector(in.Settings.On)
	selected := slices.Sorted(slices.Values(slices.Concat(p.Layers...)))
	built, keyed := map[string]bool{}, keysByMachine(in)
	jumpHosts := in.jumpHosts()
	for _, name := range selected {
		n := newNode(in, name)
		n.SelectedBy, n.IsJumpHost = selector.Why(in.Hive.Nodes[name]), jumpHosts[name]
		for _, key := range keyed[in.machineOf(name)] {
			if !slices.ContainsFunc(n.Keys, func(own hive.Key) bool { return own.Path == key }) {
				n.OtherKeys = append(n.OtherKeys, key)
			}
		}
		p.Nodes[name] = n
		for _, tool := range n.Tools {
			built[tool] = true
		}
	}
	for _, relay := range in.Order.Relays {
		p.Relays[relay] = in.Order.Waits[relay]
	}
	if !in.Local {
		p.addSurroundings(in, selected, slices.Sorted(maps.Keys(built)))
	}
	for _, name := range in.Hive.Names {
		if !p.holds(name) {
			p.Others = append(p.Others, name)
		}
	}
	return p
}

func (in Input) jumpHosts() map[string]bool {
	if in.Local {
		return nil
	}
	hosts := map[string]bool{}
	for _, name := range in.Hive.Names {
		for _, login := range in.Graph.Route(name) {
			hosts[login.Node] = hosts[login.Node] || login.Node != name
		}
	}
	return hosts
}

// machineOf gives a text that is the same for the parts on one machine.
func (in Input) machineOf(name string) string {
	if n := in.Hive.Nodes[name]; in.Local || n.TargetHost == "" {
		return "node " + n.WrittenOn()
	}
	return in.Graph.Machine(name)
}

// keysByMachine gives the paths of all keys on each machine.
func keysByMachine(in Input) map[string][]string {
	paths := map[string][]string{}
	for _, name := range in.Hive.Names {
		if keys := in.Hive.Nodes[name].Keys; len(keys) > 0 {
			machine := in.machineOf(name)
			for _, key := range keys {
				paths[machine] = append(paths[machine], key.Path)
			}
		}
	}
	return paths
}

// holds reports whether a node is selected or a peer.
func (p Plan) holds(name string) bool {
	_, isSelected := p.Nodes[name]
	_, isPeer := p.Peers[name]
	return isSelected || isPeer
}

// addSurroundings adds the limits, the sites, the nodes that hooks run on, their peers, and the logins that reach them all.
func (p *Plan) addSurroundings(in Input, selected, tools []string) {
	p.Limits = in.Graph.Limits(selected)
	for _, name := range in.Hive.Names {
		if n := in.Hive.Nodes[name]; in.Witnesses && n.TargetHost != "" && !p.holds(name) {
			p.Peers[name] = newPeer(n, tools)
		}
	}
	for _, limit := range p.Limits {
		for _, member := range limit.Members {
			if _, isBroken := slices.BinarySearch(in.Hive.Broken, member); isBroken {
				p.Peers[member] = Node{Failure: "its options cannot be read"}
			} else if _, isSelected := p.Nodes[member]; !isSelected {
				p.Peers[member] = newPeer(in.Hive.Nodes[member], tools)
			}
		}
	}
	for _, name := range selected {
		n, site := p.Nodes[name], in.Graph.Site(name)
		for _, hook := range n.Hooks {
			if hook.Node != "" && !p.holds(hook.Node) {
				p.Peers[hook.Node] = withAccess(in.Hive.Nodes[hook.Node], false)
			}
		}
		if site == "" {
			continue
		}
		if !p.holds(site) {
			p.Peers[site] = withAccess(in.Hive.Nodes[site], false)
		}
		n.CopyVia = in.Hive.Nodes[name].CopyVia
		p.Nodes[name] = n
	}
	p.addMates(in, selected, tools)
	p.Logins = loginsOf(in.Graph, slices.AppendSeq(selected, maps.Keys(p.Peers)))
}

// addMates adds the parts that a selected system's reboot takes down, with their keys. It sets Machine,
// by which the parts on one machine take turns and count as one member.
func (p *Plan) addMates(in Input, selected, tools []string) {
	for _, name := range selected {
		for _, mate := range in.Graph.Mates(name) {
			if _, isSelected := p.Nodes[mate]; p.Nodes[name].Kind == hive.NixOS && !isSelected {
				peer := newPeer(in.Hive.Nodes[mate], tools)
				peer.Keys = in.Hive.Nodes[mate].Keys
				p.Peers[mate] = peer
			}
		}
	}
	for _, nodes := range []map[string]Node{p.Nodes, p.Peers} {
		for name, n := range nodes {
			if mates := slices.DeleteFunc(in.Graph.Mates(name), func(mate string) bool { return !p.holds(mate) }); len(mates) > 0 {
				n.Machine = min(name, mates[0])
				nodes[name] = n
			}
		}
	}
}

func newNode(in Input, name string) Node {
	from, system := in.Hive.Nodes[name], in.Systems[name]
	n := withAccess(from, in.Local)
	n.Tags = slices.Compact(slices.Sorted(slices.Values(from.Tags)))
	n.After = in.Order.Waits[name]
	n.Reboot, n.KeepUnknownProfiles = from.Reboot, !from.ReplaceUnknownProfiles
	if from.Rollback.Enable {
		n.RollbackTimeout = from.Rollback.Timeout
	}
	if n.Failure = in.Failures[name]; n.Failure != "" {
		return n
	}
	n.System, n.Platform = system.Path, system.Platform
	if from.BuildOnTarget {
		n.Derivation = system.Derivation
	}
	for _, tool := range system.Tools {
		n.Tools = append(n.Tools, tool.Path)
	}
	n.Keys, n.Hooks = from.Keys, hooksOf(from, n.Tools)
	n.NodeTools = n.toolsOnNode(n.Tools)
	return n
}

// newPeer describes a node whose system was not evaluated. Of the paths that its
// checks name, it can be sent those that a selected node names too.
func newPeer(from hive.Node, tools []string) Node {
	n := withAccess(from, false)
	n.NodeTools = n.toolsOnNode(tools)
	return n
}

// withAccess holds what it takes to tell whether a node is well.
func withAccess(from hive.Node, local bool) Node {
	n := Node{Checks: checksOf(from.HealthChecks), PartTarget: partTargetOf(from)}
	n.copyOptions(from)
	user, _ := from.Destination()
	if local {
		if !n.Kind.IsSystem() {
			n.Owner = cmp.Or(n.Owner, user)
		}
		user = ""
	}
	owner := cmp.Or(n.Owner, "root")
	if n.Owner == "" && !n.Kind.IsSystem() || user == owner {
		n.AsksPassword = false
		return n
	}
	n.Escalate = towardsOwner(escalationOf(from), owner, from.NamesOwnerLast)
	n.SudoPasswordCommand = from.SudoPasswordCommand
	// sudo asks root for no password.
	n.AsksPassword = n.AsksPassword && n.SudoPasswordCommand == nil && user != "root"
	return n
}

// towardsOwner has a command that becomes root become the profile's owner. sudo, doas, run0 and
// runuser all take -u.
func towardsOwner(words []string, owner string, namesOwnerLast bool) []string {
	program := slices.IndexFunc(words, func(word string) bool { return word != "env" && !assignment.MatchString(word) })
	switch {
	case program < 0:
		return words
	case namesOwnerLast:
		return append(words, owner)
	case owner == "root":
		return words
	}
	return slices.Insert(words, program+1, "-u", owner)
}

var (
	// joinedWords matches a flag with its value, as in "-u root".
	joinedWords = regexp.MustCompile(`^-[-\w]*\s`)
	assignment  = regexp.MustCompile(`^\w+=`)
)

// escalationOf gives the program and its arguments. Colmena has the node's shell
// read them, so hives also hold [ "sudo -H" ], [ "" ] and [ "A=b" "sudo" ].
// The evaluator has already split the sudo of deploy-rs, which names the owner last.
func escalationOf(from hive.Node) (words []string) {
	for _, word := range from.PrivilegeEscalationCommand {
		if !from.NamesOwnerLast && (len(words) == 0 || joinedWords.MatchString(word)) {
			words = append(words, strings.Fields(word)...)
		} else {
			words = append(words, word)
		}
	}
	if len(words) > 0 && assignment.MatchString(words[0]) {
		return append([]string{"env"}, words...)
	}
	return words
}

func (n Node) toolsOnNode(tools []string) []string {
	text := []string{n.Activate}
	for _, check := range n.Checks {
		text = append(text, slices.Concat(check.Command...)...)
	}
	for _, hook := range n.Hooks {
		if hook.On == "target" {
			text = append(text, slices.Concat(hook.Command...)...)
		}
	}
	return namedIn(text, tools)
}

// namedIn gives those of the tools that stand in the words.
func namedIn(words, tools []string) (named []string) {
	all := strings.Join(words, "\n")
	for _, tool := range tools {
		if strings.Contains(all, tool) {
			named = append(named, tool)
		}
	}
	return named
}

func loginsOf(g *graph.Graph, nodes []string) []graph.Login {
	logins := map[string]graph.Login{}
	for _, name := range nodes {
		for _, login := range g.Route(name) {
			logins[login.ID] = login
		}
	}
	return slices.SortedFunc(maps.Values(logins), func(a, b graph.Login) int { return cmp.Compare(a.ID, b.ID) })
}
