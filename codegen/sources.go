package codegen

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed runtime/*/*
var writtenFiles embed.FS

// generatedFiles gives the files of the runtime that are made from a definition in Go. Each
// stands on a floor like any other, and the same rules hold for it.
func generatedFiles() map[string]string {
	return map[string]string{
		"base/goals.awk":   goalsAwk(),
		"base/settings.sh": settingsFile(),
		"base/usage.sh":    usageFile(),
		"base/records.sh":  deployerRecordsShell(),
		"base/records.awk": recordsAwk(),

		"node/common/stored_fields.sh":            storedRecordsShell(),
		"node/common/shared/activation_fields.sh": activationShell(),
		"node/nixos/shared/trial_fields.sh":       trialShell(),
	}
}

// sources holds each file of the runtime as it goes into a script, by its path below the folder runtime.
var sources = sync.OnceValues(func() (map[string]string, error) {
	all := generatedFiles()
	err := fs.WalkDir(writtenFiles, "runtime", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := writtenFiles.ReadFile(file)
		all[strings.TrimPrefix(file, "runtime/")] = string(text)
		return err
	})
	for file, text := range all {
		if path.Ext(file) == ".sh" && err == nil {
			all[file], err = withoutLocals(file, text)
		}
	}
	return all, err
})

// sourcesLike lists the files that match a pattern, in order.
func sourcesLike(pattern string) ([]string, error) {
	all, err := sources()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(file string) bool {
		matches, _ := path.Match(pattern, file)
		return !matches
	}), err
}
