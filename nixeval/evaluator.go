package nixeval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"waggle/hive"
)

// Evaluator is a Source that runs Nix. A flake is read as it was at Open.
type Evaluator struct {
	options Options
	nix     version
	// flake is nil for a hive.nix.
	flake  *flake
	dir    string
	origin origin
	// commit is set by OpenRevision.
	commit string
	// revision is the commit that a deploy is recorded under.
	revision string
	// unpacked is the temporary folder that holds the evaluator's Nix files.
	unpacked string
	// main is the expression for nix/eval/main.nix applied to this hive. It needs
	// `top` in scope: the flake's outputs, or the file's value.
	main string
	// top is the expression for a hive.nix, or the arguments by which `nix eval`
	// names a flake's outputs.
	top []string
	// cache is nil when results may not be kept.
	cache   *cache
	systems outcomes
	// fetches is set by FetchWhileEvaluating.
	fetches bool
	// sawPlain and sawModular say what kinds of node have been read so far.
	sawPlain, sawModular atomic.Bool
	// meta is nil until the outline has been read.
	meta atomic.Pointer[hive.Meta]
}

// Open finds a hive. The config is a hive.nix, a flake.nix, a folder or a flake
// URI, with "#attribute" to pick an output; when it is empty, the hive is the
// nearest one from the current folder upwards.
func Open(ctx context.Context, config string, options Options) (*Evaluator, error) {
	at, err := locate(config)
	if err != nil {
		return nil, err
	}
	return open(ctx, at, options)
}

func open(ctx context.Context, at place, options Options) (_ *Evaluator, err error) {
	e := &Evaluator{options: options, commit: at.commit}
	if e.nix, err = nixVersion(ctx, options); err != nil {
		return nil, err
	}
	if e.nix.hasLazyTrees() {
		e.options = e.options.with([2]string{"lazy-trees", "false"})
	}
	if e.unpacked, err = unpackEvaluator(); err != nil {
		return nil, fmt.Errorf("unpacking the evaluator: %w", err)
	}
	var hash string
	if at.file != "" {
		err = e.openFile(ctx, at)
	} else {
		// Each of the two waits for Nix to start, so neither waits for the other.
		var hashing errgroup.Group
		hashing.Go(func() (err error) {
			hash, err = options.narHash(ctx, e.unpacked)
			return err
		})
		err = cmp.Or(e.openFlake(ctx, at), hashing.Wait())
	}
	if err == nil {
		e.findRevision(ctx, at)
		err = e.load(at.attribute, hash)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Evaluator) openFile(ctx context.Context, at place) (err error) {
	file := at.file
	if at.commit != "" {
		if file, err = checkOut(ctx, at, filepath.Join(e.unpacked, "revision")); err != nil {
			return err
		}
	}
	if len(e.options.OverrideInputs) > 0 {
		return hive.Problem{Message: fmt.Sprintf("--override-input goes only with a flake, and %s is none", hive.Printable(file))}
	}
	e.dir = filepath.Dir(file)
	e.origin = origin{root: e.dir}
	e.top = []string{fmt.Sprintf("import (/. + %s)", nixString(file))}
	return nil
}

func (e *Evaluator) openFlake(ctx context.Context, at place) (err error) {
	if e.flake, err = openFlake(ctx, at, e.nix, e.options); err != nil {
		return err
	}
	e.options = e.options.with(e.flake.settings...)
	e.dir = e.flake.dir()
	e.origin = origin{root: e.flake.source, subfolder: e.flake.subfolder}
	e.top, err = e.flake.pins.outputs(e.nix)
	return err
}

// load aims the unpacked evaluator at an attribute of the hive's file or flake. For a
// flake, hash is the evaluator's.
func (e *Evaluator) load(attribute []string, hash string) error {
	location, err := json.Marshal(struct {
		IsFlake   bool     `json:"isFlake"`
		Root      string   `json:"root"`
		Attribute []string `json:"attribute"`
	}{e.flake != nil, e.origin.root, attribute})
	if err != nil {
		return err
	}
	files := fmt.Sprintf(`(/. + %s)`, nixString(e.unpacked))
	if e.flake != nil {
		files = fetchedFolder(e.unpacked, hash)
	}
	e.main = fmt.Sprintf(`(import (%s + "/eval/main.nix") %s top)`, files, nixString(string(location)))
	if e.isPure() && !e.options.NoCache {
		e.cache = openCache(e.options, e.nix, hash, string(location)+e.flake.pins.identity())
	}
	return nil
}

// fetchedFolder is the expression by which pure evaluation reads a folder.
func fetchedFolder(folder, narHash string) string {
	return fmt.Sprintf(`(builtins.fetchTree { type = "path"; path = %s; narHash = %s; })`, nixString(folder), nixString(narHash))
}

// Close removes the evaluator's temporary files.
func (e *Evaluator) Close() error {
	if e.flake == nil {
		return os.RemoveAll(e.unpacked)
	}
	return errors.Join(os.RemoveAll(e.unpacked), e.flake.pins.remove())
}

// Options gives the options of Open, and the settings of the flake's nixConfig
// that the user has accepted. Building with them does what `nix build` would.
func (e *Evaluator) Options() Options { return e.options }

// Dir is the absolute folder against which a hive.Arg resolves: the working
// folder of a local hive, or the store's copy of a remote flake.
func (e *Evaluator) Dir() string { return e.dir }

// Outline implements Source.
func (e *Evaluator) Outline(ctx context.Context) (hive.Hive, error) {
	envelope, cached := e.cache.get(ctx, outlineRecord, []string{""})[""]
	if !cached {
		output, err := e.options.run(ctx, e.evaluation(e.main+".outline"))
		if err != nil {
			return hive.Hive{}, e.explain(ctx, "", err)
		}
		envelope = gjson.ParseBytes(output)
		e.cache.put(outlineRecord, map[string]gjson.Result{"": envelope})
	}
	h, err := decodeOutline(envelope.Get("record"))
	meta := h.Meta
	e.meta.Store(&meta)
	return h, err
}

// Nodes implements Source.
func (e *Evaluator) Nodes(ctx context.Context, names []string) (map[string]hive.Node, error) {
	evaluated, _, _ := e.systems.recall(names)
	records, failed, err := e.records(ctx, nodeRecord, lacking(names, evaluated))
	if err != nil {
		return nil, err
	}
	for name, system := range evaluated {
		records[name] = system.Get("node")
	}
	for _, record := range records {
		if record.Get("modular").Bool() {
			e.sawModular.Store(true)
		} else {
			e.sawPlain.Store(true)
		}
	}
	return decodeNodes(records, failed, e.origin)
}

// Systems implements Source. It evaluates a node once, however often it is
// asked, and reads its deployment options on the way.
func (e *Evaluator) Systems(ctx context.Context, names []string) (map[string]hive.System, map[string]error, error) {
	_, _, unknown := e.systems.recall(names)
	records, failed, err := e.records(ctx, systemRecord, unknown)
	if err != nil {
		return nil, nil, err
	}
	e.systems.keep(records, failed)
	records, failed, _ = e.systems.recall(names)
	return decodeSystems(records, failed, e.origin), failed, nil
}

// KeyTexts gives the content of these nodes' `text` keys, by node and then by
// the key's name. It comes from Nix through a pipe, and is never kept.
func (e *Evaluator) KeyTexts(ctx context.Context, names []string) (map[string]map[string][]byte, error) {
	texts := make(map[string]map[string][]byte, len(names))
	for limit := e.shareOut(nodeRecord, len(names)).limit; len(names) > 0; {
		batch := fitting(names[:min(limit, len(names))])
		names = names[len(batch):]
		request, err := json.Marshal(batch)
		if err != nil {
			return nil, err
		}
		output, err := e.options.run(ctx, e.evaluation(e.main+".keyTexts "+nixString(string(request))))
		if err != nil {
			return nil, e.explain(ctx, "", err)
		}
		for index, keys := range gjson.ParseBytes(output).Array() {
			texts[batch[index]] = map[string][]byte{}
			for name, text := range keys.Map() {
				texts[batch[index]][name] = []byte(text.Str)
			}
		}
	}
	return texts, nil
}

// records gives each node's record from the cache or from Nix, or else why it has none.
func (e *Evaluator) records(ctx context.Context, kind recordKind, names []string) (map[string]gjson.Result, map[string]error, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	cached := e.cache.get(ctx, kind, names)
	fresh, failed, err := e.stream(ctx, kind, lacking(names, cached), false)
	if err != nil {
		return nil, nil, err
	}
	e.cache.put(kind, fresh)
	return recordsIn(cached, fresh), failed, nil
}

// lacking gives those of the names that have no entry in known.
func lacking(names []string, known map[string]gjson.Result) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return known[name].Exists() })
}

