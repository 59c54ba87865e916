package nix_test

import (
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"waggle/nixeval"
	"waggle/nixeval/nixtest"
)

func TestLockFileIsCurrent(t *testing.T) {
	nixtest.Isolate(t)
	_, err := nix("", "flake", "metadata", "--no-update-lock-file", publish(t))
	must(t, err)
}

func TestTemplateIsAHive(t *testing.T) {
	nixtest.Isolate(t)
	waggle, dir, nixpkgs := publish(t), nixtest.TempDir(t), filepath.Join(nixtest.TempDir(t), "nixpkgs")
	nixtest.Nixpkgs(t, nixpkgs)
	nixtest.Write(t, nixpkgs, map[string]string{"flake.nix": "{ outputs = _: { }; }"})
	for _, command := range [][]string{
		{"flake", "init", "--template", waggle},
		{"flake", "lock", "--override-input", "waggle", waggle, "--override-input", "nixpkgs", "path:" + nixpkgs},
	} {
		_, err := nix(dir, command...)
		must(t, err)
	}

	// The stand-in for the user's nixpkgs has no Go at all.
	lock := gjson.Parse(read(t, filepath.Join(dir, "flake.lock")))
	builtWith := lock.Get("nodes." + lock.Get("nodes.waggle.inputs.nixpkgs").Str + ".locked.rev").Str
	equal(t, gjson.Get(read(t, "../flake.lock"), "nodes.nixpkgs.locked.rev").Str, builtWith)

	e, err := nixeval.Open(t.Context(), dir, nixeval.Options{})
	must(t, err)
	defer func() { must(t, e.Close()) }()
	nodes, err := e.Nodes(t.Context(), []string{"router", "server"})
	must(t, err)
	equal(t, []string{"routers"}, nodes["router"].Tags)
	equal(t, []string{"@routers"}, nodes["server"].DependsOn)
	must(t, nodes["server"].Validate())
}
