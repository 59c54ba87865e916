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

// placeholder is what stands for an output whose path only a build will tell: that of
// a content-addressed derivation, or of one that depends on such.
var placeholder = regexp.MustCompile(`/[0-9a-df-np-sv-z]{52}\b`)

const floatingHint = "name a program that is not content-addressed, or one that the node's system installs"

// decodeSystems adds to failed the nodes whose system cannot be deployed.
func decodeSystems(records map[string]gjson.Result, failed map[string]error, o origin) map[string]hive.System {
	systems := make(map[string]hive.System, len(records))
	for name, record := range records {
		tools, err := decodeTools(record.Get("tools"), o)
		system := hive.System{
			StorePath: hive.StorePath{Path: record.Get("path").Str, Derivation: record.Get("derivation").Str},
			Platform:  record.Get("platform").Str,
			Tools:     tools,
		}
		switch {
		case err != nil:
			failed[name] = hive.Problem{Node: name, Option: "deployment", Message: err.Error(), Hint: floatingHint}
		case nameOf(system.Path) != "":
			systems[name] = system
		case placeholder.MatchString(system.Path) && system.Derivation != "":
			system.Path = ""
			systems[name] = system
		default:
			option := "system.build.toplevel"
			if target := record.Get("node.target"); target.Get("user").Exists() {
				option = "profiles." + hive.Printable(target.Get("profile").Str) + ".path"
			}
			failed[name] = hive.Problem{
				Node: name, Option: option,
				Message: fmt.Sprintf("%q is not a store path", system.Path), Hint: "it has to be a derivation, or a path in the store",
			}
		}
	}
	return systems
}

// decodeTools finds the store paths in words. A word's context names the
// derivations and outputs that it needs but not their paths, so each is looked
// for in the word by its name.
func decodeTools(words gjson.Result, o origin) ([]hive.StorePath, error) {
	derivations := map[string]string{}
	for _, word := range words.Array() {
		text, context := word.Get("text").Str, word.Get("context").Map()
		if placeholder.MatchString(text) {
			return nil, fmt.Errorf("%q names a content-addressed derivation, whose path is not known before it is built", text)
		}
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
	return tools, nil
}

// nameOf gives a store path's name without its hash, or "" for any other text.
func nameOf(storePath string) string {
	if found := storeName.FindStringSubmatch(path.Base(storePath)); found != nil && path.IsAbs(storePath) {
		return found[1]
	}
	return ""
}
