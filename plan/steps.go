package plan

import (
	"cmp"
	"slices"

	"waggle/hive"
)

// A Step is something that a job may do for its node.
type Step struct {
	Name string
	// Words name it for people.
	Words string
	// explain adds the commands that it runs.
	explain func(*script)
}

// StepTable has each step that may be chosen for a node, in the order in which they are
// taken. The script's own table is generated from it.
var StepTable = []Step{
	// No plan sets or ends a hold.
	{"hold", "hold", func(*script) {}},
	{"build", "build", func(s *script) {
		s.addCopy()
		s.add(s.login, "nix-store --realise "+s.node.Derivation)
	}},
	{"copy", "copy", (*script).addCopy},
	{"before", "run before hooks", func(s *script) { s.addHooks("before") }},
	// No plan goes back.
	{"old-keys", "put back keys", func(*script) {}},
	{"early-keys", "upload early keys", func(s *script) {
		s.addKeys(func(key hive.Key) bool { return key.UploadAt == "pre-activation" })
	}},
	{"profile", "set profile", func(s *script) {
		s.add(s.owner, "nix-env --profile "+s.profile+" --set "+s.node.System)
	}},
	{"activate", "activate", func(s *script) {
		action := s.look.Action
		if s.look.Reboots == "maybe" && action != "boot" {
			action += " (or boot)"
		}
		s.add(s.owner, s.node.activation(s.activator, action)+", detached")
	}},
	{"arm", "arm a trial boot", func(s *script) {
		s.add(s.owner, "run the pre-switch checks of "+s.node.System)
		s.add(s.owner, "link that and OLD in /nix/var/nix/profiles/system-profiles, and "+s.node.activation("OLD", "boot")+", detached")
		s.add(s.owner, "copy the new system's boot entry, and have the boot loader start the copy once")
	}},
	{"reboot", "reboot", func(s *script) {
		s.add(s.owner, "reboot")
		s.addHooks("duringReboot")
	}},
	{"next-boot", "restore the next boot", func(*script) {}},
	// No plan holds the user's command.
	{"exec", "run the command", func(*script) {}},
	{"verify", "verify", func(s *script) {
		reader := s.login
		if !s.node.Kind.IsSystem() {
			reader = s.owner
		}
		s.add(reader, "readlink "+s.links()+", over a new login")
	}},
	{"keys", "upload keys", func(s *script) { s.addKeys(func(hive.Key) bool { return true }) }},
	{"health", "check health", func(s *script) {
		for _, check := range s.node.Checks {
			s.add(s.owner, spell(check.Command))
		}
	}},
	{"parts", "see to the machine's other parts", func(s *script) {
		s.add(s.owner, "for each other part on the machine, as its user: restore its keys, activate it again, and run its checks")
	}},
	{"confirm", "confirm the boot", func(s *script) {
		s.add(s.owner, "nix-env --profile "+s.profile+" --set "+s.node.System+", and "+s.node.activation(s.activator, "boot")+", detached")
	}},
	{"prune-keys", "prune keys", func(s *script) {
		s.add(s.owner, "rm "+cmp.Or(spellWords(s.look.PrunedKeys...), "each key that Waggle has put there, and that the hive no longer has"))
	}},
	{"after", "run after hooks", func(s *script) { s.addHooks("after") }},
}

func stepNames() (names []string) {
	for _, step := range StepTable {
		names = append(names, step.Name)
	}
	return names
}

func (s *script) addStep(name string) {
	if at := slices.Index(stepNames(), name); at >= 0 {
		s.step = name
		StepTable[at].explain(s)
	}
}

func (s *script) addCopy() {
	n := s.node
	if n.Kind.IsSystem() {
		s.add(s.owner, "ln -sfn "+n.System+" /nix/var/nix/gcroots/waggle-incoming")
	} else {
		s.add(s.owner, "make a garbage-collector root for "+n.System)
	}
	if via := n.CopyVia; via.Node != "" {
		s.add(s.login, "nix-store --store "+spellWord(via.Store)+" --serve, for what was sent to "+spellWord(via.Node))
	}
	s.add(s.login, "nix-store --serve --write")
}

func (s *script) addHooks(when string) {
	for _, hook := range s.node.Hooks {
		switch {
		case hook.When != when, s.skipsHooks && when != "duringReboot":
		case hook.On == "target":
			s.add(s.owner, spell(hook.Command))
		default:
			s.add(cmp.Or(hook.Node, "deployer"), spell(hook.Command))
		}
	}
}

func (s *script) addKeys(isDue func(hive.Key) bool) {
	for _, key := range s.node.Keys {
		if !s.sendsKeys || !isDue(key) {
			continue
		}
		if len(key.Command) > 0 {
			s.add("deployer", spell(key.Command))
		}
		s.add(s.owner, "write "+spellWords(key.Path)+" as "+spellWords(key.User+":"+key.Group, key.Permissions)+", if it differs")
	}
}
