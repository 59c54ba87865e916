package nixeval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"
)

// cacheLifetime is how long the results for a source are kept after their last change.
const cacheLifetime = 14 * 24 * time.Hour

// cache keeps the records of one pure evaluation, in a file for each kind. It
// only saves time, so whatever goes wrong with it is a miss. A nil cache holds nothing.
type cache struct {
	options Options
	// prefix is the path of the files, less the kind.
	prefix string
}

// openCache names the cache after all that decides a pure evaluation. The subject
// holds the source's hash, its revision and its locks.
func openCache(options Options, nix version, evaluatorHash, subject string) *cache {
	home, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", nix, evaluatorHash, subject, options.NixOptions))
	return &cache{options: options, prefix: filepath.Join(home, "waggle", "eval", hex.EncodeToString(key[:]))}
}

func (c *cache) file(kind recordKind) string { return c.prefix + "." + string(kind) + ".json" }

func (c *cache) read(kind recordKind) map[string]gjson.Result {
	content, err := os.ReadFile(c.file(kind))
	if err != nil || !gjson.ValidBytes(content) {
		return nil
	}
	return gjson.ParseBytes(content).Map()
}

// get gives the envelopes that are kept for these names, but none that names a
// store path which has been collected since: evaluation writes it again.
func (c *cache) get(ctx context.Context, kind recordKind, names []string) map[string]gjson.Result {
	if c == nil {
		return nil
	}
	kept := c.read(kind)
	var needed []string
	for _, name := range names {
		needed = append(needed, stringsOf(kept[name].Get("store"))...)
	}
	gone, err := Missing(ctx, needed, c.options)
	if err != nil {
		return nil
	}
	hits := map[string]gjson.Result{}
	for _, name := range names {
		envelope := kept[name]
		collected := slices.ContainsFunc(stringsOf(envelope.Get("store")), func(path string) bool { return gone[path] })
		if envelope.Get("record").Exists() && !collected {
			hits[name] = envelope
		}
	}
	return hits
}

// put adds envelopes. Of two runs that do so at once, one's additions are lost.
func (c *cache) put(kind recordKind, envelopes map[string]gjson.Result) {
	if c == nil || len(envelopes) == 0 {
		return
	}
	all := map[string]json.RawMessage{}
	for _, source := range []map[string]gjson.Result{c.read(kind), envelopes} {
		for name, envelope := range source {
			all[name] = json.RawMessage(envelope.Raw)
		}
	}
	content, err := json.Marshal(all)
	if err != nil || os.MkdirAll(filepath.Dir(c.prefix), 0o700) != nil {
		return
	}
	_ = renameio.WriteFile(c.file(kind), content, 0o600)
	if kind == outlineRecord {
		c.prune()
	}
}

func (c *cache) prune() {
	folder := filepath.Dir(c.prefix)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLifetime {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
