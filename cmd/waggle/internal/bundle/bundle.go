// Package bundle writes a folder that holds a script, the closures that it deploys,
// and the checksums of both.
package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/hive"
	"waggle/nixeval"
	"waggle/plan"
)

// The parts of a bundle, which its script reads.
const (
	bundleScript = "deploy"
	bundleCache  = "cache"
	bundleSums   = "SHA256SUMS"
	// Bundles of the first release have none.
	bundleManifest = "waggle.manifest"
	// This one holds the hive's commit on its first line, or nothing, and then that commit's history.
	bundleCommits = "commits"
)

// CheckDir refuses a folder in which a bundle would replace other files.
func CheckDir(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return hive.Problem{Message: hive.Printable(dir) + " is not a folder", Hint: "name a new folder, or an earlier bundle"}
	}
	if sums, err := os.ReadFile(filepath.Join(dir, bundleSums)); err == nil &&
		bytes.Contains(sums, []byte("  "+bundleCache+"/nix-cache-info\n")) && bytes.HasSuffix(sums, []byte("  "+bundleScript+"\n")) {
		return nil
	}
	for _, part := range []string{bundleScript, bundleCache, bundleSums, bundleManifest, bundleCommits} {
		if _, err := os.Lstat(filepath.Join(dir, part)); err == nil {
			return hive.Problem{
				Message: hive.Printable(filepath.Join(dir, part)) + " exists, and is not part of a whole bundle",
				Hint:    "remove it, or name another folder",
			}
		}
	}
	return nil
}

// A Source is the hive that a bundle comes from.
type Source interface {
	Nix() nixeval.Options
	Dir() string
	Revision() string
}

// Write writes the bundle of a plan whose systems are built, without the paths that base has.
// It gives the script's name.
func Write(s *session.Session, dir string, p plan.Plan, options codegen.Options, base Base, source Source) (string, error) {
	nix := source.Nix()
	for _, problem := range unbundledFiles(p) {
		s.Console.Warn(problem.Error())
	}
	options.Bundle = true
	script, err := codegen.Script(p, options)
	if err != nil {
		return "", err
	}
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(p.Nodes)) {
		if n := p.Nodes[name]; n.System != "" {
			paths = append(append(paths, n.System), n.Tools...)
		}
	}

	s.Console.Begin("Writing the bundle")
	closure, err := nixeval.Closure(s.Ctx, paths, nix)
	if err != nil {
		return "", err
	}
	commits, err := nixeval.KnownCommits(s.Ctx, source.Dir(), source.Revision())
	if err != nil {
		return "", err
	}
	held := slices.DeleteFunc(slices.Clone(closure), base.has)
	err = write(s.Ctx, dir, script, func(draft string) error {
		for name, content := range map[string][]byte{bundleManifest: manifestOf(closure, base), bundleCommits: append([]byte(source.Revision()+"\n"), commits...)} {
			if err := os.WriteFile(filepath.Join(draft, name), content, 0o644); err != nil {
				return err
			}
		}
		return nixeval.ExportPart(s.Ctx, held, paths, filepath.Join(draft, bundleCache), nix)
	})
	if err != nil {
		return "", fmt.Errorf("cannot write the bundle %s: %w", hive.Printable(dir), err)
	}
	s.Console.End()
	if base.name != "" {
		s.Console.Note(fmt.Sprintf("the bundle holds %d of %s; the others come from the bundle %s", len(held), console.Count(len(closure), "store path"), base.id()))
	}
	return filepath.Join(dir, bundleScript), nil
}

// unbundledFiles tells, once for each, of the words in hooks that name the hive's own
// files. Checks need no such warning: they run on the node, and may name none.
func unbundledFiles(p plan.Plan) []hive.Problem {
	var found []hive.Problem
	told := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(p.Nodes)) {
		for _, hook := range p.Nodes[name].Hooks {
			for _, word := range hook.Command {
				if len(word) < 2 || told[word.String()] {
					continue
				}
				told[word.String()] = true
				found = append(found, hive.Problem{
					Node: name, Option: "deployment.hooks." + hook.When,
					Message: fmt.Sprintf("%q names a file of the hive, which the bundle does not hold", word.String()),
					Hint:    `write it as "${./file}" to have it bundled, or carry the hive's folder too and give it to --hive-dir`,
				})
			}
		}
	}
	return found
}

// write drafts the bundle inside dir, which may be a mount point, and then
// moves it into place. The script goes first and comes last, so a folder that
// has one is whole.
func write(ctx context.Context, dir string, script []byte, fill func(draft string) error) error {
	if _, err := os.Stat(dir); err != nil {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		// This removes the folder only if it is left empty.
		defer func() { _ = os.Remove(dir) }()
	}
	draft := filepath.Join(dir, ".unfinished")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	err := draftBundle(ctx, draft, script, fill)
	if err == nil {
		err = errors.Join(os.RemoveAll(filepath.Join(dir, bundleScript)), os.RemoveAll(filepath.Join(dir, bundleCache)))
	}
	for _, part := range []string{bundleSums, bundleManifest, bundleCommits, bundleCache} {
		if err == nil {
			err = os.Rename(filepath.Join(draft, part), filepath.Join(dir, part))
		}
	}
	if err == nil {
		err = files.Replace(filepath.Join(dir, bundleScript), script, 0o755)
	}
	return errors.Join(err, os.RemoveAll(draft))
}

func draftBundle(ctx context.Context, draft string, script []byte, fill func(draft string) error) error {
	if err := os.MkdirAll(filepath.Join(draft, bundleCache), 0o755); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	var sums bytes.Buffer
	err := fs.WalkDir(os.DirFS(draft), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		sum, err := checksum(filepath.Join(draft, name))
		fmt.Fprintf(&sums, "%x  %s\n", sum, name)
		return errors.Join(err, ctx.Err())
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(script), bundleScript)
	return files.Replace(filepath.Join(draft, bundleSums), sums.Bytes(), 0o644)
}

// checksum also flushes the file, since a bundle's medium is soon pulled out.
func checksum(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), errors.Join(err, file.Sync(), file.Close())
}
