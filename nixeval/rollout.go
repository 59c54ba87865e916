package nixeval

import (
	"github.com/tidwall/gjson"

	"waggle/hive"
)

func decodeHealthChecks(f *fields, o origin) []hive.HealthCheck {
	var checks []hive.HealthCheck
	add := func(item *fields, check hive.HealthCheck) {
		check.Description = item.text("description")
		check.Period, check.Timeout = item.seconds("period"), item.seconds("timeout")
		item.finish()
		checks = append(checks, check)
	}
	for _, item := range f.groups("cmd") {
		add(item, hive.HealthCheck{Command: o.args(item.command("cmd"))})
	}
	for _, item := range f.groups("http") {
		add(item, hive.HealthCheck{HTTP: &hive.HTTPCheck{
			Scheme:      item.choice("scheme", "http", "https"),
			Host:        item.nonEmptyText("host"),
			Port:        item.port("port"),
			Path:        item.text("path"),
			Headers:     decodeValues(item.group("headers"), (*fields).text),
			InsecureSSL: item.flag("insecureSSL"),
		}})
	}
	f.finish()
	return checks
}

func decodeHooks(f *fields, o origin) hive.Hooks {
	defer f.finish()
	at := func(moment string) []hive.Hook {
		var hooks []hive.Hook
		for _, item := range f.groups(moment) {
			hook := hive.Hook{Command: o.args(item.command("command"))}
			switch on := item.get("on", `"deployer", "target" or the name of a node`, func(value gjson.Result) bool { return value.Str != "" }).Str; on {
			case "deployer":
			case "target":
				hook.OnTarget = true
			default:
				hook.Node = on
			}
			hooks = append(hooks, hook)
			item.finish()
		}
		return hooks
	}
	return hive.Hooks{Before: at("before"), After: at("after"), OnFailure: at("onFailure"), DuringReboot: at("duringReboot")}
}

func decodeLimits(f *fields) map[string]int {
	return decodeValues(f, func(f *fields, selector string) int {
		return int(f.get(selector, "a whole number of nodes above 0", isPositive).Int())
	})
}

func decodeRollback(f *fields) hive.Rollback {
	defer f.finish()
	return hive.Rollback{Enable: f.flag("enable"), Timeout: f.seconds("timeout")}
}

// decodeValues reads a set whose names are the user's own. An empty one gives nil.
func decodeValues[Value int | string](f *fields, read func(*fields, string) Value) map[string]Value {
	if len(f.values) == 0 {
		return nil
	}
	values := make(map[string]Value, len(f.values))
	for _, name := range f.names() {
		values[name] = read(f, name)
	}
	return values
}
