package plan

import (
	"cmp"
	"maps"
	"slices"

	"waggle/hive"
)

var hookTimes = []string{"before", "duringReboot", "after", "onFailure"}

// hooksOf gives a node's hooks. Those on another node get the tools that they name.
func hooksOf(n hive.Node, tools []string) []Hook {
	var hooks []Hook
	for i, list := range [][]hive.Hook{n.Hooks.Before, n.Hooks.DuringReboot, n.Hooks.After, n.Hooks.OnFailure} {
		for _, hook := range list {
			planned := Hook{When: hookTimes[i], On: "deployer", Command: hook.Command}
			if hook.OnTarget || hook.Node == n.Name {
				planned.On = "target"
			} else if hook.Node != "" {
				planned.On, planned.Node, planned.Tools = "node", hook.Node, namedIn(slices.Concat(hook.Command...), tools)
			}
			hooks = append(hooks, planned)
		}
	}
	return hooks
}

// checksOf makes every check a command, so that the script knows one kind.
func checksOf(from []hive.HealthCheck) []Check {
	var checks []Check
	for _, c := range from {
		check := Check{Description: c.Description, Command: c.Command, Period: c.Period, Timeout: c.Timeout}
		if c.HTTP != nil {
			check.Command = curlFor(*c.HTTP)
			check.Description = cmp.Or(c.Description, c.HTTP.URL())
		}
		check.Description = cmp.Or(check.Description, spell(check.Command))
		checks = append(checks, check)
	}
	return checks
}

func curlFor(h hive.HTTPCheck) []hive.Arg {
	words := []string{"curl", "--disable", "--fail", "--silent", "--show-error", "--globoff", "--noproxy", "*", "--output", "/dev/null"}
	if h.InsecureSSL {
		words = append(words, "--insecure")
	}
	for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
		header := name + ": " + h.Headers[name]
		if h.Headers[name] == "" {
			// curl drops a header that ends in a colon.
			header = name + ";"
		}
		words = append(words, "--header", header)
	}
	var command []hive.Arg
	for _, word := range append(words, "--url", h.URL()) {
		command = append(command, hive.Arg{word})
	}
	return command
}
