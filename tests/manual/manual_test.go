// Package manual holds the README and docs/ to what Waggle does.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// pages gives the text of each page, by its path in the checkout.
func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for name := range strings.FieldsSeq(nixtest.Run(t, lab.Source(), "sh", "-c", "ls README.md docs/*.md examples/*/*.md")) {
		texts[name] = page(t, name)
	}
	return texts
}

func blocks(text, language string) []string {
	var found []string
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if block[1] == language {
			found = append(found, block[2])
		}
	}
	return found
}

// ownFleet lists the pages that have a fleet and a test of their own.
var ownFleet = []string{"README.md", "docs/walkthrough.md", "docs/recipes.md"}

// TestSessions runs the commands of every other page on the zones fleet, whose last commit brings a kernel and a package.
func TestSessions(t *testing.T) {
	t.Parallel()
	for name, text := range pages(t) {
		if len(blocks(text, "console")) == 0 || slices.Contains(ownFleet, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			f, _ := fixture.NewZones(t)
			f.Deployer.Commit()
			f.SetSystem(lab.System{Kernel: "6.12"}, "zone-a-router")
			f.SetSystem(lab.System{Packages: []string{"nginx-1.28"}}, "zone-a-server")
			f.Deployer.Commit()
			reader{f, t, name}.follow(text)
		})
	}
}

// TestNixBlocks checks a block that is a hive or a module, and parses any other.
func TestNixBlocks(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	d := l.Deployer
	nixtest.Nixpkgs(t, d.Path("nixpkgs"))
	d.Sh("for module in common db backup; do echo '{ }' >$module.nix; done")
	parse := []string{"nix-instantiate", "--parse", "hive.nix"}
	const scope = `let nixpkgs = ./nixpkgs; someDerivation = null; waggle = null; self = null; in `
	for name, text := range pages(t) {
		for _, block := range blocks(text, "nix") {
			command := []string{"sh", "-c", `NIX_PATH=nixpkgs=$PWD/nixpkgs "$0" check`, l.WagglePath()}
			switch {
			case fileName.MatchString(block) && slices.Contains(ownFleet, name):
				continue // The page's own test deploys it.
			case strings.Contains(block, "\n  deployment"):
				block = `{ meta.nixpkgs = import nixpkgs { overlays = [ (_: _: { etcd = "/etcd"; }) ]; };
					node = { imports = [ (` + block + `) ]; }; router.deployment.tags = [ "routers" ]; zone-a-router = { }; }`
			case strings.HasSuffix(block, ";\n"):
				command, block = parse, "{"+block+"}"
			case !strings.HasPrefix(block, "{\n"):
				command, block = parse, "["+block+"]"
			}
			d.WriteFile("hive.nix", scope+block)
			if result := d.Run(command...); result.Exit != 0 {
				t.Errorf("%s:\n%s\n%s", name, block, result.Output())
			}
		}
	}
}

// maxWords bounds the users' manual, as wc -w counts. A new feature makes its room by cutting.
const maxWords = 28000

func TestTheManualStaysShort(t *testing.T) {
	forContributors := []string{"docs/architecture.md", "docs/testing.md", "docs/performance.md"}
	words := 0
	for name, text := range pages(t) {
		if !strings.HasPrefix(name, "examples/") && !slices.Contains(forContributors, name) {
			words += len(strings.Fields(text))
		}
	}
	if words > maxWords {
		t.Errorf("the users' manual has %d words, and may have %d", words, maxWords)
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	all := pages(t)
	for name, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			if _, err := os.Stat(filepath.Join(lab.Source(), target)); err != nil || link[2] != "" && !slices.Contains(anchors(all[target]), link[2]) {
				t.Errorf("%s: %s leads nowhere", name, link[0])
			}
		}
	}
}

func anchors(text string) []string {
	var found []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.NewReplacer(" ", "-", "`", "").Replace(strings.ToLower(heading[1])))
	}
	return found
}
