package manual

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// A reader does on a deployer what a page says.
type reader struct {
	*fixture.Fleet
	t    *testing.T
	page string
}

// section gives what stands under a heading of the second level.
func section(t *testing.T, text, heading string) string {
	t.Helper()
	_, rest, found := strings.Cut(text, "\n## "+heading+"\n")
	if !found {
		t.Fatalf("the page has no section %q", heading)
	}
	body, _, _ := strings.Cut(rest, "\n## ")
	return body
}

var (
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	fileName = regexp.MustCompile(`^# (\S+\.nix)\n`)
)

// follow saves each nix block whose first line names a file, and runs each console block.
func (r reader) follow(text string) {
	r.t.Helper()
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if name := fileName.FindStringSubmatch(block[2]); block[1] == "nix" && name != nil {
			r.Deployer.WriteFile(name[1], block[2])
		} else if block[1] == "console" {
			r.run(block[2])
		}
	}
}

// run runs a block's commands in turn. Each must print what the page shows for it, and must
// succeed unless the page goes on to show its status with echo $?.
func (r reader) run(session string) {
	r.t.Helper()
	var actual []string
	commands := strings.Split("\n"+session, "\n$ ")[1:]
	for len(commands) > 0 {
		command, shown, _ := strings.Cut(commands[0], "\n")
		exit, status := 0, []string(nil)
		if commands = commands[1:]; len(commands) > 0 && strings.HasPrefix(commands[0], "echo $?\n") {
			var err error
			if exit, err = strconv.Atoi(strings.Fields(commands[0])[2]); err != nil {
				r.t.Fatal(err)
			}
			commands, status = commands[1:], linesOf("$ "+commands[0])
		}
		actual = slices.Concat(actual, []string{"$ " + command}, r.output(command, exit, linesOf(shown)), status)
	}
	text := strings.Join(actual, "\n") + "\n"
	switch {
	case strings.Contains(text, lab.Source()+"/") || strings.Contains(text, "waggle-lab-"):
		r.t.Errorf("%s would show a path of this machine:\n%s", r.page, text)
	case shape(actual) == shape(linesOf(session)):
	case *update:
		rewriteSession(r.t, r.page, session, text)
	case shape(uncut(actual)) != shape(uncut(linesOf(session))):
		r.t.Errorf("%s shows:\n%s\nThe lab gives this, which -update writes:\n%s", r.page, session, text)
	}
}

// output runs a command, and gives as much of what it prints as the page wants.
func (r reader) output(command string, exit int, shown []string) []string {
	r.t.Helper()
	// A test cannot wait for as long as a reader should.
	command = strings.Replace(command, "--soak 10m", "--soak 1s", 1)
	result := r.Deployer.Run("sh", "-ec", `PATH=$PATH:${1%/*}; `+command, "sh", r.WagglePath()).Expect(exit)
	folder := strings.NewReplacer(r.Deployer.Dir, "/path/to/fleet")
	return excerpt(shown, folder.Replace(result.Stderr), folder.Replace(result.Stdout))
}

// assertShows fails the test unless each line that is shown is a line of the output. Three dots stand for any text.
func assertShows(t *testing.T, output, shown string) {
	t.Helper()
	for line := range strings.SplitSeq(shown, "\n") {
		pattern := "(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$"
		if line != "" && !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("the line %q is missing from:\n%s", line, output)
		}
	}
}

// newReader gives the deployer what the pages take from outside: a nixpkgs, which
// is the stand-in, and a clone of Waggle at the path that they name. It also gives the page.
func newReader(t *testing.T, name string) (reader, string) {
	t.Helper()
	r := reader{fixture.New(t), t, name}
	d := r.Deployer
	nixtest.Nixpkgs(t, d.Path("nixpkgs"))
	d.WriteFile("nixpkgs/flake.nix", `{ outputs = _: { lib.nixosSystem = arguments: import ./nixos/lib/eval-config.nix ({ system = "x86_64-linux"; } // arguments); }; }`)
	d.WriteSystemNix()
	d.Sh(`mv nixpkgs /tmp; mkdir -p /path/to/waggle; cd /path/to/waggle
		cp -R "$1/flake.nix" "$1/flake.lock" "$1/nix" .; git init -q; git add -A; git commit -qm Waggle`, lab.Source())
	return r, page(t, name)
}

// lockNixpkgs has the flake use the stand-in, with its text left as the page has it.
func (r reader) lockNixpkgs() {
	r.t.Helper()
	r.Deployer.Nix("flake", "lock", "--override-input", "nixpkgs", "path:/tmp/nixpkgs").Expect(0)
}

// configure writes the NixOS configuration that the pages expect their reader to have for each host.
func (r reader) configure(system lab.System, hosts ...*lab.Host) {
	r.t.Helper()
	for _, h := range hosts {
		r.Deployer.WriteFile("hosts/"+h.Name+"/configuration.nix", "{ system.build.toplevel = import ../../system.nix "+system.Nix(h.Name)+"; }")
	}
}

// assertRun fails the test unless the hosts run, and would boot, a system of that version.
func (r reader) assertRun(version string, hosts ...*lab.Host) {
	r.t.Helper()
	for _, h := range hosts {
		if running := h.Running(); strings.HasSuffix(running, "-nixos-system-"+h.Name+"-"+version) {
			fixture.AssertOn(r.t, h, running)
		} else {
			r.t.Errorf("%s runs %s, not the version %s", h.Name, running, version)
		}
	}
}

// site starts a router at the address that the pages give it, and hosts behind it.
func (r reader) site(specs ...lab.Spec) (router *lab.Host, behind []*lab.Host) {
	r.t.Helper()
	router = r.Host(lab.Spec{Name: "router", Address: "192.0.2.1"})
	for index := range specs {
		specs[index].Behind = router
	}
	return router, r.Hosts(specs...)
}
