package checkin

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"waggle/codegen"
	"waggle/graph"
	"waggle/plan"
)

func TestCheckShowsEverySettingBeforeAnyStorePath(t *testing.T) {
	const nodes = 100
	target := Target{Script: filepath.Join(t.TempDir(), "deploy.sh")}
	compile := func(number int) Compiled {
		p := plan.Plan{Nodes: map[string]plan.Node{}, Limits: []graph.Limit{{Name: "@etcd", Max: number}}}
		for i := range nodes {
			p.Nodes[fmt.Sprint("n", i)] = plan.Node{System: fmt.Sprintf("/nix/store/%032d-system", number), HealthTimeout: number}
		}
		compiled, err := target.Compile(p, codegen.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return compiled
	}
	if err := compile(1).Write(); err != nil {
		t.Fatal(err)
	}
	for ignoreSystems, rest := range map[bool]string{
		false: `Store paths:\n- node n0: system /nix/store/0+1-system\n(.*\n){39}\.\.\. and 160 lines more\n`, true: "",
	} {
		var out strings.Builder
		current, err := compile(2).Check(&out, ignoreSystems)
		want := regexp.MustCompile(`^Settings:\n(.*\n)+-  most 1\n\+  most 2\n( .*\n)+` + rest + `.* is out of date.*\n$`)
		if err != nil || current || !want.MatchString(out.String()) || strings.Count(out.String(), "\n+  health-timeout 2") != nodes {
			t.Errorf("got %v, %v:\n%s", current, err, &out)
		}
	}
}
