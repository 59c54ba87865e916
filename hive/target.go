package hive

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Kind is what a node deploys. The zero value is a NixOS system.
type Kind string

// The kinds of target. codegen/runtime/node/kinds.txt says what each can do.
const (
	NixOS   Kind = ""
	Darwin  Kind = "darwin"
	Home    Kind = "home"
	Profile Kind = "profile"
)

// IsSystem reports whether the kind is a machine's system, of which there is one.
func (k Kind) IsSystem() bool { return k == NixOS || k == Darwin }

// Target says which part of a machine a node deploys. It is zero for a NixOS system with
// no profile beside it.
//
// Where the hive gives a node several parts, each becomes a Node. The main one keeps the
// name, and the extra ones are called NODE.PROFILE.
type Target struct {
	Kind    Kind   `json:"kind,omitempty" script:"kind"`
	Profile string `json:"profile,omitempty" script:"profile"`
	// SecondName selects it too: NODE.PROFILE for the main part, and NODE for an extra one.
	SecondName string `json:"secondName,omitempty" script:"second-name"`
	IsExtra    bool   `json:"isExtra,omitempty" script:"extra"`
	HasExtras  bool   `json:"hasExtras,omitempty" script:"has-extras"`

	// Owner is the user whose profile it is. Without one, a system is root's and any other the login's.
	Owner string `json:"owner,omitempty" script:"owner"`
	// ProfilePath is the profile's link, if it is not in the usual place.
	ProfilePath string `json:"profilePath,omitempty" script:"profile-path"`
	// Activate is shell text that runs once a plain profile is set.
	Activate string `json:"activate,omitempty" script:"activate"`

	// IsWrapped is set for a package of deploy-rs, which holds its own activation.
	// The fields after it are settings of deploy-rs for which Waggle has no option.
	IsWrapped     bool `json:"isWrapped,omitempty" script:"wrapped"`
	AsksPassword  bool `json:"asksPassword,omitempty" script:"asks-password"`
	NoSubstitutes bool `json:"noSubstitutes,omitempty" script:"no-substitutes"`
	// RollsBackOn is "failure" or "lock-out", if Rollback is only for that.
	RollsBackOn string `json:"rollsBackOn,omitempty" script:"rolls-back-on"`
}

// WrittenOn gives the name of the node, as the hive has it, that n is a part of.
func (n Node) WrittenOn() string {
	if n.Target.IsExtra {
		return n.Target.SecondName
	}
	return n.Name
}

// PartName gives NODE.PROFILE, or "" for a node that has no Target.
func (n Node) PartName() string {
	if n.Target.IsExtra {
		return n.Name
	}
	return n.Target.SecondName
}

// ExactName gives a name that selects n, and no other part of its node.
func (n Node) ExactName() string {
	if n.Target.HasExtras {
		return n.Target.SecondName
	}
	return n.Name
}

var usualPlace = regexp.MustCompile(`(?:^/nix/var/nix/profiles/per-user/[^/]+|/\.local/state/nix/profiles)/([^/]+)$`)

// Place is the same for two targets that would replace each other on one machine.
func (n Node) Place() string {
	t := n.Target
	login, _ := n.Destination()
	owner := cmp.Or(t.Owner, login)
	switch {
	case t.Kind.IsSystem(), t.ProfilePath == "/nix/var/nix/profiles/system", t.IsWrapped && t.ProfilePath == "" && owner == "root" && t.Profile == "system":
		return ""
	case t.Kind == Home:
		return owner + "/home-manager"
	}
	if usual := usualPlace.FindStringSubmatch(t.ProfilePath); usual != nil {
		return owner + "/" + usual[1]
	}
	return cmp.Or(t.ProfilePath, owner+"/"+t.Profile)
}

func (v *validator) part(n Node) {
	t := n.Target
	if t == (Target{}) {
		return
	}
	option := "profiles." + Printable(t.Profile)
	v.withoutNUL(option, t.SecondName, t.Activate)
	if !slices.Contains([]Kind{NixOS, Darwin, Home, Profile}, t.Kind) || !slices.Contains([]string{"", "failure", "lock-out"}, t.RollsBackOn) {
		v.report(option, "this release does not know its kind", "")
	}
	if slices.Contains([]string{"", ".", ".."}, t.Profile) || strings.Contains(t.Profile, "/") || WordFault(t.Profile) != "" {
		v.report("profiles", fmt.Sprintf("%q cannot be the name of a profile", t.Profile), "write a file name without spaces")
	}
	if t.Owner != "" {
		v.word(option+".user", "user", t.Owner, "write a user of the node, or null for the one who logs in")
	}
	if file := t.ProfilePath; file != "" && (!path.IsAbs(file) || path.Clean(file) != file || file == "/" || strings.ContainsFunc(file, unicode.IsControl)) {
		v.report(option+".profilePath", fmt.Sprintf("%q is not the absolute path of a link", file), `write a path such as "/srv/app/current"`)
	}
	if t.Kind == Home && t.Activate+t.ProfilePath != "" {
		v.report(option, "home-manager chooses its own profile and activation", "leave out activate and profilePath")
	}
	if t.Kind != NixOS && n.Specialisation != "" {
		v.report("specialisation", "only a NixOS system has specialisations", "set it to null for this node")
	}
	if t.Kind != NixOS && n.Reboot == RebootAlways {
		v.report("reboot", "Waggle reboots only NixOS", `write "never" or null for this node`)
	}
}
