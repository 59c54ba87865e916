package codegen

import (
	"flag"
	"fmt"
	"os"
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
	got, _, _ := strings.Cut(string(script), "\n# ---- ")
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

var update = flag.Bool("update", false, "rewrite the golden file")

func TestSizeIsLinearInTheHive(t *testing.T) {
	size := func(nodes int) int {
		h := hive.Hive{Nodes: map[string]hive.Node{}}
		for i := range nodes {
			n := hive.Node{Name: fmt.Sprintf("n%04d", i), TargetHost: "host", RebootTimeout: 1, ActivationTimeout: 1, HealthTimeout: 1, Rollback: hive.Rollback{Timeout: 1}}
			if n.Tags = []string{"first"}; i%2 == 1 {
				n.Tags, n.DependsOn = nil, []string{"@first"}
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
	if small, middle, large := size(10), size(1010), size(2010); large-middle != middle-small {
		t.Errorf("a thousand nodes add %d bytes, and the next thousand %d", middle-small, large-middle)
	}
}
