// Package hive holds the typed description of a fleet, which nixeval produces
// and graph and plan consume, and the rules that a single node's options obey.
// It does no I/O.
package hive

// Hive is a fleet, or as much of one as has been read.
type Hive struct {
	Meta Meta
	// Names lists every node, read or not, sorted.
	Names []string
	// Nodes holds the nodes whose deployment options have been read.
	Nodes map[string]Node
	// Broken lists, sorted, the nodes whose options could not be read.
	Broken []string
	// ByNameOnly lists, sorted, those of Names that only their exact names select.
	ByNameOnly []string
}

// Whole reports whether every node has been read.
func (h Hive) Whole() bool { return len(h.Nodes) == len(h.Names) }

// Meta holds the hive-wide options that matter after evaluation.
type Meta struct {
	AllowApplyAll bool
	// MachinesFile is an absolute path, or empty.
	MachinesFile string
	// PassesOverDeploy is set if the flake has the output of deploy-rs, and another was read.
	PassesOverDeploy bool
}

// Node is one node's deployment options, with defaults filled in. An empty
// string or a zero port stands for Nix's null.
//
// A field with tags is read from deployment.OPTION and validated as its kind says:
// flag, seconds, text (which is null or not empty) or texts. The others have
// code of their own for both.
type Node struct {
	// Name is the name that it is shown under.
	Name      string
	Tags      []string `option:"tags" kind:"texts"`
	DependsOn []string `option:"dependsOn" kind:"texts"`

	Part   Part
	Target Target
	// Follows is the part of the same node that is deployed before this one.
	Follows string
	// NamesOwnerLast is set if PrivilegeEscalationCommand takes Target.Owner as its last word, not after -u.
	NamesOwnerLast bool

	TargetHost                 string
	TargetPort                 int
	TargetUser                 string
	SSHOptions                 []Arg
	JumpHost                   string `option:"jumpHost" kind:"text"`
	HostKey                    string
	PrivilegeEscalationCommand []string `option:"privilegeEscalationCommand" kind:"texts"`
	// SudoPasswordCommand prints the password for that command, on the deployer.
	SudoPasswordCommand []Arg

	CopyVia CopyVia

	// Optional is set for a node that may be offline.
	Optional bool `option:"optional" kind:"flag"`

	// Specialisation is the one that a live activation chooses.
	Specialisation string `option:"specialisation" kind:"text"`

	Reboot Reboot

	RebootTimeout     int `option:"rebootTimeout" kind:"seconds"`
	ActivationTimeout int `option:"activationTimeout" kind:"seconds"`
	HealthTimeout     int `option:"healthTimeout" kind:"seconds"`

	// HealthChecks holds the cmd checks, then the http ones.
	HealthChecks []HealthCheck
	Hooks        Hooks
	// MaxUnavailable gives a limit for each selector.
	MaxUnavailable map[string]int
	// IgnoreFailedUnits has globs.
	IgnoreFailedUnits []string `option:"ignoreFailedUnits" kind:"texts"`
	Rollback          Rollback

	BuildOnTarget          bool `option:"buildOnTarget" kind:"flag"`
	ReplaceUnknownProfiles bool `option:"replaceUnknownProfiles" kind:"flag"`
	AllowLocalDeployment   bool `option:"allowLocalDeployment" kind:"flag"`

	// Keys is sorted by name.
	Keys []Key

	// SSHTools are the store paths that SSHOptions and SudoPasswordCommand name.
	SSHTools []StorePath
	// OwnOptions names those of Waggle's options that the hive declares itself.
	OwnOptions []string
	// Ignored says why some of those hold their defaults here, not the hive's values.
	Ignored []Problem
	// Unknown has a warning for each attribute that neither deploy-rs nor Waggle reads.
	Unknown []Problem
}

// CopyVia names the node that is sent store paths for this one, and the store at which
// this one fetches them from there. The zero value is a direct copy.
type CopyVia struct {
	Node  string `json:"node"`
	Store string `json:"store"`
}

// Reboot is a node's own say in whether it reboots.
type Reboot string

// The values of deployment.reboot.
const (
	RebootUnset    Reboot = ""
	RebootNever    Reboot = "never"
	RebootIfNeeded Reboot = "if-needed"
	RebootAlways   Reboot = "always"
)

// Key says where a secret comes from and where it goes. It never holds the
// secret. Exactly one of Text, File and Command is set.
type Key struct {
	// Name is the attribute under deployment.keys.
	Name string `json:"name"`
	// Text is true when the content is written in the hive.
	Text    bool  `json:"text,omitempty"`
	File    Arg   `json:"file,omitempty"`
	Command []Arg `json:"command,omitempty"`

	// Path is the file on the node.
	Path        string `json:"path"`
	User        string `json:"user"`
	Group       string `json:"group"`
	Permissions string `json:"permissions"`
	// UploadAt is "pre-activation" or "post-activation".
	UploadAt string `json:"uploadAt"`
}

// StorePath is something in the Nix store, with the means to build it.
type StorePath struct {
	Path string
	// Derivation is empty for a source, which is not built.
	Derivation string
}

// System is what a node is to run. If it depends on a content-addressed derivation,
// its Path is empty until it has been built.
type System struct {
	StorePath
	// Platform is the Nix system that it runs on, such as "aarch64-linux", or
	// empty when the node does not say.
	Platform string
	// Tools are the store paths that the node's deployment options name, such
	// as a keyCommand's program. The deployer needs them. Sorted by path.
	Tools []StorePath
}
