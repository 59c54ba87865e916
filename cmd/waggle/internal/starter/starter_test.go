package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waggle/nixeval"
	"waggle/nixeval/nixtest"
)

// systems has a node with no deployment options, one with Colmena's, and one with all.
const systems = `let system = modules: import (nixpkgs + "/nixos/lib/eval-config.nix") { system = "x86_64-linux"; inherit modules; }; in {
	bare = system [ ]; shared = system [ ./modules/shared.nix ]; whole = system [ ./modules ];
}`

func TestWithTheModuleSystem(t *testing.T) {
	nixtest.Isolate(t)
	nixpkgs := filepath.Join(nixtest.TempDir(t), "nixpkgs")
	nixtest.Nixpkgs(t, nixpkgs)
	nixtest.Write(t, nixpkgs, map[string]string{"flake.nix": "{ outputs = _: { }; }"})

	first, flake, file := nixtest.TempDir(t), nixtest.TempDir(t), nixtest.TempDir(t)
	_, err := Write(first)
	must(t, err)
	if text, err := os.ReadFile(filepath.Join(first, "flake.nix")); err != nil || strings.Contains(strings.ToLower(string(text)), "waggle") {
		t.Errorf("the first flake should need no input but nixpkgs (%v):\n%s", err, text)
	}
	for _, dir := range []string{flake, file} {
		must(t, os.CopyFS(dir, os.DirFS(filepath.Join(nixtest.Checkout(), "nix"))))
	}
	nixtest.Write(t, flake, map[string]string{"flake.nix": `{ outputs = { nixpkgs, ... }: { nixosConfigurations = ` + systems + `; }; inputs.nixpkgs.url = "nixpkgs"; }`})
	nixtest.Write(t, file, map[string]string{"hive.nix": `let nixpkgs = /. + "` + nixpkgs + `"; in ` + systems})

	overridden := nixeval.Options{OverrideInputs: [][2]string{{"nixpkgs", "path:" + nixpkgs}}}
	for name, c := range map[string]struct {
		dir      string
		options  nixeval.Options
		want     []string
		unwanted string
	}{
		"the first flake": {first, overridden, []string{"server  root@10.0.0.2, through router, after @routers\n"}, "Add "},
		"a flake": {flake, overridden, []string{
			"inputs.waggle.url",
			"of bare. It declares Waggle's options:\n\n  waggle.nixosModules.default\n",
			"of shared. It declares Waggle's options:\n\n  waggle.nixosModules.colmena\n",
		}, "/nix/modules"},
		"a hive.nix": {file, nixeval.Options{}, []string{"/nix/modules/default.nix", "/nix/modules/added.nix"}, "inputs"},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := nixeval.Open(t.Context(), c.dir, c.options)
			must(t, err)
			defer func() { must(t, e.Close()) }()
			text, err := Describe(t.Context(), e)
			must(t, err)
			for _, part := range c.want {
				if !strings.Contains(text, part) {
					t.Errorf("%q is missing from:\n%s", part, text)
				}
			}
			if strings.Contains(text, c.unwanted) {
				t.Errorf("%q is in:\n%s", c.unwanted, text)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
