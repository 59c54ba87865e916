package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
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

// A console is standard error. On a terminal it keeps a few lines of status
// below all that is written to it.
type console struct {
	interactive bool
	color       bool

	lock sync.Mutex
	// status gives the lines to show, of which there is room for height.
	status func(height int) []string
	// drawn counts the lines of status on the screen.
	drawn int
	// midLine is set while a line is unfinished, as a prompt is.
	midLine bool
	ticking sync.Once
}

func newConsole() *console {
	c := &console{interactive: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" && os.Getenv("CI") == ""}
	c.chooseColor("auto")
	return c
}

func (c *console) chooseColor(when string) {
	c.color = when == "always" || when == "auto" && c.interactive && os.Getenv("NO_COLOR") == ""
}

func (c *console) paint(color, text string) string {
	if !c.color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// Write never fails: a log that cannot be written is no reason to stop.
func (c *console) Write(text []byte) (int, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.redraw(text)
	return len(text), nil
}

// redraw puts text in the place of the status, and the status below it, in one
// write so that the screen does not flicker.
func (c *console) redraw(text []byte) {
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

func (c *console) show(status func(height int) []string) {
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

// begin announces a phase, which lasts until the next or until end.
func (c *console) begin(phase string) {
	if !c.interactive {
		fmt.Fprintln(c, phase)
		return
	}
	started := time.Now()
	c.show(func(int) []string { return []string{phase + "  " + elapsed(started, time.Now())} })
}

func (c *console) end() {
	if c.interactive {
		c.show(nil)
	}
}

func elapsed(from, to time.Time) string { return to.Sub(from).Truncate(time.Second).String() }

func (c *console) note(text string) { c.label(faint, "note", text) }
func (c *console) warn(text string) { c.label(yellow, "warning", text) }

func (c *console) fail(err error) {
	c.end()
	for _, problem := range problemsIn(err) {
		c.label(red, "error", problem.Error())
	}
}

func (c *console) label(color, label, text string) {
	text = strings.ReplaceAll(text, "\nhint:", "\n"+c.paint(cyan, "hint:"))
	fmt.Fprintln(c, c.paint(color, label+":"), text)
}

// problemsIn takes apart what errors.Join has put together.
func problemsIn(err error) []error {
	joined, isJoined := err.(interface{ Unwrap() []error })
	if err == nil {
		return nil
	} else if !isJoined {
		return []error{err}
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, problemsIn(part)...)
	}
	return all
}
