package bundle

import (
	"os"
	"testing"
)

func TestAManifestOfVersion1StillReads(t *testing.T) {
	const (
		old   = "/nix/store/0c0f8cqk0dnk3m5q6k0w9zqhvz1p0a1b-glibc-2.42"
		added = "/nix/store/9zqhvz1p0a1b0c0f8cqk0dnk3m5q6k0w-nginx-1.28"
		other = "/nix/store/3m5q6k0w9zqhvz1p0a1b0c0f8cqk0dnk-nginx-1.28"
	)
	stored, err := os.ReadFile("testdata/v1.manifest")
	if written := manifestOf([]string{added, old}, Base{name: "january", hashes: map[string]bool{hashOf(old): true}}); err != nil || string(written) != string(stored) {
		t.Errorf("%v; got:\n%s", err, written)
	}
	base, err := ReadBase(t.Context(), "testdata/v1.manifest")
	if err != nil || !base.has(old) || !base.has(added) || base.has(other) {
		t.Errorf("got %+v, %v", base, err)
	}
}
