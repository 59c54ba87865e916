// Package console draws on standard error: notes, errors, and the live view of a run.
package console

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"waggle/cmd/waggle/internal/problems"
)

// The colours, as SGR parameters.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
	cyan   = "36"
)

const frameTime = 100 * time.Millisecond

// A Console is standard error. On a terminal it keeps a few lines of status
// below all that is written to it.
type Console struct {
	interactive bool
	color       bool

	lock sync.Mutex
	// status gives the lines to show, of which there is room for height.
	status func(height int) []string
	// drawn counts the lines of status on the screen.
	drawn int
	// midLine is set while a line is unfinished, as a prompt is.
	midLine bool
	// detail follows the name of the phase.
	detail  string
	ticking sync.Once
}

// New looks at what standard error is.
func New() *Console {
	c := &Console{interactive: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" && os.Getenv("CI") == ""}
	c.ChooseColor("auto")
	return c
}

func (c *Console) ChooseColor(when string) {
	c.color = when == "always" || when == "auto" && c.interactive && os.Getenv("NO_COLOR") == ""
}

func (c *Console) paint(color, text string) string {
	if !c.color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// Write never fails: a log that cannot be written is no reason to stop.
func (c *Console) Write(text []byte) (int, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.redraw(text)
	return len(text), nil
}

// redraw puts text in the place of the status, and the status below it, in one
// write so that the screen does not flicker.
func (c *Console) redraw(text []byte) {
	var b bytes.Buffer
	if c.drawn > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA\x1b[J", c.drawn)
	}
	b.Write(text)
	if c.drawn = 0; len(text) > 0 {
		c.midLine = text[len(text)-1] != '\n'
	}
	if c.status != nil && !c.midLine {
		width, height, err := term.GetSize(int(os.Stderr.Fd()))
		if err != nil || width == 0 {
			width, height = 80, 24
		}
		// A line that wrapped would throw off the count.
		for index, line := range c.status(max(2, height/2)) {
			color := cyan
			if index == 0 {
				color = bold
			}
			b.WriteString(c.paint(color, runewidth.Truncate(line, width-1, "...")) + "\n")
			c.drawn++
		}
	}
	if b.Len() > 0 {
		_, _ = os.Stderr.Write(b.Bytes())
	}
}

func (c *Console) show(status func(height int) []string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.status = status
	c.redraw(nil)
	c.ticking.Do(func() {
		go func() {
			for range time.Tick(frameTime) {
				_, _ = c.Write(nil)
			}
		}()
	})
}

// Begin announces a phase, which lasts until the next or until End.
func (c *Console) Begin(phase string) {
	if !c.interactive {
		fmt.Fprintln(c, phase)
		return
	}
	started := time.Now()
	c.setDetail("")
	c.show(func(int) []string { return []string{phase + "  " + elapsed(started, time.Now()) + c.detail} })
}

// ShowBuilds adds the state of a build to the phase's line.
func (c *Console) ShowBuilds(built, total int, current string) {
	c.setDetail(strings.TrimRight(fmt.Sprintf("  %d of %d built  %s", built, total, current), " "))
}

func (c *Console) setDetail(text string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.detail = text
}

func (c *Console) End() {
	if c.interactive {
		c.show(nil)
	}
}

func elapsed(from, to time.Time) string { return to.Sub(from).Truncate(time.Second).String() }

func (c *Console) Note(text string) { c.label(faint, "note", text) }
func (c *Console) Warn(text string) { c.label(yellow, "warning", text) }

func (c *Console) Fail(err error) {
	c.End()
	for _, problem := range problems.In(err) {
		c.label(red, "error", problem.Error())
	}
}

func (c *Console) label(color, label, text string) {
	text = strings.ReplaceAll(text, "\nhint:", "\n"+c.paint(cyan, "hint:"))
	fmt.Fprintln(c, c.paint(color, label+":"), text)
}

// Count gives a number of things, in the singular or the plural.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Interactive reports whether there is a terminal to draw on.
func (c *Console) Interactive() bool { return c.interactive }
