// Package kinds tests Macs, homes, other profiles and the flakes of deploy-rs.
package kinds

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

type statuses = fixture.Statuses

func newFleet(t *testing.T) *fixture.Fleet {
	f := fixture.New(t)
	f.Deployer.WriteStandIns()
	f.Deployer.WriteSystemNix()
	return f
}

// write makes these the flake's outputs.
func write(f *fixture.Fleet, outputs ...string) {
	f.Deployer.WriteFile("flake.nix", "{ outputs = { self }: {\n"+strings.Join(outputs, "\n")+"\n}; }")
}

func nixos(name string, system lab.System, deployment string) string {
	return fmt.Sprintf("{ config.system.build.toplevel = import ./system.nix %s; config.deployment = { %s }; }", system.Nix(name), deployment)
}

// withoutSystem gives a node that has only profiles.
func withoutSystem(deployment string) string {
	return "{ config.deployment = { " + deployment + " }; }"
}

func homeProfile(home lab.Home) string {
	return fmt.Sprintf(`profiles.home = { type = "home-manager"; path = %s.activationPackage; user = %q; };`, home.Expr(), home.User)
}

func appProfile(version, more string) string {
	return fmt.Sprintf(`profiles.app = { path = %s; %s };`, lab.Package{Version: version}.Expr(), more)
}

// sickOn gives a health check that fails while a file holds that word.
func sickOn(file, word string) string {
	return "healthTimeout = 1;" + fixture.Checks("! grep -qs "+word+" "+file)
}

func activated(h *lab.Host) lab.Event { return h.Did(lab.ActivationStarted) }

func ranBy(h *lab.Host, user string) lab.Event {
	return lab.Event{Host: h.Name, Kind: lab.ActivationEnded, Text: user}
}

func assertEnds(t *testing.T, path, end string) {
	t.Helper()
	if !strings.HasSuffix(path, end) {
		t.Errorf("%q does not end in %q", path, end)
	}
}
