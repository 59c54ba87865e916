package codegen

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAFewAbsentPathsAreNamedAndTheRestCounted(t *testing.T) {
	const lacksAll = `secure_store() {
	for lacking in $(cat lacking); do say "/nix/store/$lacking system $lacking"; done >"$work/needs"
	cut -d ' ' -f 1 "$work/needs" >"$work/absent"
	refuse_absent
}
`
	const named = `error: a: its system /nix/store/a is not in this machine's store
error: b: its system /nix/store/b is not in this machine's store
error: c: its system /nix/store/c is not in this machine's store
`
	const hint = "hint: in the hive that this script was compiled from, run: waggle build --on "
	for lacking, want := range map[string]string{
		"a b c":     named + hint + "'a,b,c'\n",
		"a b c d":   named + "error: 1 more path is not there either\n" + hint + "'a,b,c,d'\n",
		"a b c d e": named + "error: 2 more paths are not there either\n" + hint + "'a,b,c,d,e'\n",
	} {
		run := runAltered(t, "sh", layered("a b c d e"), lacksAll, map[string]string{"lacking": lacking})
		if diff := cmp.Diff(want, run.stderr); diff != "" || run.exit != 2 {
			t.Errorf("exit %d (-want +got):\n%s", run.exit, diff)
		}
	}
}
