package plan

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"waggle/graph"
	"waggle/hive"
)

const maxRoute = 17

var (
	storePath = regexp.MustCompile(`^(/[^/\s\\]+)+/[0-9a-z]{32}-[\w+.?=-]+$`)
	token     = regexp.MustCompile(`^[\w-]*$`)
)

// Validate reports where a plan contradicts itself, or holds a value that no
// hive could have given it.
func (p Plan) Validate() error {
	v := validator{plan: p, logins: p.LoginsByID()}
	v.add(p.Settings.Validate())
	v.require(token.MatchString(p.ID), "its id is not a word")
	v.require(Note(p.Revision).Validate() == nil && hive.Printable(p.Revision) == p.Revision, "its revision is not one")
	for _, login := range p.Logins {
		v.login(login)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Nodes)) {
		n := p.Nodes[name]
		v.node(name, n)
		v.require(n.System != "" || n.Failure != "" || !goalHas(p.Settings.EffectiveGoal(), BringsSystems), "%q has no system", name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Peers)) {
		if peer := p.Peers[name]; !reflect.DeepEqual(peer, Node{Failure: peer.Failure}) || peer.Failure == "" {
			v.node(name, peer)
		}
		v.require(!v.isNode(name), "%q is both a node and a peer", name)
	}
	for _, limit := range p.Limits {
		v.require(limit.Max > 0, "the limit %q allows no node", limit.Name)
		for _, member := range limit.Members {
			v.require(p.holds(member), "the limit %q holds the unknown node %q", limit.Name, member)
		}
	}
	for _, name := range p.Others {
		v.require(!p.holds(name), "%q is among the others, and also a node or a peer", name)
	}
	v.order()
	v.add(p.CheckCanary())
	if len(v.problems) == 0 {
		return nil
	}
	return errors.Join(append(v.problems, hive.Problem{Message: "the plan is damaged", Hint: remake})...)
}

type validator struct {
	plan     Plan
	logins   map[string]graph.Login
	problems []error
}

func (v *validator) add(err error) {
	if err != nil {
		v.problems = append(v.problems, err)
	}
}

func (v *validator) require(holds bool, format string, values ...any) {
	if !holds {
		v.add(fmt.Errorf(format, values...))
	}
}

func (v *validator) isNode(name string) bool {
	_, found := v.plan.Nodes[name]
	return found
}

// login holds a login to the rules of the options that it came from.
func (v *validator) login(l graph.Login) {
	v.require(strings.HasPrefix(l.ID, "node ") || strings.HasPrefix(l.ID, "hop "), "%q is not a login's id", l.ID)
	v.require(l.Host != "", "the login %q has no host", l.ID)
	options := soundOptions
	options.Name, options.TargetHost, options.TargetUser, options.TargetPort = l.ID, l.Host, l.User, l.Port
	options.SSHOptions, options.HostKey = l.Options, l.HostKey
	v.add(options.Validate())
	for depth, at := 1, l; at.Via != ""; depth++ {
		next, known := v.logins[at.Via]
		if !known || depth == maxRoute {
			v.require(false, "the route of the login %q has no start", l.ID)
			return
		}
		at = next
	}
}

func (v *validator) node(name string, n Node) {
	_, reached := v.logins[LoginID(name)]
	v.require(reached, "%q has no login", name)
	options := n.copiedOptions()
	options.Name, options.Tags, options.PrivilegeEscalationCommand = name, n.Tags, n.Escalate
	options.SudoPasswordCommand, options.Part, options.Target = n.SudoPasswordCommand, n.PartNamed(name), n.Target
	options.Reboot, options.Keys, options.CopyVia = n.Reboot, n.Keys, n.CopyVia
	if site := n.CopyVia.Node; site != "" {
		_, hasLogin := v.logins[LoginID(site)]
		v.require(site != name && v.plan.holds(site) && hasLogin, "%q copies by way of the unknown node %q", name, site)
	}
	for _, c := range n.Checks {
		options.HealthChecks = append(options.HealthChecks, hive.HealthCheck{Description: c.Description, Command: c.Command, Period: c.Period, Timeout: c.Timeout})
	}
	for _, h := range n.Hooks {
		v.require(slices.Contains(hookTimes, h.When) && slices.Contains([]string{"deployer", "target", "node"}, h.On), "%q has a hook for %q on %q", name, h.When, h.On)
		_, hasLogin := v.logins[LoginID(h.Node)]
		v.require(h.On == "node" && hasLogin && v.plan.holds(h.Node) || h.On != "node" && h.Node == "", "%q has a hook on the unknown node %q", name, h.Node)
		v.paths(name, h.Tools...)
		options.Hooks.Before = append(options.Hooks.Before, hive.Hook{Command: h.Command, OnTarget: h.On != "deployer"})
	}
	v.add(options.Validate())
	v.require(n.RollbackTimeout >= 0, "%q has a negative rollbackTimeout", name)
	v.paths(name, slices.Concat([]string{n.System, n.Derivation}, n.Tools, n.NodeTools)...)
	if n.Look != nil {
		v.look(name, *n.Look)
	}
}

