package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"waggle/graph"
	"waggle/hive"
)

// longestSelector bounds a limit's name in a synopsis, since one that lists its
// members would be repeated for each of them.
const longestSelector = 60

// Synopsis tells a reviewer what a run with these further flags will do, as
// printable lines. Its size is linear in the plan, and it names no system, so it
// changes only when a setting does.
func (p Plan) Synopsis(flags []string) []string {
	settings := p.Settings
	settings.Goal = ""
	lines := []string{"Goal: " + p.Settings.EffectiveGoal(), "Flags: " + cmp.Or(spellWords(append(settings.Args(), flags...)...), "none")}
	if p.ID != "" {
		lines = append(lines, "It is held to the saved plan "+spellWord(p.ID)+", and refuses to run if that is stale.")
	}
	s := synopsis{settings: p.Settings, logins: p.LoginsByID(), waits: p.waits(), limits: p.limitsByMember()}
	for index, layer := range p.Layers {
		lines = append(lines, "", fmt.Sprintf("Layer %d", index+1))
		for _, name := range layer {
			lines = append(lines, s.node(name, p.Nodes[name])...)
		}
	}
	if waves := p.waveLines(true); len(waves) > 0 {
		lines = slices.Concat(lines, []string{""}, waves)
	}
	return lines
}

// A synopsis holds what the nodes share, so that it is worked out once.
type synopsis struct {
	settings Settings
	logins   map[string]graph.Login
	waits    map[string]wait
	limits   map[string][]string
}

func (s synopsis) node(name string, n Node) []string {
	// A plan for this machine has no logins, and its run never reboots.
	place, policy := "this machine", rebootsNever
	login, isRemote := s.logins[LoginID(name)]
	if isRemote {
		place = spellWord(login.Address())
	}
	if isRemote && n.Kind == hive.NixOS {
		policy = s.settings.rebootPolicy(n.Reboot)
	}
	lines := []string{"  node " + spellWord(name) + " at " + place}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, "    "+label+": "+text)
		}
	}
	add("deploys", n.spellTarget())
	add("through", s.hops(login))
	for _, group := range n.After {
		add("waits for", s.waits[group].describe(map[string]bool{}))
	}
	if via := n.CopyVia; via.Node != "" {
		add("copies by way of", spellWord(via.Node)+" at "+spellWord(via.Store))
	}
	add("fails", hive.Printable(n.Failure))
	add("password from", spell(n.SudoPasswordCommand))
	if n.Activate != "" {
		add("activates with", spellWord(n.Activate))
	}
	if n.ForwardOnly {
		add("goes back", "never")
	}
	add("ignores the failure of", spellWords(n.IgnoreFailedUnits...))
	add("specialisation", hive.Printable(s.settings.specialisationOf(n)))
	add("reboots", string(policy))
	for _, limit := range s.limits[name] {
		add("limit", limit)
	}
	for _, hook := range n.Hooks {
		add(strings.TrimSuffix(spellWord(hook.When)+" hook on the "+spellWord(hook.On)+" "+hive.Printable(hook.Node), " "), spell(hook.Command))
	}
	for _, check := range n.Checks {
		add("check", spell(check.Command))
	}
	return lines
}

// hops gives the way to a login, from the deployer outwards.
func (s synopsis) hops(to graph.Login) string {
	var hops []string
	for l, found := s.logins[to.Via]; found && len(hops) < maxRoute; l, found = s.logins[l.Via] {
		hop := spellWord(l.Address())
		if l.Node != "" {
			hop = spellWord(l.Node) + " at " + hop
		}
		hops = append(hops, hop)
	}
	slices.Reverse(hops)
	return strings.Join(hops, ", then ")
}

func (p Plan) limitsByMember() map[string][]string {
	limits := map[string][]string{}
	for _, limit := range p.Limits {
		name := limit.Name
		if letters := []rune(name); len(letters) > longestSelector {
			name = string(letters[:longestSelector]) + "..."
		}
		text := fmt.Sprintf("at most %d of %s down or changing: %s", limit.Max, hive.Printable(name), firstFew(limit.Members))
		for _, member := range limit.Members {
			limits[member] = append(limits[member], text)
		}
	}
	return limits
}
