package nixeval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// pins let Nix itself load a flake, and yet give every process the same one. They
// are a flake registry whose entries hold all that Nix has found out about a tree,
// its hash included. Nix then takes the tree from the store, whatever has happened
// to the working folder since, and gives it the original's revision, dirty or not.
// A URL could not say all that.
type pins struct {
	// folder holds the registry, and the flake that wrapper gives.
	folder string
	root   reference
	// locks is the text of all locks, as Nix has worked them out.
	locks string
	// inputs are those that the flake's own lock file does not hold, as with
	// --override-input. Each process would otherwise lock them anew.
	inputs []pinnedInput
	// lockIsUnseen is set when Nix has written a lock file that is no part of the
	// flake, as when git ignores it.
	lockIsUnseen bool
}

// A reference is a flake reference in the form that lock files have.
type reference map[string]json.RawMessage

type pinnedInput struct {
	path    []string
	locked  reference
	isFlake bool
}

// hiveID is the registry's name for the pinned flake.
const hiveID = "waggle-hive"

func inputID(index int) string { return fmt.Sprint("waggle-input-", index) }

func referenceOf(attributes gjson.Result) reference {
	r := reference{}
	for name, value := range attributes.Map() {
		r[name] = json.RawMessage(value.Raw)
	}
	return r
}

func (r reference) text(name string) string { return gjson.ParseBytes(r[name]).Str }

func (r reference) setText(name, text string) {
	r[name], _ = json.Marshal(text) // A string always encodes.
}

// url names the pinned reference. Some versions of Nix drop a registry's `dir`.
func (r reference) url(id string) string {
	if dir := r.text("dir"); dir != "" {
		return "flake:" + id + "?dir=" + escapeFolder(dir)
	}
	return "flake:" + id
}

// make pins the flake that metadata describes, and has it copied to the store.
func (p *pins) make(ctx context.Context, metadata gjson.Result, isLocal bool, nix version, options Options) (err error) {
	// Nix is given this path in a URL, and TMPDIR may be one that no URL can spell.
	if p.folder, err = os.MkdirTemp("/tmp", "waggle-flake-"); err != nil {
		return err
	}
	if p.folder, err = realPath(p.folder); err != nil {
		return err
	}
	p.root, p.locks = referenceOf(metadata.Get("locked")), metadata.Get("locks").Raw
	source := metadata.Get("path").Str
	if !exists(source) {
		if err := p.copySource(ctx, metadata, isLocal, options); err != nil {
			return err
		}
	}
	if p.root["narHash"] == nil {
		hash, err := storedHash(ctx, source, options)
		if err != nil {
			return err
		}
		p.root.setText("narHash", hash)
	}
	if !holdsLocks(metadata) {
		p.inputs = unheldInputs(metadata, options.OverrideInputs)
		if p.lockIsUnseen = !options.NoWriteLockFile && len(options.OverrideInputs) == 0; !p.lockIsUnseen {
			p.dropRevision(source)
		}
	}

	entries := []registryEntry{p.pin(hiveID, p.root, nix)}
	for index, input := range p.inputs {
		if input.locked["rev"] == nil {
			if err := p.prefetch(ctx, input.locked, options); err != nil {
				return err
			}
		}
		entries = append(entries, p.pin(inputID(index), input.locked, nix))
	}
	// This registry takes the place of the global one, which an input may have come from.
	for _, node := range metadata.Get("locks.nodes").Map() {
		if original := node.Get("original"); original.Get("type").Str == "indirect" {
			entries = append(entries, registryEntry{referenceOf(original), referenceOf(node.Get("locked")), true})
		}
	}
	return p.writeRegistry(entries...)
}

// dropRevision does what Nix does to a flake whose changed locks it was told not
// to write: that flake is no longer its commit, and has no `rev`.
func (p *pins) dropRevision(source string) {
	kept := []string{"type", "url", "dir", "narHash", "lastModified", "dirtyRev", "dirtyShortRev", "submodules"}
	maps.DeleteFunc(p.root, func(name string, _ json.RawMessage) bool { return !slices.Contains(kept, name) })
	if p.root.text("type") != "git" {
		delete(p.root, "url")
		p.root.setText("type", "path")
		p.root.setText("path", source)
	}
}

// copySource is for Nix 2.35 and later, which names a tree's place in the store
// without copying it there.
func (p *pins) copySource(ctx context.Context, metadata gjson.Result, isLocal bool, options Options) error {
	origin := p.root
	if isLocal {
		// A working folder may differ from its clean commit, as under git-crypt.
		origin = referenceOf(metadata.Get("resolved"))
		maps.Copy(origin, referenceOf(metadata.Get("locked.{submodules,lfs}")))
	}
	if err := p.prefetch(ctx, origin, options); err != nil || exists(metadata.Get("path").Str) {
		return err
	}
	return hive.Problem{Message: "the flake changed while Nix was reading it", Hint: "run the command again"}
}

// prefetch copies a tree to the store.
func (p *pins) prefetch(ctx context.Context, origin reference, options Options) error {
	const id = "waggle-origin"
	if err := p.writeRegistry(registryEntry{indirect(id), origin, true}); err != nil {
		return err
	}
	args := slices.Concat(flakeFlags, []string{"flake", "prefetch", "--json"}, options.flags(), p.registryFlags(), []string{"flake:" + id})
	_, err := options.run(ctx, call{program: "nix", args: args})
	return err
}

