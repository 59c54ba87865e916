package nix_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"waggle/nixeval/nixtest"
)

var update = flag.Bool("update", false, "write the vendor hash into package.nix")

// The hash changes with go.mod, and with the set of packages that any file imports.
func TestVendorHash(t *testing.T) {
	vendor := filepath.Join(nixtest.TempDir(t), "vendor")
	goTool(t, "mod", "vendor", "-o", vendor)
	nixtest.Isolate(t)
	want := nixtest.Run(t, "", "nix", "--extra-experimental-features", "nix-command", "hash", "path", vendor)

	text, err := os.ReadFile("package.nix")
	if err != nil {
		t.Fatal(err)
	}
	at := regexp.MustCompile(`vendorHash = "([^"]*)"`).FindSubmatchIndex(text)
	if at == nil {
		t.Fatal("package.nix sets no vendorHash")
	}
	before, got, after := string(text[:at[2]]), string(text[at[2]:at[3]]), string(text[at[3]:])
	if *update {
		nixtest.Write(t, ".", map[string]string{"package.nix": before + want + after})
	} else if got != want {
		t.Errorf("package.nix has the vendorHash %s, not %s\nrun: go test ./nix -run TestVendorHash -update", got, want)
	}
}
