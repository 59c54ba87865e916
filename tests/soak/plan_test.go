package soak

import (
	"fmt"

	"waggle/tests/lab"
)

// applyPlan applies the plan that an earlier step has saved. It prunes keys, and is of the release that lacks one.
const applyPlan verb = "apply --plan"

const planFile = "/var/plan"

func (a *actor) savePlan() {
	a.settle()
	a.hive(other).write(a.Deployer)
	args := []string{a.WagglePath(), "plan", pruneKeys, "-o", planFile}
	if shown := a.Deployer.Start(lab.Cmd{Args: args, Env: []string{"SOAK_KEY=" + a.last.key}}).Wait(); shown.Exit == 0 {
		a.plan = shown.Stdout
	}
}

// applyPlan gives nil if no plan could be made.
func (a *actor) applyPlan(s step) *command {
	if a.plan == "" {
		return nil
	}
	s.goal, s.release = "switch", other
	c := a.apply(s, a.hive(other))
	c.plan, c.line = a.plan, fmt.Sprintf("%s apply --plan %s --report %s --events %s", a.WagglePath(), planFile, c.report, c.eventsFile())
	return c
}
