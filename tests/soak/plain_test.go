package soak

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// chunksOfAChange is about how many writes a small change takes, over both its logins.
const chunksOfAChange = 110

// A node with no limit, key, check or hook gets several steps by one request. The fleet of TestSoak has
// no such node, so here one loses its connection in the place of some write, which the seed numbers.
func TestSoakOfAPlainNode(t *testing.T) {
	shells := slices.Sorted(maps.Keys(lab.Shells))
	for _, seed := range seeds(t) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			f := fixture.New(t)
			h, d := f.Node("web", fmt.Sprintf("rollback.enable = %t;", seed/chunksOfAChange%2 == 1)), f.Deployer
			f.Apply(0)
			earlier := h.Running()
			f.SetSystem(lab.System{Version: "2"})
			script := f.Compile()
			d.Link(h, lab.LinkSpec{CutAtChunk: 1 + seed%chunksOfAChange})
			f.ClearEvents()

			run := f.StartScript(lab.Shells[shells[seed%7%len(shells)]], script)
			exit := run.Wait().Exit
			// The write may not have come yet, and later runs go past the link.
			d.Sh("rm ~/.ssh/config")
			if exit != 0 {
				// Only a first login is not tried again.
				f.Finish(run, 1).Stops("web", "connect")
				f.AssertNone(h.Did(lab.ActivationStarted))
				run = f.StartScript(nil, script)
			}
			f.Finish(run, 0).Ends(fixture.Statuses{"web": "done"})
			f.AssertDeployed(h)
			f.AssertCount(1, h.Did(lab.ActivationStarted))
			fixture.AssertEqual(t, "the changes in its history", strings.Count(h.ReadFile(historyFile), "\nchange\t"), 2)

			f.Finish(f.StartScript(nil, script), 0).Ends(fixture.Statuses{"web": "unchanged"})
			d.Run(script, "rollback").Expect(0)
			fixture.AssertOn(t, h, earlier)
		})
	}
}
