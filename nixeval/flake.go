package nixeval

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// snapshot is a flake's source as Nix has copied it to the store. Its exported
// fields are the argument of nix/eval/snapshot.nix.
type snapshot struct {
	Source    tree   `json:"source"`
	Subfolder string `json:"subfolder"`
	Reference string `json:"reference"`
	// Locked leaves out where the flake lies, so that checkouts share a cache.
	Locked json.RawMessage `json:"locked"`

	// workTree is the folder that was copied, or empty for a remote flake.
	workTree string
}

// tree is a folder in the store, as pure evaluation has to be told of it.
type tree struct {
	Type         string `json:"type"`
	Path         string `json:"path"`
	NarHash      string `json:"narHash"`
	LastModified int64  `json:"lastModified"`
}

func takeSnapshot(ctx context.Context, at place, options Options) (*snapshot, error) {
	metadata, err := readMetadata(ctx, at, options)
	if err != nil {
		return nil, err
	}
	locked := metadata.Get("locked")
	s := &snapshot{
		Source: tree{"path", metadata.Get("path").Str, locked.Get("narHash").Str, locked.Get("lastModified").Int()},
		Locked: json.RawMessage(locked.Get("{type,rev,revCount,dirtyRev,dirtyShortRev,submodules}").Raw),
	}
	if s.Source.NarHash == "" {
		if s.Source.NarHash, err = storedHash(ctx, s.Source.Path, options); err != nil {
			return nil, err
		}
	}
	s.Subfolder = subfolderOf(metadata)
	s.workTree = strings.TrimSuffix(at.folder, s.Subfolder)
	if at.uri != "" {
		s.workTree = workTreeOf(metadata.Get("resolved"))
	}
	s.Reference, err = s.reference(ctx, options)
	return s, err
}

// reference names the flake for builtins.getFlake, which gives its inputs.
func (s *snapshot) reference(ctx context.Context, options Options) (string, error) {
	// Nix 2.8 does not decode a query, and a hash needs no encoding.
	const format = "path:%s?narHash=%s"
	whole := fmt.Sprintf(format, s.Source.Path, s.Source.NarHash)
	if s.Subfolder == "" {
		return whole, nil
	}
	version, err := nixVersion(ctx, options)
	if err != nil || !version.before(2, 26) {
		return whole + "&dir=" + escapeFolder(s.Subfolder[1:]), err
	}
	// Old versions refuse `dir` beside `path:`. They also lock a relative input
	// by its hash, so the subfolder has the same inputs when it stands alone.
	args := slices.Concat(flakeFlags, []string{"store", "add-path", "--name", "source"}, options.flags())
	output, err := options.run(ctx, call{program: "nix", args: append(args, s.Source.Path+s.Subfolder)})
	if err != nil {
		return "", err
	}
	alone := strings.TrimSpace(string(output))
	hash, err := storedHash(ctx, alone, options)
	return fmt.Sprintf(format, alone, hash), err
}

// storedHash is for versions of Nix that leave a dirty tree's hash out of its metadata.
func storedHash(ctx context.Context, storePath string, options Options) (string, error) {
	args := slices.Concat(flakeFlags, []string{"path-info", "--json"}, options.flags(), []string{storePath})
	output, err := options.run(ctx, call{program: "nix", args: args})
	// The answer is a list in older versions and a set in newer ones.
	return gjson.GetBytes(output, "@values.0.narHash").Str, err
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
func (s *snapshot) dir() string {
	if s.workTree == "" {
		return s.Source.Path + s.Subfolder
	}
	return s.workTree + s.Subfolder
}

// untrackedHint explains an error that names a file of the snapshot which only
// the working tree has. It is empty for any other error.
func (s *snapshot) untrackedHint(ctx context.Context, text string) string {
	if s.workTree == "" {
		return ""
	}
	mention := regexp.MustCompile(`'` + regexp.QuoteMeta(s.Source.Path) + `/([^'\n]+)'`)
	for _, found := range slices.Backward(mention.FindAllStringSubmatch(text, -1)) {
		if isUntracked(ctx, s.workTree, found[1]) {
			return trackHint(filepath.Join(s.workTree, found[1]))
		}
	}
	return ""
}

func isUntracked(ctx context.Context, folder, file string) bool {
	if !exists(filepath.Join(folder, file)) {
		return false
	}
	cmd := exec.CommandContext(ctx, "git", "--literal-pathspecs", "ls-files", "--", file)
	cmd.Dir = folder
	tracked, err := cmd.Output()
	return err == nil && len(tracked) == 0
}

func trackHint(file string) string {
	return fmt.Sprintf("git does not track %s, so the flake does not hold it: run `git add` on it", hive.Printable(file))
}
