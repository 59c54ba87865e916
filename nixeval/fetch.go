package nixeval

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// fetchInterval spares a short evaluation the start of another process.
const fetchInterval = time.Second

// FetchWhileEvaluating has Nix's caches asked for what each system needs as soon as that is
// evaluated, while others still are. Nothing is built then: the workers may need all the memory,
// and a build that fails would be run twice.
func (e *Evaluator) FetchWhileEvaluating() { e.fetches = true }

// A fetcher holds the systems that are evaluated, and have not been asked for yet.
type fetcher struct {
	lock    sync.Mutex
	targets []string
}

// add takes a node's record, unless it has no system that is built on this machine.
func (f *fetcher) add(record gjson.Result) {
	derivation := record.Get("derivation").Str
	if derivation == "" || record.Get("node.deployment.buildOnTarget").Bool() {
		return
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	f.targets = append(f.targets, derivation+"!out")
}

// take gives as many of them as fit a command line.
func (f *fetcher) take() []string {
	f.lock.Lock()
	defer f.lock.Unlock()
	taken := f.targets[:min(len(f.targets), 4000)]
	f.targets = f.targets[len(taken):]
	return taken
}

// run fetches until the context ends.
func (f *fetcher) run(ctx context.Context, options Options) {
	options = options.with([2]string{"max-jobs", "0"}, [2]string{"builders", ""})
	options.Log = nil
	for tick := time.Tick(fetchInterval); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-tick:
			if targets := f.take(); len(targets) > 0 {
				// Nix fails at the first thing that it would have to build. The build itself reports what is wrong.
				_, _ = options.run(ctx, call{program: "nix-store", args: slices.Concat([]string{"--realise", "--keep-going"}, options.flags(), targets)})
			}
		}
	}
}
