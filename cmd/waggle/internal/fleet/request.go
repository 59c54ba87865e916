package fleet

import (
	"slices"

	"waggle/codegen"
	"waggle/graph"
)

// A Request says what a command needs of the hive.
type Request struct {
	Selection
	Purpose Purpose
	Needs   Needs
	// BuildsHere is set if the systems will be built on this machine, but for those of nodes with buildOnTarget.
	BuildsHere bool
	// NodeFlags may name any node or tag, so with one of them every node is read.
	NodeFlags []NodeFlag
	// Canary holds the selectors of --canary, which may name any node or tag too.
	Canary []string
	// Witnesses has the plan reach every node, whose history may know the run that a rollback names.
	Witnesses bool
	// Prunes is set if keys are removed. That needs every node's keys, and the paths of the selected systems.
	Prunes bool
	// Evaluated is the file that mkDeploy wrote, which stands in for the hive.
	Evaluated string
	// Revision is the git revision to read, in place of the working tree.
	Revision string
}

// Selection holds the flags that pick and order the nodes.
type Selection struct {
	On         []string
	Transitive bool
	// NoWholeHive has a run on one name read only what that node needs.
	NoWholeHive bool
	// TargetHost is another address for the one selected node.
	TargetHost graph.Address
	// Perhaps is one more rule of On, but only if it is the name of a node.
	Perhaps string
}

// A Purpose is what a command does with the nodes. It decides which of them are
// selected, what is warned of, and what is refused.
type Purpose int

const (
	// ToCheck selects nodes without a targetHost too.
	ToCheck Purpose = iota + 1
	// ToBuild does so as well, and has no use for their order.
	ToBuild
	// ToVisit selects the nodes that can be reached, and has no use for their order.
	ToVisit
	// ToVisitInOrder warns of order that is lost with the unselected nodes.
	ToVisitInOrder
	// ToPlan also refuses nodes that are one machine, as each would undo the other.
	ToPlan
	// ToDeploy also obeys meta.allowApplyAll.
	ToDeploy
)

func (p Purpose) reachesNodes() bool { return p != ToCheck && p != ToBuild }
func (p Purpose) keepsOrder() bool   { return p != ToBuild && p != ToVisit }
func (p Purpose) obeysLimits() bool  { return p.reachesNodes() && p.keepsOrder() }
func (p Purpose) ownsMachines() bool { return p == ToPlan || p == ToDeploy }

// Needs says how much of the selected nodes a command will ask for.
type Needs int

const (
	// Deployments are the nodes' deployment options alone.
	Deployments Needs = iota
	// Systems are evaluated in the same pass as the options, where that can be done.
	Systems
)

// NeedsOf gives what a script with these options needs.
func NeedsOf(options codegen.Options) Needs {
	if options.NoSystems {
		return Deployments
	}
	return Systems
}

func (r Request) readsEveryNode() bool {
	return r.Canary != nil || slices.ContainsFunc(r.NodeFlags, func(flag NodeFlag) bool { return flag.Selectors != nil })
}

// Building holds the flags that say how systems are built.
type Building struct {
	KeepGoing       bool
	KeepResult      bool
	BuildOnTarget   bool
	NoBuildOnTarget bool
}
