package nixeval

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// Evaluator is a Source that runs Nix. A flake is read as it was at Open.
type Evaluator struct {
	options Options
	// flake is nil for a hive.nix.
	flake  *snapshot
	dir    string
	origin origin
	// unpacked is the temporary folder that holds the evaluator's Nix files.
	unpacked string
	// main is the expression for nix/eval/main.nix applied to this hive.
	main string
	// cache is nil when results may not be kept.
	cache   *cache
	systems outcomes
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
	e := &Evaluator{options: options}
	if at.file != "" {
		e.dir = filepath.Dir(at.file)
		e.origin = origin{root: e.dir}
	} else {
		if e.flake, err = takeSnapshot(ctx, at, options); err != nil {
			return nil, err
		}
		e.dir = e.flake.dir()
		e.origin = origin{root: e.flake.Source.Path, subfolder: e.flake.Subfolder}
	}

	location, err := json.Marshal(struct {
		Flake     *snapshot `json:"flake"`
		File      string    `json:"file"`
		Attribute []string  `json:"attribute"`
	}{e.flake, at.file, at.attribute})
	if err != nil {
		return nil, err
	}
	folder, hash, err := unpackEvaluator()
	if err != nil {
		return nil, fmt.Errorf("unpacking the evaluator: %w", err)
	}
	e.unpacked = folder
	files := fmt.Sprintf(`(/. + %s)`, nixString(folder))
	if e.flake != nil {
		files = fmt.Sprintf(`(builtins.fetchTree { type = "path"; path = %s; narHash = %s; })`, nixString(folder), nixString(hash))
	}
	e.main = fmt.Sprintf(`(import (%s + "/eval/main.nix") %s)`, files, nixString(string(location)))
	if e.isPure() && !options.NoCache {
		e.cache = openCache(ctx, options, hash, string(location))
	}
	return e, nil
}

// Close removes the evaluator's temporary files.
func (e *Evaluator) Close() error { return os.RemoveAll(e.unpacked) }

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
	for batch := range slices.Chunk(names, e.shareOut(nodeRecord, len(names)).limit) {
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

// instantiation is the call that writes the derivations of an expression. The
// expression goes by stdin, which has no limit on size and is not seen by `ps`.
func (e *Evaluator) instantiation(expression string, flags ...string) call {
	if meta := e.meta.Load(); meta != nil {
		// Evaluation builds too, when a hive imports from a derivation.
		flags = append(flags, builderFlags(meta.MachinesFile)...)
	}
	args := slices.Concat(flags, flakeFlags, e.options.flags())
	if e.flake != nil {
		// Last, so that no other setting lets an impure result into the cache.
		args = append(args, "--option", "pure-eval", strconv.FormatBool(e.isPure()))
	}
	return call{program: "nix-instantiate", args: append(args, "-"), stdin: expression}
}

// evaluation is the call that prints an expression's value as JSON.
func (e *Evaluator) evaluation(expression string) call {
	return e.instantiation(expression, "--eval", "--strict", "--json", "--read-write-mode")
}
