package lab_test

import (
	"testing"

	"waggle/tests/lab"
)

func TestWatchAndHold(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	h := l.Host(lab.Spec{Name: "web"})
	h.Watch("/tmp/file")
	gate := l.Hold(func(e lab.Event) bool { return e.Text == "held" })

	p := h.Start(lab.Cmd{Args: []string{"sh", "-ec", "printf one >/tmp/file; lab-note held; printf two >/tmp/file; lab-note held; lab-note last"}})
	gate.Await(1)
	h.Note("meanwhile")
	gate.Open()
	p.Wait().Expect(0)

	l.AssertOrder(
		lab.Event{Kind: lab.Changed, Action: lab.RunningLink, Text: h.Initial},
		lab.Event{Kind: lab.Changed, Action: "/tmp/file", Text: "one"},
		lab.Event{Text: "held"},
		lab.Event{Text: "meanwhile"},
		lab.Event{Kind: lab.Changed, Action: "/tmp/file", Text: "two"},
		lab.Event{Text: "last"},
	)
	if got := gate.Arrivals(); got != 1 {
		t.Errorf("%d came to the gate, want only the first", got)
	}
}
