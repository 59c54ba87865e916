package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"
)

func TestTheLiveViewFitsFiveHundredNodes(t *testing.T) {
	start, layers := time.Unix(0, 0), [][]string{{"router"}, {strings.Repeat("蜂", 60), "a\x1b[2Jb"}}
	for i := range 497 {
		layers[1] = append(layers[1], fmt.Sprint("web-", i))
	}
	var p progress
	end := func(node, status string) {
		e := event{Event: "end", Node: node}
		e.Result.Status = status
		p.take(e, start)
	}
	p.take(event{Event: "start", Layers: layers}, start)
	if lines := p.lines(5, start); lines != nil {
		t.Errorf("before the first step, where --confirm asks, the view is %q", lines)
	}
	end("router", "unchanged")
	for _, node := range layers[1][:400] {
		p.take(event{Event: "step", Node: node, Step: "copy"}, start)
	}
	p.take(event{Event: "step", Node: "web-1", Step: "activate"}, start.Add(time.Second))
	end("web-0", "rolled-back")
	end("web-496", "skipped")

	got := p.lines(5, start.Add(75*time.Second))
	want := []string{
		"Layer 2/2  1 done, 1 failed, 1 skipped, 98 waiting  1m15s",
		"  " + strings.Repeat("蜂", 22) + "...   copy        1m15s",
		fmt.Sprintf("  %-48s  copy        1m15s", `"a\x1b[2Jb"`),
		fmt.Sprintf("  %-48s  activate    1m15s", "web-1"),
		"  and 396 more",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, line := range got {
		if runewidth.StringWidth(line) >= 80 {
			t.Errorf("%q is too wide", line)
		}
	}
}
