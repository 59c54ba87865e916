package nixeval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"waggle/hive"
)

// OpenRevision is Open for the hive as a git revision has it. The config must name a
// hive in a git working tree, which is left as it is. Options.OverrideInputs is ignored:
// a revision is read with its own locks.
func OpenRevision(ctx context.Context, config, revision string, options Options) (*Evaluator, error) {
	at, err := locate(config)
	if err != nil {
		return nil, err
	}
	top := repositoryOf(at.directory())
	if top == "" {
		return nil, hive.Problem{Message: "the hive is not in a git working tree", Hint: "run this in a checkout of the hive, or name its folder with -f"}
	}
	at.commit, err = git(ctx, top, nil, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, hive.Problem{Message: fmt.Sprintf("git finds no such commit: %v", err), Hint: "name one commit, branch or tag; a shallow clone may have to fetch it first"}
	}
	entry := at.file
	if at.folder != "" {
		entry = filepath.Join(at.folder, "flake.nix")
		at.query = "?" + strings.TrimPrefix(strings.TrimPrefix(at.query, "?")+"&rev="+at.commit, "&")
	}
	if _, err := git(ctx, top, nil, "cat-file", "-e", at.commit+":"+entry[len(top)+1:]); err != nil {
		return nil, hive.Problem{Message: "that commit has no " + hive.Printable(entry[len(top)+1:])}
	}
	// Nix would write the revision's lock file into the working tree.
	options.NoWriteLockFile, options.OverrideInputs = true, nil
	return open(ctx, at, options)
}

// Commit gives the hash of the revision that OpenRevision was given, or else "".
func (e *Evaluator) Commit() string { return e.commit }

// Revision gives the commit that the hive was read from, with "-dirty" if it differed from
// that. It is "" for a hive that git does not hold.
func (e *Evaluator) Revision() string { return e.revision }

// findRevision asks git, unless Nix has named the flake's commit.
func (e *Evaluator) findRevision(ctx context.Context, at place) {
	entry := at.file
	if e.flake != nil {
		e.revision, entry = e.flake.revision, filepath.Join(e.dir, "flake.nix")
	}
	if e.revision == "" && at.commit == "" && repositoryOf(e.dir) != "" && !isUntracked(ctx, e.dir, filepath.Base(entry)) {
		var isDirty bool
		if e.revision, isDirty = headOf(ctx, e.dir); isDirty {
			e.revision += dirty
		}
	}
	if e.revision != "" && len(e.options.OverrideInputs) > 0 {
		e.revision = strings.TrimSuffix(e.revision, dirty) + dirty
	}
}

// headOf gives the commit that a working tree is at, and whether its tracked files differ from that. Without git, or
// before the first commit, there is none.
func headOf(ctx context.Context, folder string) (commit string, isDirty bool) {
	status, _ := git(ctx, folder, nil, "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no")
	if head := headCommit.FindStringSubmatch(status); head != nil {
		return head[1], changedFile.MatchString(status)
	}
	return "", false
}

const dirty = "-dirty"

var (
	headCommit  = regexp.MustCompile(`(?m)^# branch\.oid ([0-9a-f]+)$`)
	changedFile = regexp.MustCompile(`(?m)^[^#]`)
)

// directory is the folder of a local hive, and "." for a URI.
func (at place) directory() string {
	if at.folder != "" {
		return at.folder
	}
	return filepath.Dir(at.file)
}

// checkOut writes the commit's tree under a new folder, and gives the hive's file in it.
// The tree keeps its folder's name, since that is part of the store path of `./.`.
func checkOut(ctx context.Context, at place, folder string) (string, error) {
	top := repositoryOf(at.directory())
	tree := filepath.Join(folder, "tree", filepath.Base(top))
	if err := os.MkdirAll(tree, 0o700); err != nil {
		return "", err
	}
	ownIndex := []string{"GIT_INDEX_FILE=" + filepath.Join(folder, "index")}
	for _, args := range [][]string{{"read-tree", at.commit}, {"checkout-index", "--all", "--prefix=" + tree + "/"}} {
		if _, err := git(ctx, top, ownIndex, args...); err != nil {
			return "", fmt.Errorf("git %s: %w", args[0], err)
		}
	}
	tree, err := realPath(tree)
	return tree + at.file[len(top):], err
}

func git(ctx context.Context, folder string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	output, err := cmd.Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	return strings.TrimSpace(string(output)), err
}
