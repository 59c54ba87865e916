package nixeval

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// storeName matches the last element of a store path.
var storeName = regexp.MustCompile(`^[0-9a-z]{32}-(.+)$`)

// decodeSystems adds to failed the nodes whose system cannot be deployed.
func decodeSystems(records map[string]gjson.Result, failed map[string]error, o origin) map[string]hive.System {
	systems := make(map[string]hive.System, len(records))
	for name, record := range records {
		system := hive.System{
			StorePath: hive.StorePath{Path: record.Get("path").Str, Derivation: record.Get("derivation").Str},
			Platform:  record.Get("platform").Str,
			Tools:     decodeTools(record.Get("tools"), o),
		}
		if nameOf(system.Path) == "" {
			failed[name] = hive.Problem{
				Node: name, Option: "system.build.toplevel",
				Message: fmt.Sprintf("%q is not a store path", system.Path),
				Hint:    "it has to be a derivation whose output is known before it is built, so not a content-addressed one",
			}
			continue
		}
		systems[name] = system
	}
	return systems
}

// decodeTools finds the store paths in words. A word's context names the
// derivations and outputs that it needs but not their paths, so each is looked
// for in the word by its name.
func decodeTools(words gjson.Result, o origin) []hive.StorePath {
	derivations := map[string]string{}
	for _, word := range words.Array() {
		text, context := word.Get("text").Str, word.Get("context").Map()
		for _, source := range slices.Sorted(maps.Keys(context)) {
			if context[source].Get("path").Bool() && source != o.root {
				derivations[source] = ""
			}
			for _, output := range stringsOf(context[source].Get("outputs")) {
				name := strings.TrimSuffix(nameOf(source), ".drv")
				if output != "out" {
					name += "-" + output
				}
				mention := regexp.MustCompile(`(` + regexp.QuoteMeta(path.Dir(source)) + `/[0-9a-z]{32}-` + regexp.QuoteMeta(name) + `)(?:[^\w+.?=-]|$)`)
				// Namesakes in one word cannot be told apart, so they are dealt
				// out in turn: building them all still gives every path.
				for _, found := range mention.FindAllStringSubmatch(text, -1) {
					if _, taken := derivations[found[1]]; !taken {
						derivations[found[1]] = source
						break
					}
				}
			}
		}
	}
	var tools []hive.StorePath
	for _, tool := range slices.Sorted(maps.Keys(derivations)) {
		tools = append(tools, hive.StorePath{Path: tool, Derivation: derivations[tool]})
	}
	return tools
}

// nameOf gives a store path's name without its hash, or "" for any other text.
func nameOf(storePath string) string {
	if found := storeName.FindStringSubmatch(path.Base(storePath)); found != nil && path.IsAbs(storePath) {
		return found[1]
	}
	return ""
}
