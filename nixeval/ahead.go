package nixeval

import (
	"context"
	"maps"

	"github.com/tidwall/gjson"
)

// ReadAhead evaluates the systems of nodes that are known to be selected, so that
// Nodes and Systems need one pass over them, not one each. It changes the answers
// of neither. A node without a targetHost is left alone, unless hostless is set.
//
// It stops at a failure: a mistake in the deployment options fails every system
// slowly, and Nodes finds it quickly.
func (e *Evaluator) ReadAhead(ctx context.Context, names []string, hostless bool) error {
	_, _, names = e.systems.recall(names)
	cached := e.cache.get(ctx, systemRecord, names)
	if names = lacking(names, cached); len(names) > 0 {
		// There is no pass to save for these.
		names = lacking(names, e.cache.get(ctx, nodeRecord, names))
	}
	kind := hostedRecord
	if hostless {
		kind = systemRecord
	}
	fresh, failed, err := e.stream(ctx, kind, names, true)
	if err != nil {
		return err
	}
	maps.DeleteFunc(fresh, func(_ string, envelope gjson.Result) bool { return !envelope.Get("record.node").Exists() })
	e.cache.put(systemRecord, fresh)
	e.systems.keep(recordsIn(cached, fresh), failed)
	return nil
}
