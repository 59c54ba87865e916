package nixeval

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
)

// recordKind names an attribute of nix/eval/records.nix.
type recordKind string

const (
	outlineRecord recordKind = "outline"
	nodeRecord    recordKind = "node"
	systemRecord  recordKind = "system"
	// hostedRecord is a systemRecord, or empty for a node that has no targetHost.
	hostedRecord recordKind = "hostedSystem"
)

// sameFailureLimit bounds the work that one mistake in a shared module causes:
// each failure costs a process, and the mistake fails every node alike.
const sameFailureLimit = 10

// pool evaluates one kind of record in parallel Nix processes.
type pool struct {
	evaluator *Evaluator
	kind      recordKind
	share     share
	// givesUp ends a worker at its first failure.
	givesUp bool
	// memory is shared by ordinary processes, and held alone by a last try.
	memory  sync.RWMutex
	fetcher fetcher

	lock      sync.Mutex
	envelopes map[string]gjson.Result
	failed    map[string]error
	// failures counts the nodes that have failed with each text.
	failures map[string]int
}

// stream evaluates the nodes, each to an envelope or to a failure of its own. If
// it gives up, the nodes after a failure may have neither.
func (e *Evaluator) stream(ctx context.Context, kind recordKind, names []string, givesUp bool) (map[string]gjson.Result, map[string]error, error) {
	p := &pool{
		evaluator: e, kind: kind, givesUp: givesUp,
		envelopes: map[string]gjson.Result{}, failed: map[string]error{}, failures: map[string]int{},
	}
	if len(names) == 0 {
		return p.envelopes, p.failed, nil
	}
	p.share = e.shareOut(kind, len(names))
	// The context also ends when the last worker has.
	group, ctx := errgroup.WithContext(ctx)
	var fetching sync.WaitGroup
	defer fetching.Wait()
	if e.fetches && (kind == systemRecord || kind == hostedRecord) {
		fetching.Go(func() { p.fetcher.run(ctx, e.options) })
	}
	for part := range slices.Chunk(names, (len(names)+p.share.workers-1)/p.share.workers) {
		group.Go(func() error { return p.work(ctx, part) })
	}
	return p.envelopes, p.failed, group.Wait()
}

// work runs one process after another until each name has its outcome.
func (p *pool) work(ctx context.Context, names []string) error {
	limit, alone := p.share.limit, false
	for len(names) > 0 {
		done, ready, err := p.process(ctx, names, limit, alone)
		names = names[done:]
		lastTry := alone
		alone = false

		var failure *nixError
		switch {
		case err == nil && done == 0:
			return errors.New("the evaluation ended without a node")
		case err == nil:
		case !errors.As(err, &failure):
			return err
		case len(names) == 0:
			// Every record had arrived when the process died.
		case failure.starved && !lastTry:
			limit, alone = max(1, done/2), done == 0
			p.evaluator.options.log(fmt.Sprintf("warning: Nix was killed or ran out of memory; going on in batches of %d", limit))
		case !ready:
			return p.evaluator.explain(ctx, "", err)
		default:
			count := p.fail(names[0], failure.text, p.evaluator.explain(ctx, names[0], err))
			if p.givesUp {
				return nil
			}
			names = names[1:]
			// Systems go on regardless: those that evaluate may still be deployed.
			if p.kind == nodeRecord && count >= sameFailureLimit && len(names) > 0 {
				p.fail(names[0], "", fmt.Errorf("%d more nodes were not read, after %d had failed alike", len(names), count))
				return nil
			}
		}
	}
	return nil
}

func (p *pool) fail(name, text string, err error) (alike int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.failed[name] = err
	p.failures[text]++
	return p.failures[text]
}

// process runs Nix once. It tells how many of the names got their record, and
// whether the hive itself was read, without which an error is no node's fault.
func (p *pool) process(ctx context.Context, names []string, limit int, alone bool) (done int, ready bool, err error) {
	lock, names := p.memory.RLocker(), fitting(names)
	if alone {
		lock, names = &p.memory, names[:1]
	}
	lock.Lock()
	defer lock.Unlock()

	// The hive may trace too, so the records carry a mark that it cannot know.
	marker := rand.Text()
	request, err := json.Marshal(struct {
		Kind   recordKind `json:"kind"`
		Names  []string   `json:"names"`
		Limit  int        `json:"limit"`
		Marker string     `json:"marker"`
	}{p.kind, names, limit, marker})
	if err != nil {
		return 0, false, err
	}
	c := p.evaluator.evaluation(p.evaluator.main + ".stream " + nixString(string(request)))
	if _, chosen := os.LookupEnv(heapVariable); !chosen && p.share.heap > 0 && limit == p.share.limit && !alone {
		c.env = []string{fmt.Sprintf("%s=%d", heapVariable, p.share.heap)}
	}
	unmarked := c.intercept
	c.intercept = func(line string) bool {
		_, payload, marked := strings.Cut(line, "trace: "+marker)
		switch {
		case !marked:
		case !ready:
			ready = true
		// A process that is killed may leave half a line.
		case done < len(names) && gjson.Valid(payload):
			p.lock.Lock()
			defer p.lock.Unlock()
			p.envelopes[names[done]] = gjson.Parse(payload)
			p.fetcher.add(gjson.Get(payload, "record"))
			done++
		}
		return marked || unmarked != nil && unmarked(line)
	}
	_, err = p.evaluator.options.run(ctx, c)
	return done, ready, err
}
