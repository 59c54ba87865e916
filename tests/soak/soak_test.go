// Package soak plays histories of commands and faults on a small fleet, and judges
// each command by the hosts' events. docs/testing.md says how to run it.
package soak

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// fixedSeeds are the histories of make test.
var fixedSeeds = []int{
	172,  // a crash during a check, and both kinds of rollback with a profile
	219,  // a rollback after a deploy from a slow clock
	521,  // a loader that falls back, and the retry
	616,  // a resume after a rollback, under a hold
	788,  // a second deployer after a lost lock, and an offline optional node
	2352, // a home, and pruned keys in a run that is taken back
	3710, // a node that returns to its specialisation by itself
}

func TestTheFixedSeedsHaveEveryLayout(t *testing.T) {
	features := func(seeds []int) []string {
		var names []string
		for _, seed := range seeds {
			names = append(names, draw(seed).features()...)
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	if got, want := features(fixedSeeds), features(seedsFrom(1, 300)); !slices.Equal(got, want) {
		t.Errorf("the fixed seeds have %q, and not all of %q", got, want)
	}
}

func TestSoak(t *testing.T) {
	var counts tally
	t.Cleanup(func() { t.Log("the tally:\n" + counts.String()) })
	for _, seed := range seeds(t) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			h := draw(seed)
			var a *actor
			defer func() {
				counts.add(seed, a, t.Failed())
				if t.Failed() {
					t.Logf("seed %d: make soak SEED=%[1]d CASES=1\n%s\n%s", seed, h, a.transcript())
				}
			}()
			a = newActor(t, h)
			a.play()
			for _, f := range a.findings {
				t.Errorf("%s: %s (event %d)", f.rule, f.text, f.event)
			}
		})
	}
}

// seeds gives WAGGLE_SOAK seeds from WAGGLE_SOAK_SEED on, or else the fixed ones.
func seeds(t *testing.T) []int {
	if os.Getenv("WAGGLE_SOAK")+os.Getenv("WAGGLE_SOAK_SEED") == "" {
		return fixedSeeds
	}
	number := func(name string) int {
		n, err := strconv.Atoi(cmp.Or(os.Getenv(name), "1"))
		if err != nil || n < 1 {
			t.Fatalf("%s must be a number from 1 up", name)
		}
		return n
	}
	return seedsFrom(number("WAGGLE_SOAK_SEED"), number("WAGGLE_SOAK"))
}

func seedsFrom(first, count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = first + i
	}
	return list
}

var storePrefix = regexp.MustCompile(`/nix/store/\w+-(nixos-system-)?`)

// transcript gives the commands with their output, and the events by number.
func (a *actor) transcript() string {
	if a == nil {
		return ""
	}
	var text strings.Builder
	for _, c := range a.commands {
		fmt.Fprintf(&text, "--- command %s, %s with %s: exit %d: %s\n%s", c.id, c.verb, c.key, c.exit, c.line, c.process.Output())
	}
	text.WriteString("--- the events\n")
	for i, e := range a.Events() {
		fmt.Fprintf(&text, "%3d %s\n", i, strings.TrimSpace(e.String()))
	}
	// The lab would print them again.
	a.ClearEvents()
	return storePrefix.ReplaceAllString(strings.ReplaceAll(text.String(), a.Deployer.Dir+"/", ""), "")
}
