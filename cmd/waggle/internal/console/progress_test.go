package console

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"

	"waggle/cmd/waggle/internal/events"
)

func TestTheLiveViewPassesOnOnlyText(t *testing.T) {
	got, err := io.ReadAll(asText(iotest.OneByteReader(strings.NewReader("web\t蜂 caf\xe9 \x1b[2J\u009b\r\n"))))
	if want := "web\t蜂 caf\uFFFD \uFFFD[2J\uFFFD\r\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTheLiveViewShowsACopy(t *testing.T) {
	var p progress
	start := time.Unix(0, 0)
	for _, c := range []struct {
		event events.Event
		want  string
	}{
		{events.Event{Event: "copy", Node: "db", Bytes: 1 << 20, Total: 2 << 20, Seconds: 1}, "  db  push        0s  1.0 of 2.0 MiB, 1.0 MiB/s"},
		{events.Event{Event: "step", Node: "web", Step: "copy"}, "  web  copy        0s"},
		{events.Event{Event: "copy", Node: "web", Bytes: 6 << 20, Total: 80 << 20, Seconds: 4}, "  web  copy        0s  6.0 of 80.0 MiB, 1.5 MiB/s"},
		{events.Event{Event: "step", Node: "web", Step: "lock"}, "  web  lock        0s"},
	} {
		p.take(c.event, start)
		if diff := cmp.Diff([]string{c.want}, p.lines(5, start)[1:]); diff != "" {
			t.Errorf("after %+v (-want +got):\n%s", c.event, diff)
		}
	}
}

func TestTheLiveViewShowsWaves(t *testing.T) {
	var p progress
	start := time.Unix(0, 0)
	ended := func(status string) events.Event {
		e := events.Event{Event: "end", Node: "a"}
		e.Result.Status = status
		return e
	}
	p.take(events.Event{Event: "start", Layers: [][]string{{"a", "b"}}, Waves: [][]string{{"a"}, {"b"}}}, start)
	for _, c := range []struct {
		news []events.Event
		want string
	}{
		{[]events.Event{{Event: "wave", Wave: 1}, {Event: "step", Node: "a"}}, "Wave 1/2  Layer 1/1  0 done, 0 failed, 0 skipped, 1 waiting  1m0s"},
		{[]events.Event{ended("done"), {Event: "soak", Seconds: 600}}, "Wave 1/2  soaking, 9m0s left  1 done, 0 failed, 0 skipped, 1 waiting  1m0s"},
		{[]events.Event{ended("failed")}, "Wave 1/2  soaking, 9m0s left  0 done, 1 failed, 0 skipped, 1 waiting  1m0s"},
		{[]events.Event{{Event: "soaked"}}, ""},
		{[]events.Event{{Event: "start", Layers: [][]string{{"a"}}, Rollback: true}, {Event: "step", Node: "a"}}, "Rollback  Layer 1/1  0 done, 0 failed, 0 skipped, 0 waiting  1m0s"},
	} {
		for _, e := range c.news {
			p.take(e, start)
		}
		if got := append(p.lines(5, start.Add(time.Minute)), "")[0]; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTheLiveViewFitsFiveHundredNodes(t *testing.T) {
	start, layers := time.Unix(0, 0), [][]string{{"router"}, {strings.Repeat("蜂", 60), "a\x1b[2Jb"}}
	for i := range 497 {
		layers[1] = append(layers[1], fmt.Sprint("web-", i))
	}
	var p progress
	end := func(node, status string) {
		e := events.Event{Event: "end", Node: node}
		e.Result.Status = status
		p.take(e, start)
	}
	p.take(events.Event{Event: "start", Layers: layers}, start)
	if lines := p.lines(5, start); lines != nil {
		t.Errorf("before the first step, where --confirm asks, the view is %q", lines)
	}
	end("router", "unchanged")
	for _, node := range layers[1][:400] {
		p.take(events.Event{Event: "step", Node: node, Step: "copy"}, start)
	}
	p.take(events.Event{Event: "step", Node: "web-1", Step: "activate"}, start.Add(time.Second))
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
