package nixeval

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// LastCommit gives the value of -f that reads a hive as its last commit has it, or nothing if the working tree is no
// different. Outside a flake, a command has to write that commit's files first.
func LastCommit(ctx context.Context, config string) (committed string, before []string) {
	at, err := locate(config)
	top := repositoryOf(at.directory())
	if err != nil || top == "" {
		return "", nil
	}
	head, isDirty := headOf(ctx, top)
	if !isDirty {
		return "", nil
	}
	if at.folder == "" {
		tree := filepath.Join(os.TempDir(), "hive-"+head[:8])
		committed, before = tree+at.file[len(top):], []string{"git", "-C", top, "worktree", "add", "--detach", tree, head}
	} else {
		committed = "git+file://" + escapeFolder(top) + "?rev=" + head + strings.Replace(at.query, "?", "&", 1)
		if at.folder != top {
			committed += "&dir=" + escapeFolder(at.folder[len(top)+1:])
		}
		if isShallow(ctx, top) {
			committed += "&shallow=1"
		}
	}
	if at.attribute != nil {
		committed += "#" + strings.Join(at.attribute, ".")
	}
	return committed, before
}

func isShallow(ctx context.Context, folder string) bool {
	answer, _ := git(ctx, folder, nil, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// KnownCommits lists the history of a revision, as print_known_commits does in a script. It gives nothing unless the folder's
// repository has all of that history.
func KnownCommits(ctx context.Context, folder, revision string) ([]byte, error) {
	commit := strings.TrimSuffix(revision, dirty)
	commits, err := git(ctx, folder, nil, "rev-list", "--topo-order", "--end-of-options", commit)
	if err != nil || isShallow(ctx, folder) {
		return nil, ctx.Err()
	}
	var passed []byte
	for _, args := range [][]string{
		{"rev-list", "--no-merges", "-n", "500", "--end-of-options", commit}, {"diff-tree", "--stdin", "-p", "--no-prefix", "--full-index", "--root"}, {"patch-id", "--stable"},
	} {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir, cmd.Stdin = folder, bytes.NewReader(passed)
		if passed, err = cmd.Output(); err != nil {
			return nil, fmt.Errorf("git %s: %w", args[0], err)
		}
	}
	return append([]byte(commits+"\n"), passed...), nil
}
