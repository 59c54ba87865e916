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

// Kind is what a part deploys. The zero value is a NixOS system.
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

// Target says where a part goes on its machine, and how it is activated.
type Target struct {
	// Owner is the user whose profile it is. Without one, a system is root's and any other the login's.
	Owner string `json:"owner,omitempty" script:"owner"`
	// ProfilePath is the profile's link, if it is not in the usual place.
	ProfilePath string `json:"profilePath,omitempty" script:"profile-path"`
	// Activate is shell text that runs once a plain profile is set.
	Activate string `json:"activate,omitempty" script:"activate"`

	// ForwardOnly is set for a profile that nothing takes back, and that no boot has activated again.
	ForwardOnly bool `json:"forwardOnly,omitempty" script:"forward-only"`
	// IsWrapped is set for a package of deploy-rs, which holds its own activation.
	// The fields after it are settings of deploy-rs for which Waggle has no option.
	IsWrapped     bool `json:"isWrapped,omitempty" script:"wrapped"`
	AsksPassword  bool `json:"asksPassword,omitempty" script:"asks-password"`
	NoSubstitutes bool `json:"noSubstitutes,omitempty" script:"no-substitutes"`
	// RollsBackOn is "failure" or "lock-out", if Rollback is only for that.
	RollsBackOn string `json:"rollsBackOn,omitempty" script:"rolls-back-on"`
}

var usualPlace = regexp.MustCompile(`(?:^/nix/var/nix/profiles/per-user/[^/]+|/\.local/state/nix/profiles)/([^/]+)$`)

// Place is the same for two targets that would replace each other on one machine.
func (n Node) Place() string {
	t, kind, profile := n.Target, n.Part.Kind, n.Part.Profile
	login, _ := n.Destination()
	owner := cmp.Or(t.Owner, login)
	switch {
	case kind.IsSystem(), t.ProfilePath == "/nix/var/nix/profiles/system", t.IsWrapped && t.ProfilePath == "" && owner == "root" && profile == "system":
		return ""
	case kind == Home:
		return owner + "/home-manager"
	}
	if usual := usualPlace.FindStringSubmatch(t.ProfilePath); usual != nil {
		return owner + "/" + usual[1]
	}
	return cmp.Or(t.ProfilePath, owner+"/"+profile)
}

func (v *validator) part(n Node) {
	t, kind, profile := n.Target, n.Part.Kind, n.Part.Profile
	if t == (Target{}) && n.Part == (Part{}) {
		return
	}
	option := "profiles." + Printable(profile)
	v.withoutNUL(option, n.Part.Node, n.Part.FullName, t.Activate)
	if !slices.Contains([]Kind{NixOS, Darwin, Home, Profile}, kind) || !slices.Contains([]string{"", "failure", "lock-out"}, t.RollsBackOn) {
		v.report(option, "this release does not know its kind", "")
	}
	if slices.Contains([]string{"", ".", ".."}, profile) || strings.Contains(profile, "/") || WordFault(profile) != "" {
		v.report("profiles", fmt.Sprintf("%q cannot be the name of a profile", profile), "write a file name without spaces")
	}
	if t.Owner != "" {
		v.word(option+".user", "user", t.Owner, "write a user of the node, or null for the one who logs in")
	}
	if file := t.ProfilePath; file != "" && (!path.IsAbs(file) || path.Clean(file) != file || file == "/" || strings.ContainsFunc(file, unicode.IsControl)) {
		v.report(option+".profilePath", fmt.Sprintf("%q is not the absolute path of a link", file), `write a path such as "/srv/app/current"`)
	}
	if kind == Home && t.Activate+t.ProfilePath != "" {
		v.report(option, "home-manager chooses its own profile and activation", "leave out activate and profilePath")
	}
	if kind != NixOS && n.Specialisation != "" {
		v.report("specialisation", "only a NixOS system has specialisations", "set it to null for this node")
	}
	if kind != NixOS && n.Reboot == RebootAlways {
		v.report("reboot", "Waggle reboots only NixOS", `write "never" or null for this node`)
	}
}
