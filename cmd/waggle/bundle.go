package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"waggle/cmd/waggle/internal/files"
	"waggle/codegen"
	"waggle/hive"
	"waggle/nixeval"
	"waggle/plan"
)

// The parts of a bundle, which codegen/runtime/bundle.sh reads.
const (
	bundleScript = "deploy"
	bundleCache  = "cache"
	bundleSums   = "SHA256SUMS"
)

type bundleCommand struct {
	Goal   string `arg:"" optional:"" help:"The script's default goal: switch, boot, test, dry-activate, push or keys."`
	Output string `short:"o" required:"" placeholder:"DIR" help:"The folder to write. An earlier bundle there is replaced."`
	deployFlags
}

func (bundleCommand) Help() string {
	return "On the other side, run DIR/deploy.\n\nExample:\n\n  waggle bundle --reboot-if-needed -o /mnt/stick/fleet"
}

func (c bundleCommand) Run(s *session) error {
	if c.BuildOnTarget {
		return hive.Problem{Message: "a bundle holds built systems, so --build-on-target does not go with it"}
	}
	if c.IgnoreLimit != nil {
		return errCompiledIgnoreLimit
	}
	if err := checkBundleDir(c.Output); err != nil {
		return err
	}
	f, options, err := s.selectForScript(c.Goal, c.deployFlags, "")
	if err != nil {
		return err
	}
	c.NoBuildOnTarget, options.Bundle = true, true
	if err := f.prepare(c.buildFlags); err != nil {
		return err
	}
	p := f.plan(c.settings(c.Goal), false)
	for _, problem := range unbundledFiles(p) {
		s.console.warn(problem.Error())
	}
	script, err := codegen.Script(p, options)
	if err != nil {
		return err
	}
	var paths []string
	for _, name := range f.selected {
		if n := p.Nodes[name]; n.System != "" {
			paths = append(append(paths, n.System), n.Tools...)
		}
	}

	s.console.begin("Writing the bundle")
	if err := f.writeBundle(c.Output, script, paths); err != nil {
		return fmt.Errorf("cannot write the bundle %s: %w", hive.Printable(c.Output), err)
	}
	s.console.end()
	_, err = fmt.Printf("Bundled %s; run %s\n", count(len(f.selected), "node"), codegen.Quote(filepath.Join(c.Output, bundleScript)))
	return err
}

// unbundledFiles tells, once for each, of the words in hooks that name the hive's own
// files. Checks need no such warning: they run on the node, and may name none.
func unbundledFiles(p plan.Plan) []hive.Problem {
	var problems []hive.Problem
	told := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(p.Nodes)) {
		for _, hook := range p.Nodes[name].Hooks {
			for _, word := range hook.Command {
				if len(word) < 2 || told[word.String()] {
					continue
				}
				told[word.String()] = true
				problems = append(problems, hive.Problem{
					Node: name, Option: "deployment.hooks." + hook.When,
					Message: fmt.Sprintf("%q names a file of the hive, which the bundle does not hold", word.String()),
					Hint:    `write it as "${./file}" to have it bundled, or carry the hive's folder too and give it to --hive-dir`,
				})
			}
		}
	}
	return problems
}

// checkBundleDir refuses a folder in which a bundle would replace other files.
func checkBundleDir(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return hive.Problem{Message: hive.Printable(dir) + " is not a folder", Hint: "name a new folder, or an earlier bundle"}
	}
	if sums, err := os.ReadFile(filepath.Join(dir, bundleSums)); err == nil &&
		bytes.Contains(sums, []byte("  "+bundleCache+"/nix-cache-info\n")) && bytes.HasSuffix(sums, []byte("  "+bundleScript+"\n")) {
		return nil
	}
	for _, part := range []string{bundleScript, bundleCache, bundleSums} {
		if _, err := os.Lstat(filepath.Join(dir, part)); err == nil {
			return hive.Problem{
				Message: hive.Printable(filepath.Join(dir, part)) + " exists, and is not part of a whole bundle",
				Hint:    "remove it, or name another folder",
			}
		}
	}
	return nil
}

// writeBundle drafts the bundle inside dir, which may be a mount point, and then
// moves it into place. The script goes first and comes last, so a folder that
// has one is whole.
func (f *fleet) writeBundle(dir string, script []byte, paths []string) error {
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
	err := f.draftBundle(draft, script, paths)
	if err == nil {
		err = errors.Join(os.RemoveAll(filepath.Join(dir, bundleScript)), os.RemoveAll(filepath.Join(dir, bundleCache)))
	}
	for _, part := range []string{bundleSums, bundleCache} {
		if err == nil {
			err = os.Rename(filepath.Join(draft, part), filepath.Join(dir, part))
		}
	}
	if err == nil {
		err = files.Replace(filepath.Join(dir, bundleScript), script, 0o755)
	}
	return errors.Join(err, os.RemoveAll(draft))
}

func (f *fleet) draftBundle(draft string, script []byte, paths []string) error {
	cache := filepath.Join(draft, bundleCache)
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return err
	}
	if err := nixeval.Export(f.ctx, paths, cache, f.evaluator.Options()); err != nil {
		return err
	}
	var sums bytes.Buffer
	err := fs.WalkDir(os.DirFS(draft), bundleCache, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		sum, err := checksum(filepath.Join(draft, name))
		fmt.Fprintf(&sums, "%x  %s\n", sum, name)
		return errors.Join(err, f.ctx.Err())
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
