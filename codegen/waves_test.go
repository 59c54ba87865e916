package codegen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/plan"
)

// layered is planOf with true layers. A node whose name ends in "o" is optional.
func layered(nodes string) plan.Plan {
	p, depths := planOf(nodes, nil), map[string]int{}
	names := p.Layers[0]
	p.Layers = nil
	for _, name := range names {
		n := p.Nodes[name]
		for _, awaited := range n.After {
			depths[name] = max(depths[name], depths[awaited]+1)
		}
		if depths[name] == len(p.Layers) {
			p.Layers = append(p.Layers, nil)
		}
		p.Layers[depths[name]] = append(p.Layers[depths[name]], name)
		slices.Sort(p.Layers[depths[name]])
		n.Optional = strings.HasSuffix(name, "o")
		p.Nodes[name] = n
	}
	return p
}

func TestTheWaves(t *testing.T) {
	for _, c := range []struct{ nodes, sizes, canary, want string }{
		{"a b c d e f g h", "1,25%,100%", "", "[[a] [b] [c d e f g h]]"},
		{"a b c", "1,25%,100%", "", "[[a] [b c]]"},
		{"a b c d", "2", "", "[[a b] [c d]]"},
		{"a b", "5,9", "", "[[a b]]"},
		{"z a:z b:z", "1,2", "", "[[z] [a] [b]]"},
		{"z y a:z b:z", "", "b", "[[z b] [y a]]"},
		{"a b c d", "3,75%", "d", "[[d] [a b] [c]]"},
		{"a b c d", "1,50%", "d", "[[d] [a] [b c]]"},
		{"ao b:ao c d:c", "1,2", "", "[[c] [d] [ao b]]"},
	} {
		p := layered(c.nodes)
		p.Settings = plan.Settings{WaveFlags: plan.WaveFlags{Waves: c.sizes, Canary: plan.Selectors{c.canary}}}
		if got := fmt.Sprint(p.Waves()); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

// TestTheScriptKeepsToGosWaves runs random hives, whose nodes must start in the waves that a plan shows.
func TestTheScriptKeepsToGosWaves(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dice := rand.New(rand.NewPCG(seed, 0))
			var names, nodes []string
			for _, number := range dice.Perm(7) {
				after := slices.DeleteFunc(slices.Clone(names), func(string) bool { return dice.IntN(4) > 0 })
				names = append(names, fmt.Sprint("n", number, []string{"", "", "", "o"}[dice.IntN(4)]))
				nodes = append(nodes, names[len(names)-1]+":"+strings.Join(after, ","))
			}
			p := layered(strings.Join(nodes, " "))
			p.Settings.Waves, p.Settings.Eager = []string{"1,25%,100%", "2,5", "50%", ""}[seed%4], seed%5 == 0
			if seed%4 == 3 || seed%3 == 0 {
				p.Settings.Canary = plan.Selectors{names[dice.IntN(len(names))]}
			}
			run := runAltered(t, shells[seed/4], p, actOut, nil)
			shown := func(text string) []string {
				return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.HasPrefix(line, "Wave ") || !strings.Contains(line, ":") })
			}
			if diff := cmp.Diff(shown(p.Text(false)), shown(run.stderr)); diff != "" || run.exit != 0 {
				t.Fatalf("%q exits %d (-plan +script):\n%s%s", nodes, run.exit, diff, run.stderr)
			}
			trace, ended := strings.Fields(string(run.file(t, "trace"))), -1
			for _, wave := range p.Waves() {
				earlier := ended
				for _, name := range wave {
					start := slices.Index(trace, "+"+name)
					if start < earlier || slices.ContainsFunc(p.Nodes[name].After, func(awaited string) bool { return slices.Index(trace, "-"+awaited) > start }) {
						t.Errorf("%q: %s starts too soon in %q", nodes, name, trace)
					}
					ended = max(ended, slices.Index(trace, "-"+name))
				}
			}
		})
	}
}

func TestGoAndTheScriptRefuseTheSameWaves(t *testing.T) {
	p := layered("a b")
	waves := func(sizes string) plan.WaveFlags { return plan.WaveFlags{Waves: sizes} }
	for _, s := range []plan.Settings{
		{WaveFlags: waves("0")}, {WaveFlags: waves("2,1")}, {WaveFlags: waves("1,,2")}, {WaveFlags: waves("1,")}, {WaveFlags: waves("101%")}, {WaveFlags: waves("100%,7")}, {WaveFlags: waves("50%,50%")}, {WaveFlags: waves("01")}, {WaveFlags: waves("1 2")}, {WaveFlags: waves("%")},
		{WaveFlags: waves("1"), Soak: "10"}, {WaveFlags: waves("1"), Soak: "0s"}, {WaveFlags: waves("1"), Soak: "1.5h"}, {WaveFlags: waves("1"), Soak: "10000s"}, {WaveFlags: waves("1"), Soak: "m"}, {Soak: "1s"},
		{Goal: "push", WaveFlags: waves("1")}, {Goal: "keys", RollbackOnFailure: true}, {NoKeys: true, PruneKeys: true},
	} {
		err := s.Validate()
		run := runAltered(t, "sh", p, actOut, nil, s.Args()...)
		if problem, _, _ := strings.Cut(fmt.Sprint(err), "\n"); err == nil || run.exit != 2 || !strings.HasPrefix(run.stderr, "error: "+problem+"\n") {
			t.Errorf("%q: Go says %v, and the script exits %d with %q", s.Args(), err, run.exit, run.stderr)
		}
	}
}
