package hive

import (
	"fmt"
	"testing"
)

func TestOnlyACloseWordIsSuggested(t *testing.T) {
	known := []string{"--on", "--force", "--dry-run", "@web", "db", "a", "münchen"}
	for typed, want := range map[string]string{
		"--frce": "--force", "--dry": "--dry-run", "-on": "--on", "web": "@web", "bd": "db", "munchen": "münchen",
		"--since": "", "--json": "", "--foo": "", "--d": "", "6463": "", "x": "", "lx": "",
	} {
		if want != "" {
			want = fmt.Sprintf("did you mean %q?", want)
		}
		if got := DidYouMean(typed, known); got != want {
			t.Errorf("%s gets %q, want %q", typed, got, want)
		}
	}
}
