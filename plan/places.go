package plan

import (
	"cmp"
	"strings"

	"waggle/hive"
)

// places says, for people, where a kind of target keeps things and how it is activated.
type places struct {
	// owner is who changes it.
	owner string
	// links lead to what runs and to what is installed.
	running, profile string
	lock, record     string
}

func placesOf(n Node, loginUser string) places {
	p := places{
		owner: "root", running: "/run/current-system", profile: "/nix/var/nix/profiles/system",
		lock: "flock /run/waggle.lock", record: "/nix/var/waggle/v2/record",
	}
	if n.Kind == hive.Darwin {
		p.lock = "take /var/run/waggle.lock"
	}
	if n.Kind.IsSystem() {
		return p
	}
	p.owner, p.running = cmp.Or(n.Owner, loginUser, "user"), ""
	p.profile, p.lock, p.record = cmp.Or(n.ProfilePath, "PROFILES/"+n.Profile), "take the user's lock", "the profile's record"
	if n.Kind == hive.Home {
		p.running = "~/.local/state/home-manager/gcroots/current-home"
		p.profile = "PROFILES/home-manager"
	}
	return p
}

func (p places) links() string { return strings.TrimSpace(p.running + " " + p.profile) }

// activation spells the command that activates a system of the node.
func (n Node) activation(system, action string) string {
	switch {
	case n.IsWrapped && (n.Kind != hive.NixOS || action == "switch"):
		return system + "/deploy-rs-activate"
	case n.Kind == hive.NixOS:
		return system + "/bin/switch-to-configuration " + action
	case n.Kind == hive.Profile:
		return "sh -ec " + spellWord(n.Activate)
	}
	return system + "/activate"
}

// spellTarget says what the node deploys, unless that is NixOS.
func (n Node) spellTarget() string {
	what := map[hive.Kind]string{hive.Darwin: "nix-darwin", hive.Home: "home-manager", hive.Profile: "the profile " + spellWord(cmp.Or(n.ProfilePath, n.Profile))}[n.Kind]
	if n.Kind.IsSystem() || n.Owner == "" {
		return what
	}
	return what + ", as " + spellWord(n.Owner)
}
