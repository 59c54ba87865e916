package nixeval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Keep makes link a garbage-collector root for a path that has been built.
func Keep(ctx context.Context, path, link string, options Options) error {
	_, err := options.run(ctx, call{
		program: "nix-store",
		args:    slices.Concat([]string{"--realise", path, "--add-root", link}, options.flags()),
	})
	return err
}

// Closure gives the paths and all that they need, each after its references.
func Closure(ctx context.Context, paths []string, options Options) ([]string, error) {
	return query(ctx, "--requisites", paths, options)
}

// ExportPart writes these paths of a closure, in its order and compressed, as a Nix file cache in
// the existing folder dir. A file cache holds no path without its references, so it gets an entry
// with no archive for each of the others that these refer to, or that is among roots. Nix can
// import from it where it has those.
func ExportPart(ctx context.Context, paths, roots []string, dir string, options Options) error {
	references, err := query(ctx, "--references", paths, options)
	if err != nil {
		return err
	}
	held := map[string]bool{}
	for _, path := range paths {
		held[path] = true
	}
	const absent = "StorePath: %s\nURL: in-an-earlier-bundle\nCompression: none\nNarHash: sha256:%052d\nNarSize: 1\n"
	for _, path := range slices.Concat(references, roots) {
		if hash, _, _ := strings.Cut(filepath.Base(path), "-"); !held[path] {
			if err := os.WriteFile(filepath.Join(dir, hash+".narinfo"), fmt.Appendf(nil, absent, path, 0), 0o644); err != nil {
				return err
			}
		}
	}
	// With a root among them, Nix makes the cache even if there is nothing new.
	return copyToCache(ctx, slices.Concat(paths, roots), dir, options)
}

// query gives each path of nix-store's answers once.
func query(ctx context.Context, what string, paths []string, options Options) (found []string, err error) {
	seen := map[string]bool{}
	for batch := range slices.Chunk(paths, 4000) {
		output, err := options.run(ctx, call{program: "nix-store", args: slices.Concat([]string{"--query", what}, options.flags(), batch)})
		if err != nil {
			return nil, err
		}
		for path := range strings.FieldsSeq(string(output)) {
			if !seen[path] {
				seen[path], found = true, append(found, path)
			}
		}
	}
	return found, nil
}

func copyToCache(ctx context.Context, paths []string, dir string, options Options) (err error) {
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
		args := slices.Concat([]string{"copy", "--to", "file://" + link + "?compression=zstd", "--no-recursive"}, flakeFlags, options.flags(), batch)
		if _, err := options.run(ctx, call{program: "nix", args: args}); err != nil {
			return err
		}
	}
	return nil
}
