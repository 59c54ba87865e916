package codegen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/graph"
	"waggle/plan"
)

// behindARouter has a router, and nodes that wait for it by a rule. Each is named after its file of facts.
func behindARouter(rule string, names ...string) plan.Plan {
	p := planOf("router "+strings.Join(names, " "), nil)
	p.Settings.Reboot = plan.RebootIfNeeded
	p.Layers, p.Groups = [][]string{{"router"}, names}, []graph.Group{{Name: rule, Members: []string{"router"}}}
	for _, name := range names {
		p.Nodes[name] = plan.Node{System: newSystem, After: []string{rule}}
	}
	return p
}

func numbered(count int) (names []string) {
	for number := range count {
		names = append(names, fmt.Sprintf("web.%02d", number+1))
	}
	return names
}

func TestAPlanIsShort(t *testing.T) {
	const store = "/nix/store/00000000000000000000000000000000-"
	changed := factsOf("/old", "old "+store+"nginx-1.26", "new "+store+"nginx-1.28")
	files := map[string]string{
		"web": changed, "münchen": states["same"], "owes": factsOf(newSystem, "present yes", "on-probation yes"),
		"renamed": factsOf("/old", "other-name gone", "name old"),
		"router": factsOf("/old", "fallback 1 /old", "booted.kernel "+store+"linux-6.6", "target.kernel "+store+"linux-6.12", "booted.initrd /a", "target.initrd /b",
			"booted.kernel-modules /a", "target.kernel-modules /b", "old "+store+"linux-6.6", "new "+store+"linux-6.12", "new "+store+"bird-3.1"),
	}
	var away []string
	for number := range 20 {
		away = append(away, fmt.Sprintf("away%02d", number+1))
		files[away[number]] = fmt.Sprintf("waggle unreachable ssh: connect to host 10.0.0.%d port 22: Connection refused\n", number)
	}
	for name, c := range map[string]struct {
		plan      plan.Plan
		isVerbose bool
		want      string
	}{
		"like nodes": {behindARouter("jump host router", numbered(33)...), false, `Layer 1
  ! router    reboot     kernel 6.6 -> 6.12; +bird 3.1
              not protected: deployment.rollback.enable is off
              held back: another member is down
Layer 2
  ~ 33 nodes  switch     nginx 1.26 -> 1.28; after router (its jump host)
              web.01, web.02, web.03, web.04, web.05, web.06, web.07, web.08,
              web.09, web.10, web.11, web.12, web.13, web.14, web.15, web.16,
              web.17, web.18, web.19, web.20, web.21, web.22, web.23, web.24,
              web.25, web.26, web.27, web.28, web.29, web.30, web.31 and 2 more
Plan: 1 to reboot, 33 to switch; 1 held back.
`},
		"many offline": {behindARouter("@routers", append(away, "web")...), false, `Layer 1
  ! router    reboot     kernel 6.6 -> 6.12; +bird 3.1
              not protected: deployment.rollback.enable is off
              held back: another member is down
Layer 2
  ? 20 nodes  undecided  decided when reached, may reboot: ssh: connect to its
                         address: Connection refused; after router (@routers)
              away01, away02, away03, away04, away05, away06, away07, away08,
              away09, away10, away11, away12, away13, away14, away15, away16,
              away17, away18, away19, away20
  ~ web       switch     nginx 1.26 -> 1.28; after router (@routers)
Plan: 1 to reboot, 1 to switch, 20 undecided; 1 held back.
`},
		"unlike nodes": {behindARouter("parts before x", "münchen", "owes", "renamed.1", "renamed.2"), false, `Layer 1
  ! router                reboot     kernel 6.6 -> 6.12; +bird 3.1
                          not protected: deployment.rollback.enable is off
                          held back: another member is down
Layer 2
  = münchen               unchanged  after router
  ~ owes                  switch     its units have not been seen well since
                                     its last change; after router
                          verify
  ~ renamed.1, renamed.2  switch     after router
warning: renamed.1, renamed.2: its machine was deployed as old,
  which is not in the hive; that is taken as a rename
Plan: 1 to reboot, 3 to switch, 1 unchanged; 1 held back.
`},
		"all steps": {behindARouter("@routers", "münchen", "web"), true, `Layer 1
  ! router   reboot     kernel 6.6 -> 6.12; +bird 3.1
             copy, set profile, activate for boot, reboot, verify
             not protected: deployment.rollback.enable is off
             held back: another member is down
Layer 2
  = münchen  unchanged  after router (@routers)
  ~ web      switch     nginx 1.26 -> 1.28; after router (@routers)
             copy, set profile, activate for switch, verify
Plan: 1 to reboot, 1 to switch, 1 unchanged; 1 held back.
`},
	} {
		t.Run(name, func(t *testing.T) {
			var flags []string
			if c.isVerbose {
				flags = []string{"-v"}
			}
			shown, looks := dryRun(t, c.plan, files, flags...)
			c.plan.SetLooks(looks)
			for by, got := range map[string]string{"the script": shown, "waggle": c.plan.Text(c.isVerbose)} {
				if diff := cmp.Diff(c.want, got); diff != "" {
					t.Errorf("%s (-want +got):\n%s", by, diff)
				}
			}
		})
	}
}
