package codegen

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

// The golden file holds only the plan's own part, since the rest is the runtime.
func TestAPlanOfVersion1Compiles(t *testing.T) {
	data, err := os.ReadFile("../plan/testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	script, err := Script(p, Options{})
	if err != nil {
		t.Fatal(err)
	}
	own, _, _ := strings.Cut(string(script), endOfHive)
	got := regexp.MustCompile(`\(runtime \w+\)`).ReplaceAllString(own, "(runtime ...)") + endOfHive
	if *update {
		if err := os.WriteFile("testdata/v1.txt", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("testdata/v1.txt")
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%v (-want +got); -update rewrites it:\n%s", err, diff)
	}
}

const endOfHive = "\nEND-OF-HIVE\n}\n"

var update = flag.Bool("update", false, "rewrite the golden file")

func TestSizeIsLinearInTheHive(t *testing.T) {
	size := func(nodes int) int {
		h := hive.Hive{Nodes: map[string]hive.Node{}}
		var names []string
		for i := range nodes {
			names = append(names, fmt.Sprintf("n%04d", i))
		}
		for i, name := range names {
			n := hive.Node{Name: name, TargetHost: "host", RebootTimeout: 1, ActivationTimeout: 1, HealthTimeout: 1, Rollback: hive.Rollback{Timeout: 1}}
			if n.Tags = []string{"first"}; i%2 == 1 {
				n.Tags, n.DependsOn = nil, []string{"@first"}
			}
			if i == 0 {
				// One node may declare a limit whose selector names them all.
				n.MaxUnavailable = map[string]int{strings.Join(names, ","): 1}
			}
			h.Names, h.Nodes[n.Name] = append(h.Names, n.Name), n
		}
		g, err := graph.Resolve(h)
		if err != nil {
			t.Fatal(err)
		}
		script, err := Script(plan.New(plan.Input{Hive: h, Graph: g, Order: g.Order(h.Names, false)}), Options{})
		if err != nil {
			t.Fatal(err)
		}
		return len(script)
	}
	// At these sizes, every count in the opening comment has four digits.
	if small, middle, large := size(2010), size(3010), size(4010); large-middle != middle-small {
		t.Errorf("a thousand nodes add %d bytes, and the next thousand %d", middle-small, large-middle)
	}
}
