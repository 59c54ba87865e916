package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"waggle/codegen"
	"waggle/plan"
)

// writeTextKeys puts the keys that are text in the hive into a private folder,
// in memory where the machine has such a place. It gives "" if there are none.
func (f *fleet) writeTextKeys(p plan.Plan) (string, error) {
	files := codegen.TextKeys(p)
	owners := map[string]bool{}
	for key := range files {
		owners[key.Node] = true
	}
	if len(owners) == 0 {
		return "", nil
	}
	texts, err := f.evaluator.KeyTexts(f.ctx, slices.Sorted(maps.Keys(owners)))
	if err != nil {
		return "", err
	}
	var dir string
	for _, parent := range []string{cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm"), "/dev/shm", os.TempDir()} {
		if dir, err = f.tempDir(parent); err == nil {
			break
		}
	}
	if err != nil {
		return "", err
	}
	for key, file := range files {
		// A key without a file is reported by the script, before it connects.
		if text, found := texts[key.Node][key.Name]; found {
			if err := os.WriteFile(filepath.Join(dir, file), text, 0o600); err != nil {
				return "", err
			}
		}
	}
	return dir, nil
}
