package files

import (
	"context"
	"os"

	"waggle/cmd/waggle/internal/problems"
	"waggle/hive"
	"waggle/plan"
)

const maxPlan = 256 * mebibyte

// ReadPlan reads a saved plan, from standard input if its name is "-".
func ReadPlan(ctx context.Context, name string) (plan.Plan, error) {
	open := func() (*os.File, error) { return os.Open(name) }
	if name == "-" {
		open = func() (*os.File, error) { return os.Stdin, nil }
	}
	content, err := Read(ctx, "the plan "+hive.Printable(name), maxPlan, open)
	if err != nil {
		return plan.Plan{}, err
	}
	p, err := plan.Decode(content)
	return p, problems.Placed(hive.Printable(name), err)
}

// CheckPlanSize refuses an encoded plan that ReadPlan would.
func CheckPlanSize(encoded []byte) error {
	if len(encoded) > maxPlan {
		return tooLarge("the plan", maxPlan, "plan fewer nodes at a time, with --on")
	}
	return nil
}
