package plan

import (
	"cmp"
	"maps"
	"slices"

	"waggle/hive"
)

var hookTimes = []string{"before", "duringReboot", "after", "onFailure"}

func hooksOf(from hive.Hooks) []Hook {
	var hooks []Hook
	for i, list := range [][]hive.Hook{from.Before, from.DuringReboot, from.After, from.OnFailure} {
		for _, hook := range list {
			on := "deployer"
			if hook.OnTarget {
				on = "target"
			}
			hooks = append(hooks, Hook{When: hookTimes[i], On: on, Command: hook.Command})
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
