package nixeval

import (
	"context"
	"fmt"
	"os"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// evaluatedVersion is the `version` that nix/deploy writes.
const evaluatedVersion = 2

// evaluated is a Source whose records Nix has already written to a file.
type evaluated struct {
	outline        gjson.Result
	nodes, systems map[string]gjson.Result
	origin         origin
}

// Load reads the JSON file that mkDeploy writes. It never runs Nix.
func Load(path string) (Source, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the evaluated hive: %w", err)
	}
	file := gjson.ParseBytes(content)
	if !gjson.ValidBytes(content) || file.Get("version").Int() != evaluatedVersion {
		return nil, hive.Problem{
			Message: fmt.Sprintf("%s is not an evaluated hive of version %d", hive.Printable(path), evaluatedVersion),
			Hint:    "take mkDeploy and its compiler from the same version of Waggle",
		}
	}
	return &evaluated{
		outline: file.Get("outline"),
		nodes:   file.Get("nodes").Map(),
		systems: file.Get("systems").Map(),
		origin:  origin{root: file.Get("root").Str, subfolder: file.Get("subfolder").Str},
	}, nil
}

func (e *evaluated) Outline(context.Context) (hive.Hive, error) { return decodeOutline(e.outline) }

func (e *evaluated) Nodes(_ context.Context, names []string) (map[string]hive.Node, error) {
	records, failed := pick(e.nodes, names, "mkDeploy could not read this node's deployment options")
	return decodeNodes(records, failed, e.origin)
}

func (e *evaluated) Systems(_ context.Context, names []string) (map[string]hive.System, map[string]error, error) {
	records, failed := pick(e.systems, names, "mkDeploy did not evaluate this node's system")
	return decodeSystems(records, failed, e.origin), failed, nil
}

func pick(all map[string]gjson.Result, names []string, absence string) (map[string]gjson.Result, map[string]error) {
	records, failed := map[string]gjson.Result{}, map[string]error{}
	for _, name := range names {
		if all[name].IsObject() {
			records[name] = all[name]
		} else {
			failed[name] = hive.Problem{Node: name, Message: absence, Hint: "`waggle check` shows what is wrong with a hive"}
		}
	}
	return records, failed
}
