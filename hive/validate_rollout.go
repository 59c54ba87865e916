package hive

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Entry names the item at index in a list option. It counts from one, as Nix's
// module system does.
func Entry(option string, index int) string { return fmt.Sprintf("%s[%d]", option, index+1) }

func (v *validator) rollout(n Node) {
	v.healthChecks(n.HealthChecks)

	for option, hook := range n.Hooks.ByOption() {
		v.command(option+".command", hook.Command, hook.OnTarget || hook.Node != "")
	}
	for _, glob := range n.IgnoreFailedUnits {
		if !unitGlob.MatchString(glob) {
			v.report("ignoreFailedUnits", fmt.Sprintf("%q is not the name of a unit, or a glob for some", glob), `write one to a string, as in [ "backup.service" "acme-*" ]`)
		}
	}
	for index, hook := range n.Hooks.DuringReboot {
		if hook.OnTarget || hook.Node != "" && hook.Node == n.Name {
			v.report(Entry("hooks.duringReboot", index)+".on", "a node that is rebooting runs no command", `write on = "deployer"`)
		}
	}

	for _, selector := range slices.Sorted(maps.Keys(n.MaxUnavailable)) {
		v.withoutNUL("maxUnavailable", selector)
		if limit := n.MaxUnavailable[selector]; limit < 1 {
			v.report("maxUnavailable."+Printable(selector), fmt.Sprintf("with a limit of %d no node could ever change", limit), "write 1 or more")
		}
	}
	if n.Rollback.Enable {
		v.timeout("rollback.timeout", n.Rollback.Timeout)
	}
}

func (v *validator) healthChecks(checks []HealthCheck) {
	commands := 0
	for index, check := range checks {
		var option string
		if check.HTTP == nil {
			option = Entry("healthChecks.cmd", commands)
			v.command(option+".cmd", check.Command, true)
			commands++
		} else {
			option = Entry("healthChecks.http", index-commands)
			v.request(option, *check.HTTP)
		}
		v.withoutNUL(option+".description", check.Description)
		v.timeout(option+".period", check.Period)
		v.timeout(option+".timeout", check.Timeout)
	}
}

// unitGlob has the characters of systemd's unit names, and those of a glob.
var unitGlob = regexp.MustCompile(`^[-\w:.@\\*?!\[\]]+$`)

func (v *validator) command(option string, words []Arg, onNode bool) {
	if len(words) == 0 || words[0].String() == "" {
		v.report(option, "the command names no program", `write the program and its arguments, as in [ "systemctl" "is-active" "nginx" ]`)
	}
	for _, word := range words {
		v.withoutNUL(option, word...)
		if onNode && len(word) > 1 {
			v.report(option, fmt.Sprintf("%q names a file of the hive's source, which the node does not have", word.String()),
				`put the file in the store, as with pkgs.writeScript or "${./file}", and it is copied to the node`)
		}
	}
}

// headerName is HTTP's token.
var headerName = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")

func (v *validator) request(option string, check HTTPCheck) {
	if check.Scheme != "http" && check.Scheme != "https" {
		v.report(option+".scheme", fmt.Sprintf("%q is not a scheme", check.Scheme), `write "http" or "https"`)
	}
	const hostHint = "write a host name or an address alone; scheme, port and path are options of their own"
	if check.Host != "" && v.word(option+".host", "host", check.Host, hostHint) && (hasPort(check.Host) || strings.ContainsAny(check.Host, "/@?#")) {
		v.report(option+".host", fmt.Sprintf("%q is more than a host", check.Host), hostHint)
	}
	v.port(option+".port", check.Port, "for the scheme's own")
	if !strings.HasPrefix(check.Path, "/") || WordFault(check.Path) != "" {
		v.report(option+".path", fmt.Sprintf("%q is not the path of a URL", check.Path), `start it with a slash, and write a space as %20`)
	}
	for _, name := range slices.Sorted(maps.Keys(check.Headers)) {
		if !headerName.MatchString(name) {
			v.report(option+".headers", fmt.Sprintf("%q is not the name of a header", name), `write headers.Host = "example.org";`)
		}
		if strings.ContainsFunc(check.Headers[name], func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			v.report(option+".headers."+Printable(name), "the value is not one line of text", "remove the line break or control character")
		}
	}
}
