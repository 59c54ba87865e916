package nixeval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Keep makes link a garbage-collector root for a path that has been built.
func Keep(ctx context.Context, path, link string, options Options) error {
	_, err := options.run(ctx, call{
		program: "nix-store",
		args:    slices.Concat([]string{"--realise", path, "--add-root", link}, options.flags()),
	})
	return err
}

// Export writes the closures of built paths, compressed, as a Nix file cache in
// the existing folder dir.
func Export(ctx context.Context, paths []string, dir string, options Options) (err error) {
	target, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	// Versions of Nix disagree on how a URL spells a folder's name, so it gets a
	// plain one, which TMPDIR cannot be trusted to be.
	plain, err := os.MkdirTemp("/tmp", "waggle-export-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(plain)) }()
	link := filepath.Join(plain, "cache")
	if err := os.Symlink(target, link); err != nil {
		return err
	}
	for batch := range slices.Chunk(paths, 4000) {
		args := slices.Concat([]string{"copy", "--to", "file://" + link + "?compression=zstd"}, flakeFlags, options.flags(), batch)
		if _, err := options.run(ctx, call{program: "nix", args: args}); err != nil {
			return err
		}
	}
	return nil
}
