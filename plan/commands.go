package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"waggle/hive"
)

// A script collects the commands of one node, for people.
type script struct {
	node      Node
	look      Look
	sendsKeys bool
	login     string
	places
	// activator starts the command line of the activation.
	activator string
	step      string
	lines     []string
}

// commands lists what the node's steps run, and as whom.
func (p Plan) commands(name string, n Node, l Look) []string {
	s := &script{node: n, look: l, login: "user", sendsKeys: !p.Settings.NoKeys}
	loginUser := p.LoginsByID()[LoginID(name)].User
	s.places = placesOf(n, loginUser)
	if s.activator = n.System; n.Kind == hive.NixOS && p.Settings.specialisationOf(n) != "" {
		s.activator += "/specialisation/" + p.Settings.specialisationOf(n)
	}
	if n.Kind == hive.NixOS && p.Settings.InstallBootloader {
		s.activator = "NIXOS_INSTALL_BOOTLOADER=1 " + s.activator
	}
	if loginUser == "root" {
		s.login = "root"
	}
	if len(n.Escalate) > 0 {
		s.lines = append(s.lines, hive.Printable(s.owner)+" is reached by: "+spellWords(n.Escalate...)+" /bin/sh")
	}
	if len(n.SudoPasswordCommand) > 0 {
		s.lines = append(s.lines, "its password comes from: "+spell(n.SudoPasswordCommand))
	}
	taken := l.Steps
	if l.Verdict == "undecided" {
		s.lines = append(s.lines, "decided when reached, so each of these runs only if it is needed")
		taken = possibleSteps(n, l, p.Settings.PruneKeys)
	}
	s.step = "look"
	links := s.links()
	if n.Kind == hive.NixOS {
		links = s.running + " /run/booted-system " + s.profile
	}
	s.add(s.owner, "readlink "+links+", and other reads")
	locks, locked := goalHas(l.Action, "keys") && l.Verdict != "unchanged", false
	for _, step := range taken {
		if locks && !locked && step != "build" && step != "copy" {
			locked = true
			s.addSteps("lock", "record")
		}
		s.addSteps(step)
	}
	if locked {
		s.addSteps("close")
	}
	if slices.Contains(taken, "activate") || slices.Contains(taken, "reboot") {
		s.step = "on failure"
		if n.RollbackTimeout > 0 {
			s.add(s.owner, "nix-env --profile "+s.profile+" --set OLD, and "+strings.TrimSpace(n.activation("OLD", "")))
		}
		s.addHooks("onFailure")
	}
	return s.lines
}

func possibleSteps(n Node, l Look, prunes bool) []string {
	return slices.DeleteFunc(slices.Clone(steps), func(step string) bool {
		switch {
		case step == "exec" || step == "prune-keys":
			return step == "exec" || !prunes
		case l.Action == "keys":
			return step != "keys" && step != "health"
		case step == "build" || step == "copy":
			return (step == "build") != (n.Derivation != "")
		case !goalHas(l.Action, "changes"):
			return step != "activate" || !goalHas(l.Action, "rehearses")
		}
		return step == "reboot" && l.Reboots == "no" || step == "profile" && l.Action == "test"
	})
}

func (s *script) add(who, command string) {
	s.lines = append(s.lines, fmt.Sprintf("%-10s  %-10s  %s", s.step, "["+hive.Printable(who)+"]", hive.Printable(command)))
}

func (s *script) addSteps(names ...string) {
	for _, name := range names {
		s.step = name
		s.addStep()
	}
}

func (s *script) addStep() {
	n := s.node
	switch s.step {
	case "lock":
		s.add(s.owner, s.lock)
	case "record":
		s.add(s.owner, "write the node's name and the coming change to "+s.record+", and to the history beside it")
	case "close":
		s.add(s.owner, "look once more, and mark the change as finished in "+s.record)
	case "build", "copy":
		if n.Kind.IsSystem() {
			s.add(s.owner, "ln -sfn "+n.System+" /nix/var/nix/gcroots/waggle-incoming")
		} else {
			s.add(s.owner, "make a garbage-collector root for "+n.System)
		}
		if via := n.CopyVia; via.Node != "" {
			s.add(s.login, "nix-store --store "+spellWord(via.Store)+" --serve, for what was sent to "+spellWord(via.Node))
		}
		s.add(s.login, "nix-store --serve --write")
		if s.step == "build" {
			s.add(s.login, "nix-store --realise "+n.Derivation)
		}
	case "before", "after":
		s.addHooks(s.step)
	case "early-keys", "keys":
		s.addKeys()
	case "prune-keys":
		s.add(s.owner, "rm each key that Waggle has put there, and that the hive no longer has")
	case "profile":
		s.add(s.owner, "nix-env --profile "+s.profile+" --set "+n.System)
	case "activate":
		action := s.look.Action
		if s.look.Reboots == "maybe" && action != "boot" {
			action += " (or boot)"
		}
		s.add(s.owner, n.activation(s.activator, action)+", detached")
	case "reboot":
		s.add(s.owner, "reboot")
		s.addHooks("duringReboot")
	case "verify":
		reader := s.login
		if !n.Kind.IsSystem() {
			reader = s.owner
		}
		s.add(reader, "readlink "+s.links()+", over a new login")
	case "health":
		for _, check := range n.Checks {
			s.add(s.owner, spell(check.Command))
		}
	}
}

func (s *script) addHooks(when string) {
	for _, hook := range s.node.Hooks {
		if hook.When == when && hook.On == "target" {
			s.add(s.owner, spell(hook.Command))
		} else if hook.When == when {
			s.add("deployer", spell(hook.Command))
		}
	}
}

func (s *script) addKeys() {
	for _, key := range s.node.Keys {
		if !s.sendsKeys || s.step == "early-keys" && key.UploadAt != "pre-activation" {
			continue
		}
		if len(key.Command) > 0 {
			s.add("deployer", spell(key.Command))
		}
		s.add(s.owner, "write "+spellWords(key.Path)+" as "+spellWords(key.User+":"+key.Group, key.Permissions)+", if it differs")
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// spellWord shows where a word starts and ends. It is for reading, not running.
func spellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return fmt.Sprintf("%q", word)
}

func spellWords(words ...string) string {
	spelled := make([]string, len(words))
	for i, word := range words {
		spelled[i] = spellWord(word)
	}
	return strings.Join(spelled, " ")
}

func spell(command []hive.Arg) string {
	words := make([]string, len(command))
	for i, arg := range command {
		words[i] = arg.String()
	}
	return spellWords(words...)
}
