// Package plan holds what one run is to do: the nodes, their order, routes and
// systems and, once they have been looked at, their steps. A plan is all that a
// script is made from. Its JSON is versioned, and never holds a secret. The
// package does no I/O.
package plan

import (
	"maps"
	"slices"

	"waggle/graph"
	"waggle/hive"
)

// The values that mark a file as a plan that this release can read. A new
// plan gets Version, and every earlier one is read too.
const (
	Kind    = "waggle-plan"
	Version = 3
	// VersionWithKeys is the first whose looks name the keys that are replaced and pruned.
	VersionWithKeys = 3
)

// Plan is one run. docs/formats.md describes its JSON.
type Plan struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	// ID is set in a saved plan, and binds its script to what the plan shows.
	ID       string   `json:"id,omitempty"`
	Settings Settings `json:"settings"`
	// Revision is the hive's commit, in a saved plan. It may end in -dirty.
	Revision string `json:"revision,omitempty"`

	Layers [][]string      `json:"layers"`
	Nodes  map[string]Node `json:"nodes"`
	Groups []graph.Group   `json:"groups,omitempty"`
	// Relays gives the groups that each unselected node waits for, where
	// --transitive keeps the order through it.
	Relays map[string][]string `json:"relays,omitempty"`
	Limits []graph.Limit       `json:"limits,omitempty"`
	// Peers are the unselected nodes that the run may visit: the members of limits, the nodes that a
	// CopyVia or a hook names, and the other parts on the machine of a selected system.
	Peers map[string]Node `json:"peers,omitempty"`
	// Others names, sorted, the rest of the hive. With them the script can tell a
	// machine that belongs to another node from one whose node was renamed.
	Others []string `json:"others,omitempty"`
	// Logins holds every login of every route, sorted by ID.
	Logins []graph.Login `json:"logins"`
}

// Node is what is needed to deploy one node.
//
// A field with the tag from:"hive" is a copy of hive.Node's of the same name. One
// with script:"some-name" is written into the script under that name. The runtime
// has it as node_some_name, or, if it is a list, as hive.awk reads it.
type Node struct {
	// SelectedBy is the rule of --on that picked it.
	SelectedBy string   `json:"selectedBy,omitempty"`
	Tags       []string `json:"tags,omitempty" script:"tag"`
	// After names the groups that it waits for.
	After []string `json:"after,omitempty" script:"after"`
	// Escalate is the command that makes its login root, or the owner of its profile.
	Escalate []string `json:"escalate,omitempty" script:"escalate"`
	// SudoPasswordCommand prints the password that Escalate asks for.
	SudoPasswordCommand []hive.Arg `json:"sudoPasswordCommand,omitempty"`

	PartTarget `json:"target,omitzero"`
	// Machine is set if other nodes or peers are on the same machine. It names the first of them all.
	Machine string `json:"machine,omitempty" script:"machine"`

	System string `json:"system,omitempty" script:"system"`
	// Derivation is set when the node builds its own system.
	Derivation string `json:"derivation,omitempty" script:"derivation"`
	Platform   string `json:"platform,omitempty" script:"platform"`
	// Tools are the store paths that its commands name, and NodeTools those of
	// them that the node needs.
	Tools     []string `json:"tools,omitempty" script:"tool"`
	NodeTools []string `json:"nodeTools,omitempty" script:"node-tool"`
	// CopyVia is set when its paths go by way of another node or a peer.
	CopyVia hive.CopyVia `json:"copyVia,omitzero"`
	// Failure says why it has no system, under --keep-going. A peer that has one
	// has nothing else, not even a login, and counts as down.
	Failure string `json:"failure,omitempty" script:"failure"`

	// Optional is set for a node that may be offline.
	Optional bool `json:"optional,omitempty" script:"optional" from:"hive"`

	Specialisation string `json:"specialisation,omitempty" script:"specialisation" from:"hive"`

	// IsJumpHost is set if another node of the hive is reached through it.
	IsJumpHost bool `json:"isJumpHost,omitempty" script:"jump-host"`

	Reboot hive.Reboot `json:"reboot,omitempty" script:"reboot"`
	// The timeouts are in seconds. RollbackTimeout is zero without rollback.
	RebootTimeout       int  `json:"rebootTimeout" script:"reboot-timeout" from:"hive"`
	ActivationTimeout   int  `json:"activationTimeout" script:"activation-timeout" from:"hive"`
	HealthTimeout       int  `json:"healthTimeout" script:"health-timeout" from:"hive"`
	RollbackTimeout     int  `json:"rollbackTimeout,omitempty" script:"rollback-timeout"`
	KeepUnknownProfiles bool `json:"keepUnknownProfiles,omitempty" script:"keep-unknown"`

	// IgnoreFailedUnits has globs.
	IgnoreFailedUnits []string `json:"ignoreFailedUnits,omitempty" script:"ignored-unit" from:"hive"`

	Keys []hive.Key `json:"keys,omitempty"`
	// OtherKeys are the paths of the keys of the other parts on its machine, which it may once have placed.
	OtherKeys []string `json:"otherKeys,omitempty" script:"other-key"`
	Checks    []Check  `json:"checks,omitempty"`
	Hooks     []Hook   `json:"hooks,omitempty"`

	// Look is nil until the node has been looked at.
	Look *Look `json:"look,omitempty"`
}

