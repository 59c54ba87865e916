package nixeval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// numbered gives a hive of module nodes, n0 and on, which traces each process
// that reads it. Its node `special` is the module given.
func numbered(count, special int, module string) (text string, names []string) {
	var nodes strings.Builder
	for index := range count {
		names = append(names, fmt.Sprintf("n%d", index))
		if index == special {
			fmt.Fprintf(&nodes, "n%d = %s;\n", index, module)
		} else {
			fmt.Fprintf(&nodes, "n%d = { };\n", index)
		}
	}
	return `builtins.trace "process" {
		meta.nixpkgs = pkgs;
		defaults = { name, ... }: { notes = [ (builtins.trace "system" name) ]; };
		` + nodes.String() + `}`, names
}

// killer is a module that needs a build, whose builder kills the Nix that started
// it, as the kernel does when memory runs out, if the shell's condition holds.
func killer(condition string) string {
	return `{ notes = import (run "killer" "if ` + condition + `; then kill -9 $PPID; exit 1; fi; echo [ ] >$out"); }`
}

func TestEachSystemIsEvaluatedOnceWithinTheLimit(t *testing.T) {
	f := newModuleFixture(t)
	oneWorker(t)
	f.options.EvalNodeLimit = 2
	text, names := numbered(5, -1, "")
	equal(t, 5, len(f.systems(f.hiveNix(text), names...)))
	equal(t, 5, f.traces("system"))
	equal(t, 3, f.traces("process"))
}

func TestParallelWorkersGiveTheSameSystems(t *testing.T) {
	f := newModuleFixture(t)
	text, names := numbered(5, -1, "")
	parallel := f.systems(f.hiveNix(text), names...)
	oneWorker(t)
	equal(t, f.systems(f.hiveNix(text), names...), parallel)
}

func TestSystemsBeforeNodesTakeOnePass(t *testing.T) {
	f := newModuleFixture(t)
	oneWorker(t)
	text, names := numbered(3, 1, `{ deployment = `+everyOption+`; }`)
	e := f.hiveNix(text)
	systems, nodes := f.systems(e, names...), f.nodes(e, names...)
	equal(t, systems, f.systems(e, names...))
	equal(t, 1, f.traces("process"))
	equal(t, f.nodes(f.hiveNix(text)), nodes)
}

func TestSystemsBeforeNodesHideNoProblem(t *testing.T) {
	f := newModuleFixture(t)
	e := f.hiveNix(`{
		meta.nixpkgs = pkgs;
		checked.deployment.dependOn = [ ];
		unchecked = { _module.check = false; deployment.tgas = [ ]; };
	}`)
	_, _, err := e.Systems(t.Context(), []string{"checked", "unchecked"})
	f.must(err)
	says(t, f.refusal(e), "checked: deployment.dependOn: there is no such option", "unchecked: deployment.tgas: there is no such option")
}

func TestKilledWorkerIsRetriedInSmallerBatches(t *testing.T) {
	f := newModuleFixture(t)
	oneWorker(t)
	f.options.EvalNodeLimit = 8
	text, names := numbered(8, 4, killer(fmt.Sprintf("[ ! -e %[1]s/killed ] && : >%[1]s/killed", f.home)))
	equal(t, 8, len(f.systems(f.hiveNix(text), names...)))
	contains(t, f.log.String(), "going on in batches of 2")
	// The four before the kill are kept, and the other four take two processes.
	equal(t, 3, f.traces("process"))
}

func TestNodeThatAlwaysKillsItsWorkerFailsAlone(t *testing.T) {
	f := newModuleFixture(t)
	text, names := numbered(4, 1, killer("true"))
	systems, failed, err := f.hiveNix(text).Systems(t.Context(), names)
	f.must(err)
	equal(t, []string{"n0", "n2", "n3"}, slices.Sorted(maps.Keys(systems)))
	says(t, failed["n1"], "n1: ", "killed", "hint: Nix was killed or ran out of memory")
}

func TestEveryFailingSystemIsListed(t *testing.T) {
	f := newFixture(t)
	systems, failed, err := f.hiveNix(`{
		a = withSystem (throw "thrown"); b = plain { }; c = withSystem ({ }.absent);
		d = withSystem "/not/in/the/store"; e = plain { };
	}`).Systems(t.Context(), []string{"a", "b", "c", "d", "e"})
	f.must(err)
	equal(t, []string{"b", "e"}, slices.Sorted(maps.Keys(systems)))
	says(t, failed["a"], "a: ", "thrown")
	says(t, failed["c"], "c: ", "attribute 'absent' missing")
	says(t, failed["d"], "d: system.build.toplevel: ", "is not a store path")
}

func TestBrokenHiveIsNoNodesFault(t *testing.T) {
	f := newFixture(t)
	_, failed, err := f.hiveNix(`throw "the whole hive"`).Systems(t.Context(), []string{"a"})
	says(t, err, "the whole hive")
	equal(t, 0, len(failed))
}

func TestOneMistakeForAllIsNotRepeatedWithoutEnd(t *testing.T) {
	f := newFixture(t)
	oneWorker(t)
	err := f.refusal(f.hiveNix(`let shared = throw "mistake"; in
		builtins.listToAttrs (builtins.genList (n: { name = "n${toString n}"; value = plain { tags = shared; }; }) 500)`))
	says(t, err, "490 more nodes were not read")
}

func TestThousandsOfNodes(t *testing.T) {
	f := newFixture(t)
	e := f.flake(`colmena = builtins.listToAttrs (builtins.genList (n: {
		name = "a-rather-long-name-for-node-number-${toString n}"; value = plain { targetPort = n + 1; };
	}) 5000);`)
	nodes := f.nodes(e)
	equal(t, 5000, len(nodes))
	equal(t, 4322, nodes["a-rather-long-name-for-node-number-4321"].TargetPort)
}

func TestInterruptEndsEvaluation(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.options.Log = &lineWriter{each: func(string) { cancel() }}
	e := f.hiveNix(`{ a = withSystem (import (run "endless" "while :; do :; done")); }`)
	if _, _, err := e.Systems(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestDividingTheWork(t *testing.T) {
	const gibibyte = 1024 * mebibyte
	for _, cores := range []int{1, 2, 64} {
		for _, free := range []int64{2 * gibibyte, 8 * gibibyte, 256 * gibibyte} {
			s := divide(systemRecord, 100, cores, free, 0)
			if need := int64(s.workers) * (processCost + int64(s.limit)*systemCost); need > free || s.workers > cores {
				t.Errorf("%+v takes %d MiB of %d, on %d cores", s, need/mebibyte, free/mebibyte, cores)
			}
			if s := divide(systemRecord, 100, cores, free, 3); s.limit < 1 || s.workers*s.limit > 3 {
				t.Errorf("%+v does not keep to a limit of 3 nodes", s)
			}
		}
	}
	equal(t, 2, divide(systemRecord, 100, 2, 8*gibibyte, 0).workers)
	equal(t, 1, divide(systemRecord, 1, 64, 256*gibibyte, 0).workers)
	starved := divide(systemRecord, 100, 64, 0, 0)
	equal(t, [2]int{1, 1}, [2]int{starved.workers, starved.limit})
}
