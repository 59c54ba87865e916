package nixeval

import (
	"context"
	"encoding/json"
	"errors"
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
	Reference string          `json:"reference"`
	Subfolder string          `json:"subfolder"`
	Locked    json.RawMessage `json:"locked"`

	storePath string
	// workTree is the folder that was copied, or empty for a remote flake.
	workTree string
}

func takeSnapshot(ctx context.Context, at place, options Options) (*snapshot, error) {
	reference := at.uri
	if reference == "" {
		// Nix would read parts of a folder's name as parts of a URL.
		reference = "."
	}
	args := slices.Concat(flakeFlags, []string{"flake", "metadata", "--json"}, options.flags())
	if options.Impure {
		args = append(args, "--impure")
	}
	output, err := options.run(ctx, call{program: "nix", args: append(args, "--", reference), dir: at.folder})
	var failure *nixError
	if errors.As(err, &failure) && at.folder != "" && isUntracked(ctx, at.folder, "flake.nix") {
		return nil, hive.Problem{Message: failure.text, Hint: trackHint(filepath.Join(at.folder, "flake.nix"))}
	}
	if err != nil {
		return nil, err
	}

	metadata := gjson.ParseBytes(output)
	locked := metadata.Get("locked")
	s := &snapshot{Locked: json.RawMessage(locked.Raw), storePath: metadata.Get("path").Str}
	if s.storePath == "" {
		return nil, hive.Problem{
			Message: "Nix did not copy the flake's source to the store",
			Hint:    "if this Nix has lazy trees, add --nix-option lazy-trees false",
		}
	}
	hash := locked.Get("narHash").Str
	if hash == "" {
		if hash, err = storedHash(ctx, s.storePath, options); err != nil {
			return nil, err
		}
	}
	// Nix 2.8 does not decode a query, and a hash needs no encoding.
	s.Reference = fmt.Sprintf("path:%s?narHash=%s&lastModified=%d", s.storePath, hash, locked.Get("lastModified").Int())
	if dir := metadata.Get("resolved.dir").Str; dir != "" {
		s.Subfolder = "/" + dir
		s.Reference += "&dir=" + strings.ReplaceAll(url.PathEscape(dir), "%2F", "/")
	}
	s.workTree = strings.TrimSuffix(at.folder, s.Subfolder)
	if at.uri != "" {
		s.workTree = workTreeOf(metadata.Get("resolved"))
	}
	return s, nil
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
		return s.storePath + s.Subfolder
	}
	return s.workTree + s.Subfolder
}

// untrackedHint explains an error that names a file of the snapshot which only
// the working tree has. It is empty for any other error.
func (s *snapshot) untrackedHint(ctx context.Context, text string) string {
	if s.workTree == "" {
		return ""
	}
	mention := regexp.MustCompile(`'` + regexp.QuoteMeta(s.storePath) + `/([^'\n]+)'`)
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
