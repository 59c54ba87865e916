package manual

import (
	"strings"
	"testing"

	"waggle/tests/lab"
)

func TestTheReadmesExampleWorksWhenPasted(t *testing.T) {
	r, text := newReader(t, "README.md")
	d, sessions := r.Deployer, blocks(text, "console")
	if len(sessions) != 2 {
		t.Fatalf("the README has %d sessions, and this test knows two", len(sessions))
	}
	d.WriteFile("flake.nix", blocks(text, "nix")[0])
	r.lockNixpkgs()
	r.run(sessions[0])

	router, behind := r.site(lab.Spec{Name: "db"}, lab.Spec{Name: "web-1"}, lab.Spec{Name: "web-2"})
	r.configure(lab.System{Kernel: "6.12"}, router)
	r.configure(lab.System{}, behind...)
	d.WriteFile("flake.nix", strings.Replace(d.ReadFile("flake.nix"), "# defaults", "defaults", 1))
	r.run(sessions[1])
	r.assertRun("1", append(behind, router)...)
	for _, web := range behind[1:] {
		r.AssertOrder(router.Did(lab.Booted), behind[0].Did(lab.ActivationEnded), web.Did(lab.ActivationStarted))
	}
}
