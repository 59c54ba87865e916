package fleet

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"waggle/cmd/waggle/internal/script"
	"waggle/codegen"
	"waggle/plan"
)

// Deploy runs a script, handing it the hive's text keys if it may upload or compare them.
func (f *Fleet) Deploy(l script.Launch) error {
	l, err := f.Equip(l)
	if err != nil {
		return err
	}
	return script.Run(f.session, l)
}

// Equip adds to a launch what only the hive can give: its commit, and its text keys.
func (f *Fleet) Equip(l script.Launch) (_ script.Launch, err error) {
	l.Revision = f.Revision()
	if settings := l.Plan.Settings; !settings.NoKeys && !settings.GoalLacks(plan.UploadsKeys) {
		l.TextKeys, err = f.writeTextKeys(l.Plan)
	}
	return l, err
}

// writeTextKeys puts the keys that are text in the hive into a private folder,
// in memory where the machine has such a place. It gives "" if there are none.
func (f *Fleet) writeTextKeys(p plan.Plan) (string, error) {
	numbered := codegen.TextKeys(p)
	owners := map[string]bool{}
	for key := range numbered {
		owners[key.Node] = true
	}
	if len(owners) == 0 {
		return "", nil
	}
	texts, err := f.evaluator.KeyTexts(f.session.Ctx, slices.Sorted(maps.Keys(owners)))
	if err != nil {
		return "", err
	}
	var dir string
	for _, parent := range []string{cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm"), "/dev/shm", os.TempDir()} {
		if dir, err = f.session.TempDir(parent); err == nil {
			break
		}
	}
	if err != nil {
		return "", err
	}
	for key, file := range numbered {
		// A key without a file is reported by the script, before it connects.
		if text, found := texts[key.Node][key.Name]; found {
			if err := os.WriteFile(filepath.Join(dir, file), text, 0o600); err != nil {
				return "", err
			}
		}
	}
	return dir, nil
}
