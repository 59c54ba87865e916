package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"waggle/cmd/waggle/internal/files"
	"waggle/hive"
)

// A manifest is the line "waggle-bundle VERSION ID", perhaps the line "since ID NAME", and then
// "holds PATH" or "needs PATH" for each path of the bundle's closures.
const (
	manifestKind    = "waggle-bundle"
	manifestVersion = "1"
	largestManifest = 64 << 20
)

// A Base is an earlier bundle, whose paths the far side has. The zero value has none.
type Base struct {
	// name is what the user gave, and file what was read.
	name, file string
	// hashes holds the hash in each path's name, which is all that the oldest bundles tell.
	hashes map[string]bool
}

var (
	listedPath  = regexp.MustCompile(`(?m)^(?:holds|needs) /\S*/([0-9a-z]{32})-`)
	listedEntry = regexp.MustCompile(`(?m)^[0-9a-f]{64}  cache/([0-9a-z]{32})\.narinfo`)
)

// ReadBase reads a bundle's folder or its manifest. For a bundle that has none, SHA256SUMS serves.
func ReadBase(ctx context.Context, name string) (Base, error) {
	file := name
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		file = filepath.Join(name, bundleManifest)
		if _, err := os.Stat(file); err != nil {
			file = filepath.Join(name, bundleSums)
		}
	}
	what := "--since " + hive.Printable(file)
	text, err := files.Read(ctx, what, largestManifest, func() (*os.File, error) { return os.Open(file) })
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return Base{}, err
	}
	refuse := func(why string) (Base, error) {
		return Base{}, hive.Problem{Message: what + ": " + why, Hint: "name an earlier bundle's folder, or a copy of its " + bundleManifest}
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	head, listed := strings.Fields(string(first)), listedEntry
	isManifest := len(head) == 3 && head[0] == manifestKind
	if isManifest {
		listed = listedPath
	}
	base := Base{name: name, file: file, hashes: map[string]bool{}}
	for _, match := range listed.FindAllSubmatch(text, -1) {
		base.hashes[string(match[1])] = true
	}
	switch {
	case isManifest && head[1] != manifestVersion:
		return refuse(fmt.Sprintf("the manifest has the version %q, which this waggle does not read", head[1]))
	case isManifest && head[2] != base.id():
		return refuse("the manifest is cut short or damaged: its paths do not give its id")
	case !isManifest && (len(base.hashes) == 0 || !bytes.HasSuffix(bytes.TrimSpace(text), []byte("  "+bundleScript))):
		return refuse("this is not a bundle's manifest")
	}
	return base, nil
}

// CheckApartFrom refuses to write an update over its base. The update is of no use without the
// base, which may have no other copy.
func (b Base) CheckApartFrom(dir string) error {
	if !files.WouldReplace(filepath.Join(dir, bundleManifest), b.file) && !files.WouldReplace(filepath.Join(dir, bundleSums), b.file) {
		return nil
	}
	return hive.Problem{
		Message: fmt.Sprintf("-o %s would replace --since %s, the bundle that this one would need", hive.Printable(dir), hive.Printable(b.name)),
		Hint:    "write the update to a folder beside it",
	}
}

// id names a bundle by the paths that a machine has once it has imported it.
func (b Base) id() string {
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Keys(b.hashes)), "")))
	return fmt.Sprintf("%x", sum[:6])
}

func (b Base) has(path string) bool { return b.hashes[hashOf(path)] }

func hashOf(path string) string {
	hash, _, _ := strings.Cut(filepath.Base(path), "-")
	return hash
}

func manifestOf(closure []string, base Base) []byte {
	own := Base{hashes: map[string]bool{}}
	for _, path := range closure {
		own.hashes[hashOf(path)] = true
	}
	text := fmt.Appendln(nil, manifestKind, manifestVersion, own.id())
	if base.name != "" {
		text = fmt.Appendln(text, "since", base.id(), hive.Printable(base.name))
	}
	for _, path := range slices.Sorted(slices.Values(closure)) {
		word := "holds"
		if base.has(path) {
			word = "needs"
		}
		text = fmt.Appendln(text, word, path)
	}
	return text
}
