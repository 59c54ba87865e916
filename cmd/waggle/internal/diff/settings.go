package diff

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"waggle/codegen"
	"waggle/graph"
	"waggle/hive"
)

// An Aspect is a kind of setting.
type Aspect string

const (
	system  Aspect = "system"
	layer   Aspect = "layer"
	after   Aspect = "after"
	awaited Aspect = "awaited-by"
	limit   Aspect = "limit"
	route   Aspect = "route"
	tag     Aspect = "tag"
	hook    Aspect = "hook"
	check   Aspect = "check"
	key     Aspect = "key"
	option  Aspect = "option"
)

// aspects stand in the order in which they are shown.
var aspects = []Aspect{system, layer, after, awaited, limit, route, tag, hook, check, key, option}

type place struct {
	aspect Aspect
	name   string
}

// settings are all that a deploy knows of one node, each spelled for people.
type settings map[place]string

// settings gives those of each of the nodes that this side has.
func (s Side) settings(names []string) map[string]settings {
	all := map[string]settings{}
	for _, name := range names {
		if n, found := s.Nodes[name]; found {
			all[name] = settingsOf(n)
			all[name][place{aspect: route}] = spellRoute(s.Graph.Route(name))
			if built, found := s.Systems[name]; found {
				all[name][place{aspect: system}] = cmp.Or(built.Path, built.Derivation)
			}
			for _, rule := range s.Order.Waits[name] {
				all[name][place{after, rule}] = ""
			}
		}
	}
	give := func(members []string, at place, value string) {
		for _, name := range members {
			if all[name] != nil {
				all[name][at] = value
			}
		}
	}
	for depth, members := range s.Order.Layers {
		give(members, place{aspect: layer}, strconv.Itoa(depth+1))
	}
	for _, group := range s.Order.Groups {
		give(group.Members, place{awaited, group.Name}, "")
	}
	for _, l := range s.Graph.Limits(names) {
		give(l.Members, place{limit, l.Name}, fmt.Sprintf("at most %d of %d", l.Max, len(l.Members)))
	}
	return all
}

// settingsOf gives those that do not depend on other nodes.
func settingsOf(n hive.Node) settings {
	s := settings{
		{option, "reboot"}:           cmp.Or(string(n.Reboot), "null"),
		{option, "rollback.enable"}:  strconv.FormatBool(n.Rollback.Enable),
		{option, "rollback.timeout"}: strconv.Itoa(n.Rollback.Timeout),
	}
	if n.SudoPasswordCommand != nil {
		s[place{option, "sudoPasswordCommand"}] = spell(n.SudoPasswordCommand...)
	}
	if n.Part.Kind != hive.NixOS {
		s[place{option, "kind"}] = string(n.Part.Kind)
	}
	for field, value := range reflect.ValueOf(n.Target).Fields() {
		if !value.IsZero() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			s[place{option, name}] = fmt.Sprint(value)
		}
	}
	if n.CopyVia.Node != "" {
		s[place{route, "copyVia"}] = n.CopyVia.Node + ", from " + n.CopyVia.Store
	}
	fields := reflect.ValueOf(n)
	for _, field := range reflect.VisibleFields(fields.Type()) {
		// These three are shown by their effect.
		if name := field.Tag.Get("option"); !slices.Contains([]string{"", "tags", "dependsOn", "jumpHost"}, name) {
			s[place{option, name}] = fmt.Sprint(fields.FieldByIndex(field.Index))
		}
	}
	for _, name := range n.Tags {
		s[place{tag, name}] = ""
	}
	for when, hooks := range map[string][]hive.Hook{"before": n.Hooks.Before, "after": n.Hooks.After, "onFailure": n.Hooks.OnFailure, "duringReboot": n.Hooks.DuringReboot} {
		for index, h := range hooks {
			s[place{hook, fmt.Sprintf("%s %d", when, index+1)}] = spellHook(h)
		}
	}
	for _, c := range n.HealthChecks {
		s[place{check, spellCheck(c)}] = fmt.Sprintf("every %d s, for up to %d s", c.Period, c.Timeout)
	}
	for _, k := range n.Keys {
		s[place{key, k.Name}] = spellKey(k)
	}
	return s
}

func spell(args ...hive.Arg) string {
	words := make([]string, len(args))
	for at, arg := range args {
		words[at] = string(codegen.Quote(arg.In(".")))
	}
	return strings.Join(words, " ")
}

func spellRoute(logins []graph.Login) string {
	var hops []string
	for _, l := range logins {
		hop := l.Address()
		if len(l.Options) > 0 {
			hop += " with " + spell(l.Options...)
		}
		if l.HostKey != "" {
			hop += " (" + l.HostKey + ")"
		}
		hops = append(hops, hop)
	}
	return cmp.Or(strings.Join(hops, ", then "), "none")
}

func spellHook(h hive.Hook) string {
	if h.Node != "" {
		return spell(h.Command...) + " (on " + h.Node + ")"
	}
	if h.OnTarget {
		return spell(h.Command...) + " (on the node)"
	}
	return spell(h.Command...)
}

func spellCheck(c hive.HealthCheck) string {
	text := spell(c.Command...)
	if h := c.HTTP; h != nil {
		text = h.URL()
		for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
			text += fmt.Sprintf(" with %q", name+": "+h.Headers[name])
		}
		if h.InsecureSSL {
			text += ", any certificate"
		}
	}
	if c.Description != "" {
		text = c.Description + " (" + text + ")"
	}
	return text
}

func spellKey(k hive.Key) string {
	source := "text in the hive"
	if k.File != nil {
		source = "the file " + spell(k.File)
	} else if k.Command != nil {
		source = "the command " + spell(k.Command...)
	}
	return fmt.Sprintf("%s, %s:%s %s, %s, from %s", k.Path, k.User, k.Group, k.Permissions, k.UploadAt, source)
}
