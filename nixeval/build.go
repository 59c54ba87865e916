package nixeval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"waggle/hive"
)

// Build realises the paths in one call, so that Nix spreads them over its cores
// and the builders in machinesFile, and goes on past failures. Each path that
// exists afterwards has a garbage-collector root in the existing folder rootDir;
// each other one is in failed, with Nix's text.
func Build(ctx context.Context, paths []hive.StorePath, rootDir, machinesFile string, options Options) (failed map[string]error, err error) {
	failed = map[string]error{}
	var targets, outputs []string
	for _, path := range paths {
		targets, outputs = append(targets, buildTarget(path)), append(outputs, path.Path)
	}
	flags := buildFlags(machinesFile)
	complaints, err := realise(ctx, targets, rootDir, flags, options)
	var failure *nixError
	if !errors.As(err, &failure) {
		return failed, err
	}

	missing, err := Missing(ctx, outputs, options)
	if err != nil || len(missing) == 0 {
		// The store itself is at fault, or the folder for roots.
		return nil, errors.New(strings.Join(append(complaints, failure.text), "\n"))
	}
	for _, path := range paths {
		if missing[path.Path] {
			failed[path.Path] = errors.New(blame(ctx, path, complaints, failure.text, options))
		}
	}
	// After a failure Nix roots nothing, not even what it did build.
	_, err = realise(ctx, slices.DeleteFunc(outputs, func(path string) bool { return missing[path] }), rootDir, nil, options)
	return failed, err
}

// BuildFloating is Build for systems whose path is not known before. It gives the
// path of each derivation, or else why there is none.
func BuildFloating(ctx context.Context, derivations []string, rootDir, machinesFile string, options Options) (paths map[string]string, failed map[string]error, err error) {
	paths, failed = map[string]string{}, map[string]error{}
	var targets []string
	for _, derivation := range derivations {
		targets = append(targets, derivation+"!out")
	}
	// All at once for speed, and then each by itself to hear its path or its error.
	flags := buildFlags(machinesFile)
	var failure *nixError
	if _, err := realise(ctx, targets, rootDir, flags, options); err != nil && !errors.As(err, &failure) {
		return nil, nil, err
	}
	for index, derivation := range derivations {
		root := filepath.Join(rootDir, filepath.Base(derivation))
		_, err := options.run(ctx, call{
			program: "nix-store",
			args:    slices.Concat([]string{"--realise", "--add-root", root}, flags, options.flags(), targets[index:index+1]),
			decode:  newBuildLog(options).decode,
		})
		if errors.As(err, &failure) {
			failed[derivation] = err
			continue
		}
		if err == nil {
			paths[derivation], err = os.Readlink(root)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return paths, failed, nil
}

func buildFlags(machinesFile string) []string {
	return append([]string{"--keep-going", "--log-format", "internal-json"}, builderFlags(machinesFile)...)
}

func builderFlags(machinesFile string) []string {
	if machinesFile == "" {
		return nil
	}
	return []string{"--option", "builders", "@" + machinesFile}
}

// buildTarget names only the output that is wanted: a package's others, such as
// its debugging symbols, can be large.
func buildTarget(path hive.StorePath) string {
	if path.Derivation == "" {
		return path.Path
	}
	name, base := nameOf(path.Path), strings.TrimSuffix(nameOf(path.Derivation), ".drv")
	if output, ok := strings.CutPrefix(name, base+"-"); ok {
		return path.Derivation + "!" + output
	}
	return path.Derivation + "!out"
}

// realise builds and roots the targets. It also gives each error that Nix
// printed, which come between the lines of its progress.
func realise(ctx context.Context, targets []string, rootDir string, flags []string, options Options) (complaints []string, err error) {
	if len(targets) == 0 {
		return nil, nil
	}
	targets = slices.Compact(slices.Sorted(slices.Values(targets)))
	// Nix numbers the roots after this name, so another call needs another.
	sum := sha256.Sum256([]byte(strings.Join(targets, " ")))
	root, err := filepath.Abs(filepath.Join(rootDir, fmt.Sprintf("root-%x", sum[:6])))
	if err != nil {
		return nil, err
	}
	inError := false
	_, err = options.run(ctx, call{
		program: "nix-store",
		args:    slices.Concat([]string{"--realise", "--add-root", root}, flags, options.flags(), targets),
		decode:  newBuildLog(options).decode,
		intercept: func(line string) bool {
			line = colours.ReplaceAllString(line, "")
			switch {
			case strings.HasPrefix(line, "error:"):
				complaints, inError = append(complaints, line), true
			case inError && (line == "" || line[0] == ' '):
				complaints[len(complaints)-1] += "\n" + line
			default:
				inError = false
			}
			return inError
		},
	})
	var failure *nixError
	if errors.As(err, &failure) && len(complaints) > 0 {
		failure.text = strings.TrimPrefix(complaints[len(complaints)-1], "error: ")
		complaints = complaints[:len(complaints)-1]
	} else if err == nil && len(complaints) > 0 {
		options.log(strings.Join(complaints, "\n"))
	}
	return complaints, err
}

var quotedPath = regexp.MustCompile(`'(/[^'!^]+)`)

// blame picks the errors about a path or what it is built from. The last error
// is Nix's summary, unless it is the only one.
func blame(ctx context.Context, path hive.StorePath, complaints []string, last string, options Options) string {
	related := []string{path.Path, path.Derivation}
	if path.Derivation != "" {
		// A derivation that is gone has no inputs, and Nix has said so.
		inputs, _ := options.run(ctx, call{
			program: "nix-store",
			args:    slices.Concat([]string{"--query", "--requisites"}, options.flags(), []string{path.Derivation}),
		})
		related = append(related, strings.Fields(string(inputs))...)
	}
	var own []string
	for _, complaint := range complaints {
		if found := quotedPath.FindStringSubmatch(complaint); found != nil && slices.Contains(related, found[1]) {
			own = append(own, complaint)
		}
	}
	if len(own) == 0 {
		return last
	}
	return strings.TrimPrefix(strings.Join(own, "\n"), "error: ")
}

// Missing gives those of the paths that the store does not hold.
func Missing(ctx context.Context, paths []string, options Options) (map[string]bool, error) {
	invalid := map[string]bool{}
	// The size keeps a command line well within every system's limit.
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(paths))), 4000) {
		output, err := options.run(ctx, call{
			program: "nix-store",
			args:    slices.Concat([]string{"--check-validity", "--print-invalid"}, options.flags(), batch),
		})
		if err != nil {
			return nil, err
		}
		for path := range strings.Lines(string(output)) {
			invalid[strings.TrimSuffix(path, "\n")] = true
		}
	}
	return invalid, nil
}
