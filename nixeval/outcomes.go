package nixeval

import (
	"sync"

	"github.com/tidwall/gjson"
)

// outcomes remembers, for the life of an Evaluator, each node's record or why
// it has none. The zero value is empty.
type outcomes struct {
	lock   sync.Mutex
	byName map[string]outcome
}

type outcome struct {
	record gjson.Result
	err    error
}

func (o *outcomes) keep(records map[string]gjson.Result, failed map[string]error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.byName == nil {
		o.byName = map[string]outcome{}
	}
	for name, record := range records {
		o.byName[name] = outcome{record: record}
	}
	for name, err := range failed {
		o.byName[name] = outcome{err: err}
	}
}

// recall puts each of the names in one of its three results.
func (o *outcomes) recall(names []string) (records map[string]gjson.Result, failed map[string]error, unknown []string) {
	o.lock.Lock()
	defer o.lock.Unlock()
	records, failed = map[string]gjson.Result{}, map[string]error{}
	for _, name := range names {
		switch kept, known := o.byName[name]; {
		case !known:
			unknown = append(unknown, name)
		case kept.err != nil:
			failed[name] = kept.err
		default:
			records[name] = kept.record
		}
	}
	return records, failed, unknown
}
