package nixeval

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// readMetadata has Nix lock a flake and describe it.
func readMetadata(ctx context.Context, at place, nix version, options Options) (gjson.Result, error) {
	wroteLock := false
	noteLock := func(line string) bool {
		wroteLock = wroteLock || lockWritten.MatchString(line)
		return false
	}
	metadata, err := askMetadata(ctx, at, nix, options, noteLock)
	if err == nil && wroteLock {
		// Nix may have described the tree as it was before.
		metadata, err = askMetadata(ctx, at, nix, options, func(string) bool { return false })
	}
	var failure *nixError
	if errors.As(err, &failure) && at.folder != "" && isUntracked(ctx, at.folder, "flake.nix") {
		err = hive.Problem{Message: failure.text, Hint: trackHint(filepath.Join(at.folder, "flake.nix"))}
	}
	return metadata, err
}

var (
	lockWritten = regexp.MustCompile(`(creating|updating) lock file`)
	relativeURL = regexp.MustCompile(`^(path:|git\+file:)?(\.\.?(?:/[^?#]*)?)([?#].*)?$`)
)

// lockFlags gives Nix the flags that steer the locking of a flake.
func (o Options) lockFlags() ([]string, error) {
	var flags []string
	for _, override := range o.OverrideInputs {
		// Nix runs in the flake's folder, and the user wrote the path from their own.
		if parts := relativeURL.FindStringSubmatch(override[1]); parts != nil {
			folder, err := filepath.Abs(parts[2])
			if err != nil {
				return nil, err
			}
			if parts[1] != "" {
				folder = escapeFolder(folder)
			}
			override[1] = parts[1] + folder + parts[3]
		}
		flags = append(flags, "--override-input", override[0], override[1])
	}
	if o.NoWriteLockFile {
		flags = append(flags, "--no-write-lock-file")
	}
	if o.NoUpdateLockFile {
		flags = append(flags, "--no-update-lock-file")
	}
	if o.Impure {
		flags = append(flags, "--impure")
	}
	return flags, nil
}

func askMetadata(ctx context.Context, at place, nix version, options Options, intercept func(string) bool) (gjson.Result, error) {
	locking, err := options.lockFlags()
	if err != nil {
		return gjson.Result{}, err
	}
	args := slices.Concat(flakeFlags, []string{"flake", "metadata", "--json"}, options.flags(), locking)
	ask := func(reference, dir string) (gjson.Result, error) {
		output, err := options.run(ctx, call{program: "nix", args: append(args, "--", reference), dir: dir, intercept: intercept})
		return gjson.ParseBytes(output), err
	}
	if at.uri != "" {
		return ask(at.uri, "")
	}
	// Nix would read parts of a folder's name as parts of a URL.
	metadata, err := ask("."+at.query, at.folder)
	var failure *nixError
	if !errors.As(err, &failure) || !nix.before(2, 20) {
		return metadata, err
	}
	// Old versions make a URL of a git repository's path all the same, and fail on a
	// space or an accent. From its top, the repository has a URL without that path.
	top := repositoryOf(at.folder)
	if top == "" || escapeFolder(top) == top {
		return metadata, err
	}
	query := strings.TrimPrefix(at.query, "?")
	if at.folder != top {
		query += "&dir=" + escapeFolder(at.folder[len(top)+1:])
	}
	if exists(filepath.Join(top, ".git", "shallow")) {
		query += "&shallow=1"
	}
	return ask(strings.TrimSuffix("git+file:.?"+strings.TrimPrefix(query, "&"), "?"), top)
}

// repositoryOf gives the top of the git repository around a folder, if any.
func repositoryOf(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, ".git")) {
			return folder
		}
	}
	return ""
}

func escapeFolder(folder string) string {
	return strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(folder))
}

// subfolderOf leads from a flake's source to its flake.nix: empty, or with a leading slash.
func subfolderOf(metadata gjson.Result) string {
	if dir := metadata.Get("resolved.dir").Str; dir != "" {
		return "/" + dir
	}
	return ""
}