// Check is a command that must succeed on the node. Times are in seconds.
type Check struct {
	Description string     `json:"description"`
	Command     []hive.Arg `json:"command"`
	Period      int        `json:"period"`
	Timeout     int        `json:"timeout"`
}

// Hook is a command that runs around a node's change.
type Hook struct {
	// When is before, after, onFailure or duringReboot.
	When string `json:"when"`
	// On is deployer, target, or node for another Node. That needs the store paths in Tools.
	On      string     `json:"on"`
	Node    string     `json:"node,omitempty"`
	Tools   []string   `json:"tools,omitempty"`
	Command []hive.Arg `json:"command"`
}

// Look is what the script found on a node, and the steps that it chose.
type Look struct {
	// Verdict is unchanged, change, undecided, held or conflict.
	Verdict string `json:"verdict"`
	// Action is what switch-to-configuration is asked for.
	Action string `json:"action,omitempty"`
	// Reboots is yes, maybe or no.
	Reboots string   `json:"reboots"`
	Steps   []string `json:"steps"`

	// Held says why a limit will hold the node back, as things stand. The limit is
	// judged again in the node's turn, so this binds no run.
	Held string `json:"held,omitempty"`
	// Offline is set for a node that did not answer, and was allowed not to.
	Offline bool `json:"offline,omitempty"`

	// ReplacedKeys names the keys that differ, and UnreadKeys those that could not be compared.
	// No other is replaced. PrunedKeys are the paths of the only ones that are removed.
	ReplacedKeys []string `json:"replacedKeys,omitempty"`
	UnreadKeys   []string `json:"unreadKeys,omitempty"`
	PrunedKeys   []string `json:"prunedKeys,omitempty"`
	// Idle is set for a node that the release leaves alone, and that the sizes of waves do not count.
	Idle bool `json:"idle,omitempty"`

	// These are for people.
	Reason  string `json:"reason,omitempty"`
	Outline string `json:"outline,omitempty"`
	// Protection says whether its reboot is a trial boot, and if not, why.
	Protection string   `json:"protection,omitempty"`
	Hint       string   `json:"hint,omitempty"`
	Warning    string   `json:"warning,omitempty"`
	Packages   []string `json:"packages,omitempty"`
	CopyPaths  int      `json:"copyPaths,omitempty"`
	CopyBytes  int64    `json:"copyBytes,omitempty"`

	// State is nil for a node that did not answer.
	State *State `json:"state,omitempty"`
}

// State is a node's boot id, and the systems that its three links hold.
type State struct {
	BootID  string `json:"bootId"`
	Running string `json:"running,omitempty"`
	Booted  string `json:"booted,omitempty"`
	Profile string `json:"profile,omitempty"`
}

// lookOf gives a node's look, or what can be said without one.
func (p Plan) lookOf(n Node) Look {
	if n.Look != nil {
		return *n.Look
	}
	l := Look{Verdict: "undecided", Action: p.Settings.EffectiveGoal(), Reboots: "no", Steps: []string{}, Reason: "decided when reached: not looked at"}
	if n.Kind == hive.NixOS && p.Settings.rebootPolicy(n.Reboot) != rebootsNever {
		l.Reboots, l.Reason = "maybe", "decided when reached, may reboot: not looked at"
	}
	return l
}

// SetLooks records what was seen of each node. One that has never been looked at
// is left to be decided when it is reached.
func (p Plan) SetLooks(looks map[string]Look) {
	for name, n := range p.Nodes {
		look, seen := looks[name]
		if !seen {
			look = p.lookOf(n)
		}
		n.Look = &look
		p.Nodes[name] = n
	}
}

// Differs reports whether any node is, or may be, other than planned. One that is
// offline and may be does not count.
func (p Plan) Differs() bool {
	for _, n := range p.Nodes {
		if n.Look == nil || n.Look.Verdict != "unchanged" && !n.Look.Offline {
			return true
		}
	}
	return false
}

// LoginID is the ID of a node's own login.
func LoginID(node string) string { return "node " + node }

// LoginsByID indexes Logins.
func (p Plan) LoginsByID() map[string]graph.Login {
	logins := make(map[string]graph.Login, len(p.Logins))
	for _, login := range p.Logins {
		logins[login.ID] = login
	}
	return logins
}

// AsksPassword reports whether a node's settings want a password to be asked for. A peer that few runs
// visit does not count: the script asks by itself if it has to.
func (p Plan) AsksPassword() bool {
	visited := slices.Collect(maps.Keys(p.Nodes))
	for _, n := range p.Nodes {
		visited = append(visited, n.CopyVia.Node)
	}
	for _, limit := range p.Limits {
		visited = append(visited, limit.Members...)
	}
	return slices.ContainsFunc(visited, func(name string) bool { return p.Nodes[name].AsksPassword || p.Peers[name].AsksPassword })
}
