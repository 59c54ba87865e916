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
		"base/goals.sh":    goalsShell(),
		"base/goals.awk":   goalsAwk(),
		"base/settings.sh": settingsFile(),
		"base/usage.sh":    usageFile(),
		"base/records.sh":  recordsShell(deployerRecords...),
		"base/records.awk": recordsAwk(deployerRecords...),
	}
}

// sources holds the text of each file of the runtime, by its path below the folder runtime.
var sources = sync.OnceValues(func() (map[string]string, error) {
	all := generatedFiles()
	return all, fs.WalkDir(writtenFiles, "runtime", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := writtenFiles.ReadFile(file)
		all[strings.TrimPrefix(file, "runtime/")] = string(text)
		return err
	})
})

// sourcesLike lists the files that match a pattern, in order.
func sourcesLike(pattern string) ([]string, error) {
	all, err := sources()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(file string) bool {
		matches, _ := path.Match(pattern, file)
		return !matches
	}), err
}
