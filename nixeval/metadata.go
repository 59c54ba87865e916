package nixeval

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// readMetadata has Nix lock a flake and copy it to the store.
func readMetadata(ctx context.Context, at place, options Options) (gjson.Result, error) {
	metadata, err := askMetadata(ctx, at, options)
	if err == nil && !holdsLock(metadata) {
		// Nix has just written the lock file, and may describe the tree without it.
		metadata, err = askMetadata(ctx, at, options)
	}
	var failure *nixError
	switch {
	case errors.As(err, &failure) && at.folder != "" && isUntracked(ctx, at.folder, "flake.nix"):
		err = hive.Problem{Message: failure.text, Hint: trackHint(filepath.Join(at.folder, "flake.nix"))}
	case err == nil && metadata.Get("path").Str == "":
		err = hive.Problem{
			Message: "Nix did not copy the flake's source to the store",
			Hint:    "if this Nix has lazy trees, add --nix-option lazy-trees false",
		}
	}
	return metadata, err
}

func askMetadata(ctx context.Context, at place, options Options) (gjson.Result, error) {
	args := slices.Concat(flakeFlags, []string{"flake", "metadata", "--json"}, options.flags())
	if options.Impure {
		args = append(args, "--impure")
	}
	ask := func(reference string) (gjson.Result, error) {
		output, err := options.run(ctx, call{program: "nix", args: append(args, "--", reference), dir: at.folder})
		return gjson.ParseBytes(output), err
	}
	if at.uri != "" {
		return ask(at.uri)
	}
	// Nix would read parts of a folder's name as parts of a URL.
	metadata, err := ask(".")
	var failure *nixError
	if !errors.As(err, &failure) {
		return metadata, err
	}
	// Old versions make a URL of a git repository's path all the same, and fail
	// on a space or an accent, so they get a link. TMPDIR may be as odd a path.
	top := repositoryOf(at.folder)
	if top == "" || escapeFolder(top) == top {
		return metadata, err
	}
	folder, linkErr := os.MkdirTemp("/tmp", "waggle-link-")
	if linkErr != nil {
		return metadata, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if os.Symlink(top, folder+"/hive") != nil {
		return metadata, err
	}
	reference := "git+file://" + folder + "/hive"
	if at.folder != top {
		reference += "?dir=" + escapeFolder(at.folder[len(top)+1:])
	}
	return ask(reference)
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

// holdsLock reports whether the store's copy has the locks that Nix worked out.
func holdsLock(metadata gjson.Result) bool {
	if !metadata.Get("locks.nodes.root.inputs").Exists() {
		return true
	}
	const canonical = `nodes|@pretty:{"sortKeys":true}`
	stored, err := os.ReadFile(metadata.Get("path").Str + subfolderOf(metadata) + "/flake.lock")
	return err == nil && gjson.GetBytes(stored, canonical).Raw == metadata.Get("locks."+canonical).Raw
}
