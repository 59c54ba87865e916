package nixeval

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A lockNode is one node of a lock file. The zero value has no inputs.
type lockNode struct {
	gjson.Result
	all map[string]gjson.Result
}

func rootOf(lock gjson.Result) lockNode {
	all := lock.Get("nodes").Map()
	return lockNode{all[lock.Get("root").Str], all}
}

// inputs leaves out those that only follow another.
func (n lockNode) inputs() map[string]lockNode {
	inputs := map[string]lockNode{}
	for name, key := range n.Get("inputs").Map() {
		if isString(key) {
			inputs[name] = lockNode{n.all[key.Str], n.all}
		}
	}
	return inputs
}

func (n lockNode) locked() string { return n.Get(`locked|@pretty:{"sortKeys":true}`).Raw }

// isRelative reports whether the input is a folder of the flake above it.
func (n lockNode) isRelative() bool {
	return n.Get("locked.type").Str == "path" && !strings.HasPrefix(n.Get("locked.path").Str, "/")
}

// storedLock is the lock file in the store's copy of a flake, if there is one.
func storedLock(metadata gjson.Result) gjson.Result {
	content, _ := os.ReadFile(metadata.Get("path").Str + subfolderOf(metadata) + "/flake.lock") // Without one, no input is held.
	return gjson.ParseBytes(content)
}

// holdsLocks reports whether the store's copy has the locks that Nix worked out.
func holdsLocks(metadata gjson.Result) bool {
	const canonical = `nodes|@pretty:{"sortKeys":true}`
	return !metadata.Get("locks.nodes.root.inputs").Exists() || storedLock(metadata).Get(canonical).Raw == metadata.Get("locks."+canonical).Raw
}

// unheldInputs lists the inputs that Nix has locked otherwise than the stored lock
// file does, and those on the way to them. What lies below such an input comes from
// that input's own lock file and may never need fetching, so it is listed only if
// the user has overridden it.
func unheldInputs(metadata gjson.Result, overrides [][2]string) []pinnedInput {
	var walk func(path []string, used, stored lockNode, belowUnheld bool) []pinnedInput
	walk = func(path []string, used, stored lockNode, belowUnheld bool) (unheld []pinnedInput) {
		inputs, storedInputs := used.inputs(), stored.inputs()
		for _, name := range slices.Sorted(maps.Keys(inputs)) {
			input, path := inputs[name], append(slices.Clone(path), name)
			isOverridden := slices.ContainsFunc(overrides, func(o [2]string) bool { return o[0] == strings.Join(path, "/") })
			differs := isOverridden || !belowUnheld && input.locked() != storedInputs[name].locked()
			below := walk(path, input, storedInputs[name], belowUnheld || differs)
			if (differs || len(below) > 0) && !input.isRelative() {
				unheld = append(unheld, pinnedInput{path, referenceOf(input.Get("locked")), input.Get("flake").Type != gjson.False})
			}
			unheld = append(unheld, below...)
		}
		return unheld
	}
	return walk(nil, rootOf(metadata.Get("locks")), rootOf(storedLock(metadata)), false)
}
