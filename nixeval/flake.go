package nixeval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// A flake is a hive's flake as it was at Open: its source in the store, and the
// pins by which every later process of Nix loads just that.
type flake struct {
	// source is the store's copy of the whole tree.
	source string
	// subfolder leads from there to flake.nix: empty, or with a leading slash.
	subfolder string
	// workTree is the folder that was copied, or empty for a remote flake or a commit.
	workTree string
	// revision is the commit that Nix has named, if any.
	revision string
	// settings are those of the flake's nixConfig that the user has accepted.
	settings [][2]string
	pins     pins
}

func openFlake(ctx context.Context, at place, nix version, options Options) (*flake, error) {
	f := &flake{}
	var err error
	// Settings such as access-tokens bear on the locking, so they come first where they can.
	isWorkTree := at.folder != "" && at.commit == ""
	if isWorkTree {
		if f.settings, err = acceptedSettings(ctx, at.folder, options); err != nil {
			return nil, err
		}
	}
	options = options.with(f.settings...)
	metadata, err := readMetadata(ctx, at, nix, options)
	if err != nil {
		return nil, err
	}
	f.source, f.subfolder = metadata.Get("path").Str, subfolderOf(metadata)
	f.revision = cmp.Or(metadata.Get("revision").Str, metadata.Get("dirtyRevision").Str)
	if isWorkTree {
		f.workTree = strings.TrimSuffix(at.folder, f.subfolder)
	} else if at.uri != "" {
		f.workTree = workTreeOf(metadata.Get("resolved"))
	}
	if err := f.pins.make(ctx, metadata, f.workTree != "", nix, options); err != nil {
		return nil, errors.Join(err, f.pins.remove())
	}
	if !isWorkTree {
		if f.settings, err = acceptedSettings(ctx, f.source+f.subfolder, options); err != nil {
			return nil, errors.Join(err, f.pins.remove())
		}
	}
	return f, nil
}

// workTreeOf gives the local folder whose present files a flake URI means, if any.
func workTreeOf(resolved gjson.Result) string {
	var folder string
	switch resolved.Get("type").Str {
	case "path":
		folder = resolved.Get("path").Str
	case "git":
		address, err := url.Parse(resolved.Get("url").Str)
		pinned := resolved.Get("rev").Exists() || resolved.Get("ref").Exists()
		if err == nil && address.Scheme == "file" && !pinned && exists(filepath.Join(address.Path, ".git")) {
			folder = address.Path
		}
	}
	if folder == "" {
		return ""
	}
	// A folder that has vanished since is as good as remote.
	folder, _ = realPath(folder)
	return folder
}

// dir is the folder that holds flake.nix.
func (f *flake) dir() string {
	if f.workTree == "" {
		return f.source + f.subfolder
	}
	return f.workTree + f.subfolder
}

// sourcePattern matches the ways in which Nix names a flake's source in an error.
func (f *flake) sourcePattern() string { return `(?:` + regexp.QuoteMeta(f.source) + `|«[^»\n]*»)` }

// fileHint explains an error that names a file of the flake which is missing, or which only
// the working tree has. It is empty for any other error.
func (f *flake) fileHint(ctx context.Context, text string) string {
	if f.workTree == "" {
		return ""
	}
	mention := regexp.MustCompile(`'` + f.sourcePattern() + `/([^'\n]+)'`)
	for _, found := range slices.Backward(mention.FindAllStringSubmatch(text, -1)) {
		if isUntracked(ctx, f.workTree, found[1]) {
			return trackHint(filepath.Join(f.workTree, found[1]))
		} else if file := filepath.Join(f.workTree, found[1]); !exists(file) {
			return hive.Printable(file) + " does not exist"
		}
	}
	return ""
}

func isUntracked(ctx context.Context, folder, file string) bool {
	if !exists(filepath.Join(folder, file)) {
		return false
	}
	tracked, err := git(ctx, folder, nil, "--literal-pathspecs", "ls-files", "--", file)
	return err == nil && tracked == ""
}

func trackHint(file string) string {
	return fmt.Sprintf("git does not track %s, so the flake does not hold it: run `git add` on it", hive.Printable(file))
}