func recordsIn(cached, fresh map[string]gjson.Result) map[string]gjson.Result {
	records := make(map[string]gjson.Result, len(cached)+len(fresh))
	for _, envelopes := range []map[string]gjson.Result{cached, fresh} {
		for name, envelope := range envelopes {
			records[name] = envelope.Get("record")
		}
	}
	return records
}

func (e *Evaluator) isPure() bool { return e.flake != nil && !e.options.Impure }

// evaluation is the call that prints an expression's value as JSON, and writes
// the derivations on the way.
func (e *Evaluator) evaluation(expression string) call {
	var builders []string
	if meta := e.meta.Load(); meta != nil {
		// Evaluation builds too, when a hive imports from a derivation.
		builders = builderFlags(meta.MachinesFile)
	}
	if e.flake == nil {
		// A hive.nix cannot even be read under a nix.conf that asks for pure evaluation.
		args := []string{"--eval", "--strict", "--json", "--read-write-mode", "--option", "pure-eval", "false"}
		return call{
			program: "nix-instantiate", args: slices.Concat(args, builders, flakeFlags, e.options.flags(), []string{"-"}),
			stdin: fmt.Sprintf("let top = %s; in %s", e.top[0], expression),
		}
	}
	// Last, so that no other setting lets an impure result into the cache.
	purity := []string{"--option", "pure-eval", "true"}
	if !e.isPure() {
		purity = []string{"--impure"}
	}
	return call{
		program:   "nix",
		args:      slices.Concat(flakeFlags, []string{"eval", "--json", "--apply", "top: " + expression}, builders, e.options.flags(), purity, e.top),
		intercept: withoutPinningNotices(),
	}
}

// fitting gives as many of the first names as one argument of a command has room
// for, and at least one. Linux allows 128 KiB.
func fitting(names []string) []string {
	room := 100 << 10
	for index, name := range names {
		quoted, _ := json.Marshal(name) // A string always encodes.
		if room -= len(nixString(string(quoted))); room < 0 && index > 0 {
			return names[:index]
		}
	}
	return names
}