// storedHash is for versions of Nix that leave a dirty tree's hash out of its metadata.
func storedHash(ctx context.Context, storePath string, options Options) (string, error) {
	args := slices.Concat(flakeFlags, []string{"path-info", "--json"}, options.flags(), []string{storePath})
	output, err := options.run(ctx, call{program: "nix", args: args, intercept: func(line string) bool {
		return strings.Contains(line, "--json-format")
	}})
	// The answer is a list in older versions and a set in newer ones.
	return gjson.GetBytes(output, "@values.0.narHash").Str, err
}

type registryEntry struct {
	From  reference `json:"from"`
	To    reference `json:"to"`
	Exact bool      `json:"exact"`
}

func indirect(id string) reference {
	r := reference{}
	r.setText("type", "indirect")
	r.setText("id", id)
	return r
}

func (p *pins) pin(id string, locked reference, nix version) registryEntry {
	to := maps.Clone(locked)
	if to.text("type") == "git" && to["rev"] == nil {
		// Nix would note in its own cache that the folder, as it is by then, has this
		// hash. After an edit, the user's next `nix build` would get the old files.
		to.setText("url", "file://"+p.folder)
		delete(to, "ref")
	}
	if !nix.before(2, 25) && !nix.isLix() {
		// From then on, only a reference with this mark is looked for in the store.
		to["__final"] = json.RawMessage("true")
	}
	return registryEntry{indirect(id), to, true}
}

func (p *pins) registry() string { return filepath.Join(p.folder, "registry.json") }

func (p *pins) writeRegistry(entries ...registryEntry) error {
	content, err := json.Marshal(struct {
		Version int             `json:"version"`
		Flakes  []registryEntry `json:"flakes"`
	}{2, entries})
	return errors.Join(err, os.WriteFile(p.registry(), content, 0o600))
}

func (p *pins) registryFlags() []string {
	return []string{"--option", "flake-registry", p.registry(), "--option", "use-registries", "true", "--option", "warn-dirty", "false"}
}

// outputs gives the arguments by which `nix eval` names the flake's outputs.
func (p *pins) outputs(nix version) ([]string, error) {
	args := append(p.registryFlags(), "--no-write-lock-file", "--option", "eval-cache", "false")
	// Older versions look for any name under `packages` first, and have none for the
	// whole set. And a flake with an unseen lock file would lose its `rev` by our overrides.
	if nix.before(2, 19) || p.lockIsUnseen {
		wrapper, err := p.wrapper()
		return slices.Concat(args, p.overrideFlags("hive/"), []string{wrapper + "#hiveOutputs"}), err
	}
	return slices.Concat(args, p.overrideFlags(""), []string{p.root.url(hiveID) + "#."}), nil
}

// overrideFlags put the pinned inputs in place, below that prefix. The wrapper needs them
// too, since Nix 2.8 heeds only the first level of the overrides in a flake.nix.
func (p *pins) overrideFlags(prefix string) (flags []string) {
	for index, input := range p.inputs {
		flags = append(flags, "--override-input", prefix+strings.Join(input.path, "/"), input.locked.url(inputID(index)))
	}
	return flags
}

// wrapper gives the URL of a flake that has the pinned one as its input, with
// the pinned inputs below that, and gives its outputs as hiveOutputs.
func (p *pins) wrapper() (string, error) {
	folder := filepath.Join(p.folder, "wrapper")
	text := fmt.Sprintf("{\n  inputs.hive.url = %s;\n", nixString(p.root.url(hiveID)))
	for index, input := range p.inputs {
		name := "inputs.hive"
		for _, step := range input.path {
			name += ".inputs." + nixString(step)
		}
		text += fmt.Sprintf("  %s.url = %s;\n  %[1]s.flake = %[3]t;\n", name, nixString(input.locked.url(inputID(index))), input.isFlake)
	}
	text += "  outputs = { hive, ... }: { hiveOutputs = hive.outputs; };\n}\n"
	return "path:" + folder, errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "flake.nix"), []byte(text), 0o600))
}

// identity is all that the pinned flake's outputs depend on. It leaves out where
// the flake lies, so that checkouts share a cache.
func (p *pins) identity() string {
	root := maps.Clone(p.root)
	maps.DeleteFunc(root, func(name string, _ json.RawMessage) bool { return name == "url" || name == "path" || name == "ref" })
	return fmt.Sprintf("%s %s", root, p.locks)
}

func (p *pins) remove() error { return os.RemoveAll(p.folder) }

var (
	pinningNotice = regexp.MustCompile(`^(warning: )?(not writing modified lock file|creating lock file '[^']*waggle-flake-|ignoring untrusted flake configuration|Using saved setting for|Flake input .*waggle-flake-|fetching path input .*waggle-(flake|eval)-)`)
	noticeGoesOn  = regexp.MustCompile(`^(•|\s|$|Pass '--accept-flake-config'|For more information)`)
)

// withoutPinningNotices gives a call's intercept. It keeps from the log what
// every process would say about the pins, or has been said once at Open.
func withoutPinningNotices() func(line string) bool {
	inNotice := false
	return func(line string) bool {
		line = colours.ReplaceAllString(line, "")
		inNotice = pinningNotice.MatchString(line) || inNotice && noticeGoesOn.MatchString(line)
		return inNotice
	}
}
