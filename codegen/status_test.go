package codegen

import (
	"strings"
	"testing"
)

func TestStatusExits3ForANodeThatNeedsAttention(t *testing.T) {
	const givenState = `status_node() {
	begin_job
	cat facts >"$job.facts"
	weigh_facts findings with_state=yes >"$job.found"
}
`
	well := func(more ...string) string { return factsOf(newSystem, more...) }
	for name, c := range map[string]struct {
		facts, flags string
		exit         int
	}{
		"well":               {well(), "status --exit-code", 0},
		"an ignored unit":    {well("ignored-unit a.service"), "status --exit-code", 0},
		"may be offline":     {"waggle unreachable no route\nwaggle excused yes\n", "status --exit-code", 0},
		"a specialised boot": {well("next-boot " + newSystem + "/specialisation/gpu"), "status --exit-code", 0},
		"another next boot":  {well("next-boot /old"), "status --exit-code", 3},
		"another system":     {factsOf("/old"), "status --exit-code", 3},
		"unreachable":        {states["away"], "status --exit-code", 3},
		"a failing unit":     {well("failing-unit a.service"), "status --exit-code", 3},
		"a failing check":    {well("failing-check serves"), "status --exit-code", 3},
		"a leftover key":     {well("leftover /run/keys/a"), "status --exit-code", 3},
		"being deployed":     {well("holder ana@desk"), "status --exit-code", 3},
		"unfinished":         {well("unfinished-live yes"), "status --exit-code", 3},
		"a pending reboot":   {well("booted.kernel /a", "target.kernel /b"), "status --exit-code", 3},
		"a specialisation":   {well("specialisation gpu"), "status --exit-code", 0},
		"without the flag":   {factsOf("/old"), "status", 0},
		"another command":    {well(), "history --exit-code", 2},
	} {
		run := runAltered(t, "sh", layered("a"), givenState, map[string]string{"facts": c.facts}, strings.Fields(c.flags)...)
		if run.exit != c.exit {
			t.Errorf("%s: exit %d, want %d:\n%s%s", name, run.exit, c.exit, run.stdout, run.stderr)
		}
	}
}
