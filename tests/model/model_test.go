// Package model plays histories on a simulated fleet, which knows the true order of events. The
// script's own producers of aims and its decide make every choice, and the truth judges them.
// docs/testing.md says how to run it.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// atOnce is how many histories share each start of awk.
const atOnce = 2500

// The tally's names for the rollbacks of a fleet whose clocks are right and whose nodes answer.
const (
	fair        = "rollbacks with right clocks and every node online"
	fairRefused = "of those, refused"
)

func TestModel(t *testing.T) {
	first, count := setting(t, "WAGGLE_MODEL_SEED", "1"), setting(t, "WAGGLE_MODEL", "600")
	p := newPrograms(t)
	tally, failed := map[string]int{}, 0
	for seed := first; seed < first+count; seed += atOnce {
		for _, w := range playAll(p, seed, min(atOnce, first+count-seed)) {
			for name, n := range w.tally {
				tally[name] += n
			}
			if w.finding == "" {
				continue
			}
			if failed++; failed <= 5 {
				t.Errorf("seed %d: %s\n%s", w.seed, w.finding, strings.Join(w.log, "\n"))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%7d %s", tally[name], name)
	}
	if failed > 0 {
		t.Errorf("%d of %d histories have failed", failed, count)
	}
	if count >= 500 && (tally[fair] < count/2 || tally[fairRefused]*50 >= tally[fair]) {
		t.Errorf("of %d %s, %d were refused; under 2%% may be", tally[fair], fair, tally[fairRefused])
	}
}

// These histories are rarer than one in ten thousand: a change of specialisation alone after a deploy that
// left the node unchanged, a run of which a cut history has lost a part, and a narrow rollback that is finished twice.
func TestRareHistories(t *testing.T) {
	p := newPrograms(t)
	for _, seed := range []int{21075, 49567, 72663, 91673, 93630, 98579, 99464} {
		if w := playAll(p, seed, 1)[0]; w.finding != "" {
			t.Errorf("seed %d: %s\n%s", seed, w.finding, strings.Join(w.log, "\n"))
		}
	}
}

func playAll(p *programs, first, count int) []*world {
	b := newBroker(p, count)
	var worlds []*world
	var playing sync.WaitGroup
	for seed := first; seed < first+count; seed++ {
		w := newWorld(seed, b)
		worlds = append(worlds, w)
		playing.Go(func() {
			defer b.leave()
			w.play()
		})
	}
	playing.Wait()
	return worlds
}

func setting(t *testing.T, name, otherwise string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), otherwise))
	if err != nil || n < 1 {
		t.Fatalf("%s must be a number from 1 up", name)
	}
	return n
}

// A record is a line of the script's fields, by name.
type record map[string]string

func readRecord(line string) record {
	r := record{}
	for word := range strings.SplitSeq(line, "\t") {
		if name, value, found := strings.Cut(word, "="); found {
			r[name] = value
		}
	}
	return r
}

func (r record) line(kind string) string {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		kind += fmt.Sprintf("\t%s=%s", name, r[name])
	}
	return kind
}
