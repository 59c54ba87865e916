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
	node                  Node
	look                  Look
	sendsKeys, skipsHooks bool
	login                 string
	places
	// activator starts the command line of the activation.
	activator string
	step      string
	lines     []string
}

// commands lists what the node's steps run, and as whom.
func (p Plan) commands(name string, n Node, l Look) []string {
	s := &script{node: n, look: l, login: "user", sendsKeys: !p.Settings.NoKeys, skipsHooks: p.Settings.NoHooks}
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
	locks, locked := goalHas(l.Action, UploadsKeys) && l.Verdict != "unchanged", false
	for _, step := range taken {
		if locks && !locked && step != "build" && step != "copy" {
			locked = true
			s.step = "lock"
			s.add(s.owner, s.lock)
			s.step = "record"
			s.add(s.owner, "write the node's name and the coming change to "+s.record+", and to the history beside it")
		}
		s.addStep(step)
	}
	if locked {
		s.step = "close"
		s.add(s.owner, "look once more, and mark the change as finished in "+s.record)
	}
	if slices.Contains(taken, "activate") || slices.Contains(taken, "reboot") {
		s.step = "on failure"
		if n.RollbackTimeout > 0 && !n.ForwardOnly {
			s.add(s.owner, "nix-env --profile "+s.profile+" --set OLD, and "+strings.TrimSpace(n.activation("OLD", "")))
		}
		s.addHooks("onFailure")
	}
	return s.lines
}

func possibleSteps(n Node, l Look, prunes bool) []string {
	return slices.DeleteFunc(stepNames(), func(step string) bool {
		switch {
		case step == "exec" || step == "hold":
			return true
		case step == "prune-keys":
			return !prunes
		case l.Action == "keys":
			return step != "keys" && step != "health"
		case step == "build" || step == "copy":
			return (step == "build") != (n.Derivation != "")
		case !goalHas(l.Action, Changes):
			return step != "activate" || !goalHas(l.Action, Rehearses)
		case step == "arm" || step == "confirm":
			return l.Reboots == "no" || n.RollbackTimeout == 0
		}
		return step == "reboot" && l.Reboots == "no" || step == "profile" && l.Action == "test"
	})
}

func (s *script) add(who, command string) {
	s.lines = append(s.lines, fmt.Sprintf("%-10s  %-10s  %s", s.step, "["+hive.Printable(who)+"]", hive.Printable(command)))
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
