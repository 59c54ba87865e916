package events

import "time"

// Findings are what the events status and history say of a node. docs/formats.md describes them.
type Findings struct {
	// Problem says why the node could not be looked at, and Offline that it was allowed to be away.
	Problem string
	Offline bool
	History History
	State   State
	// NeedsAttention is what --exit-code goes by.
	NeedsAttention bool
}

// History is what a node has kept of its changes, oldest first.
type History struct {
	Runs        []Run
	Generations []Generation
	Holds       []Hold
	// Cut is set once the node has dropped older runs.
	Cut bool
}

// A Run is one run's change of one node.
type Run struct {
	Run, By, Revision, Message string
	Time                       time.Time
	// Undoes is "run ID", "to ID" or "report" for a rollback.
	Goal, Undoes              string
	System, From, FromProfile string
	Reboots, ChangesKeys      bool
	// Result is empty until the change has ended. Running and Profile are what it left.
	Result, Running, Profile string
	// Generation and LastGeneration are the profile's highest before and after the change.
	Generation, LastGeneration int
}

// A Hold is a person's word that no deploy is to change a node, or the end of that.
type Hold struct {
	Run      string    `json:"run"`
	Time     time.Time `json:"time,omitzero"`
	By       string    `json:"by,omitempty"`
	Message  string    `json:"message,omitempty"`
	Released bool      `json:"released,omitempty"`
}

// A Generation is one of the system profile's. Made is its Unix time.
type Generation struct {
	Number int
	Made   int64
	System string
}

// State is how a node stands now.
type State struct {
	// System is the hive's, where that is known.
	System  string `json:"system,omitempty"`
	Running string `json:"running,omitempty"`
	Profile string `json:"profile,omitempty"`
	Booted  string `json:"booted,omitempty"`
	// NextBoot is what the boot loader would start, where that is known. It may end in /specialisation/NAME.
	NextBoot string `json:"nextBoot,omitempty"`
	// Revision is the commit that the running system was deployed from. It may end in -dirty.
	Revision string `json:"revision,omitempty"`
	Hold     *Hold  `json:"hold,omitempty"`
	// Specialisation is the one that runs, and HiveSpecialisation the one that should.
	Specialisation     string     `json:"specialisation,omitempty"`
	HiveSpecialisation string     `json:"hiveSpecialisation,omitempty"`
	RecordedAs         string     `json:"recordedAs,omitempty"`
	RebootPending      string     `json:"rebootPending,omitempty"`
	Unfinished         string     `json:"unfinished,omitempty"`
	LockedBy           string     `json:"lockedBy,omitempty"`
	Keys               []KeyFault `json:"keys,omitempty"`
	LeftoverKeys       []string   `json:"leftoverKeys,omitempty"`
	FailingChecks      []string   `json:"failingChecks,omitempty"`
	FailingUnits       []string   `json:"failingUnits,omitempty"`
	// Danger is the part of Unfinished that warns against a reboot.
	Danger string `json:"danger,omitempty"`
	// IgnoredUnits fail too, and are named by deployment.ignoreFailedUnits.
	IgnoredUnits []string `json:"ignoredUnits,omitempty"`
	// StoreFree and BootFree are bytes. Shortage says that the hive's system does not fit, if it is built.
	StoreFree *int64 `json:"storeFree,omitempty"`
	BootFree  *int64 `json:"bootFree,omitempty"`
	Shortage  string `json:"shortage,omitempty"`
}

// A KeyFault is a key that is "missing", "differs", or is "unread" on the deployer for some Reason.
type KeyFault struct {
	Name   string `json:"name"`
	Fault  string `json:"fault"`
	Reason string `json:"reason,omitempty"`
}
