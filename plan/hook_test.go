package plan

import (
	"strings"
	"testing"

	"waggle/hive"
)

func TestAHookIsNamedByItsScript(t *testing.T) {
	const stored = "/nix/store/0123456789abcdfghijklmnpqrsvwxyz-"
	for command, want := range map[string]string{
		"kubectl|drain|web-1":                 "kubectl",
		"sh|./hooks/drain.sh|web":             "drain.sh",
		"/bin/sh|-e|" + stored + "drain.sh":   "drain.sh",
		stored + "lb/bin/drain|-c|x":          "drain",
		"env|A=b|python3|-u|drain.py":         "drain.py",
		"sh|-ec|" + stored + "lb/bin/lb\noff": `"lb off"`,
		"perl|-e|exit 1":                      `"exit 1"`,
		"sh|-c|" + strings.Repeat("é", 41):    `"` + strings.Repeat("é", 40) + `..."`,
		"./a\x1b[J":                           `"a\x1b[J"`,
		"sh":                                  "sh",
	} {
		var hook Hook
		for word := range strings.SplitSeq(command, "|") {
			hook.Command = append(hook.Command, hive.Arg{word})
		}
		if got := hook.Label(); got != want {
			t.Errorf("%q is named %s, want %s", command, got, want)
		}
	}
}
