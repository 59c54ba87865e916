package recording

import (
	"fmt"
	"html"
	"strings"
	"time"
	"unicode/utf8"
)

// The sizes are in pixels, for a monospace font of 14.
const (
	rowHeight   = 18
	columnWidth = 8.5
	margin      = 14
	// pause holds the last frame before the animation starts again.
	pause = 6 * time.Second
)

var looks = map[string]string{"1": ` fill="#ffffff" font-weight="bold"`, "36": ` fill="#56d4dd"`}

// A showing is the time for which a line stands on a row.
type showing struct {
	line
	row      int
	from, to time.Duration
}

func showingsOf(frames []frame, end time.Duration) []showing {
	var all []showing
	for index, f := range frames {
		for row, l := range f.lines {
			if l.text == "" || index > 0 && frames[index-1].has(row, l) {
				continue
			}
			s := showing{l, row, f.at, end}
			for _, later := range frames[index:] {
				if !later.has(row, l) {
					s.to = later.at
					break
				}
			}
			all = append(all, s)
		}
	}
	return all
}

func (f frame) has(row int, l line) bool { return row < len(f.lines) && f.lines[row] == l }

// animate gives an SVG that needs no script or font file. Where it is not animated, it shows the last frame.
func animate(title string, frames []frame) string {
	end := frames[len(frames)-1].at + pause
	var body strings.Builder
	rows, columns := 0, 0
	for _, s := range showingsOf(frames, end) {
		rows, columns = max(rows, s.row+1), max(columns, utf8.RuneCountInString(s.text))
		attributes, values := looks[s.style], "hidden;visible;visible"
		if s.to < end {
			attributes, values = attributes+` visibility="hidden"`, "hidden;visible;hidden"
		}
		fmt.Fprintf(&body, `<text x="%d" y="%d"%s>%s<animate attributeName="visibility" calcMode="discrete" values="%s" keyTimes="0;%.4f;%.4f" dur="%.1fs" repeatCount="indefinite"/></text>`+"\n",
			margin, margin+(s.row+1)*rowHeight-4, attributes, html.EscapeString(s.text),
			values, s.from.Seconds()/end.Seconds(), s.to.Seconds()/end.Seconds(), end.Seconds())
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%[2]d" viewBox="0 0 %.0[1]f %[2]d" xml:space="preserve"
 font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#c9d1d9">
<title>%[3]s</title>
<style>text { white-space: pre }</style>
<rect width="100%%" height="100%%" rx="6" fill="#161b22"/>
%[4]s</svg>
`, 2*margin+float64(columns)*columnWidth, 2*margin+rows*rowHeight, html.EscapeString(title), body.String())
}
