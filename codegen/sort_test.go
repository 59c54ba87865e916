package codegen

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"waggle/tests/awktest"
)

func TestAwkSortsTextsByTheirBytes(t *testing.T) {
	program := runtimeSource(t, "decide/sort.awk") + `{ list[NR] = $0 } END { sort_texts(list, NR); for (at = 1; at <= NR; at++) print list[at] }`
	rapid.Check(t, func(t *rapid.T) {
		// Versions that look like numbers are texts too.
		texts := rapid.SliceOf(rapid.SampledFrom([]string{"10", "9", "1.10", "1.1", "1e3", "a", "B", "a b", "a-b", "é"})).Draw(t, "texts")
		awk := strings.Fields(rapid.SampledFrom(awktest.Commands()).Draw(t, "awk"))
		command := exec.Command(awk[0], append(awk[1:], program)...)
		command.Env = append(command.Environ(), "LC_ALL=C")
		command.Stdin = strings.NewReader(strings.Join(append(slices.Clone(texts), ""), "\n"))
		output, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		slices.Sort(texts)
		if diff := cmp.Diff(strings.Join(append(texts, ""), "\n"), string(output)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", awk, diff)
		}
	})
}
