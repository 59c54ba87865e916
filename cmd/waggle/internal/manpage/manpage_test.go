package manpage

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestTextIsNeverARequestAndFlagsAreDescribedOnce(t *testing.T) {
	type shared struct {
		Keep   bool `short:"k" help:".gcroots holds 'a\\b'."`
		Secret bool `hidden:""`
	}
	var cli struct {
		First  shared   `cmd:"" help:"One."`
		Second shared   `cmd:"" help:"Two."`
		Third  struct{} `cmd:"" hidden:""`
	}
	page := Render(kong.Must(&cli, kong.Name("tool"), kong.Description("Does it.\n\n  tool first")).Model, `v"1`)
	for part, want := range map[string]int{
		`.TH TOOL 1 "" "tool v\(dq1"`:           1,
		"\ntool \\- Does it\n":                  1,
		".nf\n  tool first\n.fi\n":              1,
		`.B "\-k, \-\-keep"`:                    1,
		"\n" + `\&.gcroots holds \(aqa\eb\(aq.`: 1,
		`As for first: \-\-keep.`:               1,
		"secret":                                0,
		"third":                                 0,
	} {
		if got := strings.Count(page, part); got != want {
			t.Errorf("%q stands %d times, not %d, in:\n%s", part, got, want, page)
		}
	}
}