func (v *validator) paths(node string, paths ...string) {
	for _, path := range paths {
		v.require(path == "" || storePath.MatchString(path), "%q names %q, which is not a store path", node, path)
	}
}

func (v *validator) look(node string, l Look) {
	v.require(slices.Contains([]string{"unchanged", "change", "undecided", "held", "conflict"}, l.Verdict), "%q has the unknown verdict %q", node, l.Verdict)
	v.require(slices.Contains(Goals, l.Action), "%q has the unknown action %q", node, l.Action)
	v.require(slices.Contains([]string{"yes", "maybe", "no"}, l.Reboots), "%q has %q for reboots", node, l.Reboots)
	v.require((l.Reboots == "yes") == slices.Contains(l.Steps, "reboot") && (l.Reboots != "maybe" || l.Verdict == "undecided"),
		"the steps of %q disagree with whether it reboots", node)
	for _, step := range l.Steps {
		v.require(slices.Contains(stepNames(), step), "%q has the unknown step %q", node, step)
	}
	if l.State != nil {
		v.require(token.MatchString(l.State.BootID), "%q has the boot id %q", node, l.State.BootID)
		v.paths(node, l.State.Running, l.State.Booted, l.State.Profile)
	}
}

// order checks that the layers are those that the script will work out from the
// groups, so that what a reviewer is shown is what runs.
func (v *validator) order() {
	p := v.plan
	v.require(len(p.Nodes) > 0, "it has no nodes")
	d := depths{validator: v, members: map[string][]string{}, known: map[string]int{}}
	for _, group := range p.Groups {
		_, twice := d.members[group.Name]
		v.require(!twice, "the group %q stands twice", group.Name)
		d.members[group.Name] = group.Members
	}
	for _, group := range p.Groups {
		d.ofGroup(group.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Relays)) {
		v.require(!v.isNode(name), "%q is both a node and a relay", name)
		d.ofNode(name)
	}
	listed := map[string]bool{}
	for index, layer := range p.Layers {
		for _, name := range layer {
			v.require(v.isNode(name) && !listed[name] && d.ofNode(name) == index+1, "%q is in a wrong layer", name)
			listed[name] = true
		}
	}
	v.require(len(listed) >= len(p.Nodes), "its layers leave out a node")
}

type depths struct {
	*validator
	members map[string][]string
	// known holds each group's depth, or -1 while it is being worked out.
	known map[string]int
}

func (d depths) ofNode(name string) int {
	waits, isRelay := d.plan.Relays[name]
	own := 0
	if !isRelay {
		d.require(d.isNode(name), "a group holds the unknown node %q", name)
		waits, own = d.plan.Nodes[name].After, 1
	}
	deepest := 0
	for _, group := range waits {
		deepest = max(deepest, d.ofGroup(group))
	}
	return deepest + own
}

func (d depths) ofGroup(name string) int {
	if depth, seen := d.known[name]; seen {
		d.require(depth >= 0, "the group %q waits for itself", name)
		return depth
	}
	members, exists := d.members[name]
	d.require(exists, "the group %q is missing", name)
	d.known[name] = -1
	deepest := 0
	for _, member := range members {
		deepest = max(deepest, d.ofNode(member))
	}
	d.known[name] = deepest
	return deepest
}
