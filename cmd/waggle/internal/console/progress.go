package console

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"waggle/cmd/waggle/internal/events"
	"waggle/hive"
)

// progress is the live view of a run, made from the script's events.
type progress struct {
	layerOf map[string]int
	layers  int
	started time.Time
	// active holds the nodes under way, the earliest first.
	active []activity
	// ended holds how each node has ended. A soak may turn one that was done into a failure.
	ended       map[string]string
	wave, waves int
	// soakEnd is when the soak that is under way will be over.
	soakEnd              time.Time
	isRollback, finished bool
}

const pushing = "push"

type activity struct {
	node, step string
	since      time.Time
	// copied tells how far the step's copy has come.
	copied string
}

func (p *progress) take(e events.Event, now time.Time) {
	if e.Event != "copy" {
		p.active = slices.DeleteFunc(p.active, func(a activity) bool { return a.step == pushing })
	}
	at := slices.IndexFunc(p.active, func(a activity) bool { return a.node == e.Node })
	switch e.Event {
	case "start":
		*p = progress{layerOf: map[string]int{}, ended: map[string]string{}, layers: len(e.Layers), waves: len(e.Waves), isRollback: e.Rollback}
		for index, layer := range e.Layers {
			for _, node := range layer {
				p.layerOf[node] = index + 1
			}
		}
	case "step":
		if p.started.IsZero() {
			p.started = now
		}
		if at < 0 {
			p.active = append(p.active, activity{node: e.Node, step: e.Step, since: now})
		} else {
			p.active[at].step, p.active[at].copied = e.Step, ""
		}
	case "copy":
		p.takeCopy(e, at, now)
	case "wait", "end":
		if at >= 0 {
			p.active = slices.Delete(p.active, at, at+1)
		}
		if e.Event == "end" {
			p.ended[e.Node] = e.Result.Status
		}
	case "wave":
		p.wave = e.Wave
	case "soak":
		p.soakEnd = now.Add(time.Duration(e.Seconds) * time.Second)
	case "soaked":
		p.soakEnd = time.Time{}
	case "finish":
		p.finished = true
	}
}

// takeCopy also shows a copy of --push-first, which is no step of the node's turn. The
// line of such a copy lasts until the first turn begins.
func (p *progress) takeCopy(e events.Event, at int, now time.Time) {
	if at < 0 {
		at, p.active = len(p.active), append(p.active, activity{node: e.Node, step: pushing, since: now})
		p.started = cmp.Or(p.started, now)
	}
	const mebibyte = 1 << 20
	p.active[at].copied = fmt.Sprintf("  %.1f of %.1f MiB, %.1f MiB/s", e.Bytes/mebibyte, e.Total/mebibyte, e.Bytes/mebibyte/max(e.Seconds, 1))
}

// heading gives the view's first line, for a run that is at that place.
func (p *progress) heading(place string, now time.Time) string {
	counts := map[string]int{}
	for _, status := range p.ended {
		counts[status]++
	}
	done, skipped := counts["done"]+counts["unchanged"], counts["skipped"]
	if p.isRollback {
		place = "Rollback  " + place
	} else if p.waves > 1 {
		place = fmt.Sprintf("Wave %d/%d  %s", p.wave, p.waves, place)
	}
	return fmt.Sprintf("%s  %d done, %d failed, %d skipped, %d waiting  %s",
		place, done, len(p.ended)-done-skipped, skipped, len(p.layerOf)-len(p.ended)-len(p.active), elapsed(p.started, now))
}

// lines gives at most height lines. It gives none while the terminal may be
// needed for a question: before the first step, and while a key is being read.
func (p *progress) lines(height int, now time.Time) []string {
	if !p.soakEnd.IsZero() {
		return []string{p.heading("soaking, "+max(0, p.soakEnd.Sub(now)).Round(time.Second).String()+" left", now)}
	}
	if p.finished || len(p.active) == 0 || slices.ContainsFunc(p.active, func(a activity) bool { return a.step == "read-keys" }) {
		return nil
	}
	shown := p.active
	if len(shown) > height-1 {
		shown = shown[:height-2]
	}
	layer, width := p.layers, 0
	for _, a := range p.active {
		layer = min(layer, p.layerOf[a.node])
	}
	for _, a := range shown {
		width = max(width, min(48, runewidth.StringWidth(hive.Printable(a.node))))
	}
	lines := []string{p.heading(fmt.Sprintf("Layer %d/%d", layer, p.layers), now)}
	for _, a := range shown {
		name := runewidth.FillRight(runewidth.Truncate(hive.Printable(a.node), width, "..."), width)
		lines = append(lines, fmt.Sprintf("  %s  %-10s  %s%s", name, hive.Printable(a.step), elapsed(a.since, now), a.copied))
	}
	if more := len(p.active) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

// asText replaces the bytes that are not UTF-8, and the characters that would steer
// the terminal, which would also throw off the view's count of its lines.
func asText(output io.Reader) io.Reader {
	return transform.NewReader(output, runes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}))
}

// Follow shows the progress of a script that is about to start, below its output.
func (c *Console) Follow(cmd *exec.Cmd, eventFile string) (stop func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = writer
	if term.IsTerminal(int(os.Stdout.Fd())) {
		cmd.Stdout = writer
	}
	var p progress
	log := events.Log{File: eventFile}
	c.show(func(height int) []string {
		// The view is a courtesy, so events that cannot be read only leave it behind.
		news, _ := log.Read()
		for _, e := range news {
			p.take(e, time.Now())
		}
		return p.lines(height, time.Now())
	})
	copied := make(chan struct{})
	go func() {
		_, _ = io.Copy(c, asText(reader))
		close(copied)
	}()
	return func() {
		// Something that a hook has left running may hold the pipe open.
		_, _ = writer.Close(), reader.SetReadDeadline(time.Now().Add(2*time.Second))
		<-copied
		_ = reader.Close()
		c.End()
	}, nil
}
