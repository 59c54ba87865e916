package ship

import (
	"fmt"
	"strings"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// A release is a chain of store paths that every node's system needs. Each is noise that only
// its place and size decide, and the path before it. So the next version has new hashes and
// nearly the same contents, as after a mass rebuild.
type release struct {
	version, parts, size int
}

const chain = `builtins.foldl' (before: n: derivation {
  name = "part${builtins.substring n 1 "abcdefgh"}-1.%[1]d";
  system = %[4]q;
  builder = "/bin/sh";
  args = [ "-ec" "PATH=/lab/sw/bin; { echo ${before}; tail -c +${toString (n * %[3]d + 1)} /tmp/noise | head -c %[3]d; } >$out" ];
}) "" (builtins.genList (n: n) %[2]d)`

// writeRelease gives each of the fleet's nodes a system that needs the release.
func writeRelease(f *fixture.Fleet, r release) {
	d := f.Deployer
	d.Sh(`[ -e /tmp/noise ] || head -c "$1" /dev/urandom >/tmp/noise`, fmt.Sprint(r.parts*r.size))
	f.SetSystem(lab.System{Version: fmt.Sprint(r.version + 1), Script: "echo CHAIN >chain"})
	d.WriteFile("flake.nix", strings.ReplaceAll(d.ReadFile("flake.nix"), "CHAIN", "${"+fmt.Sprintf(chain, r.version, r.parts, r.size, lab.NativePlatform)+"}"))
}

// spyOn gives the environment in which each call of a program is noted in /tmp/calls.
func spyOn(d *lab.Deployer, program string) []string {
	d.WriteFile("/tmp/spy/"+program, fmt.Sprintf("#!/bin/sh\necho \"$*\" >>/tmp/calls\nexec %s/%s \"$@\"\n", lab.Path, program))
	d.Sh("chmod +x /tmp/spy/*")
	return []string{"PATH=/tmp/spy:" + lab.Path}
}
