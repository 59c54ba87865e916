package manual

import (
	"testing"

	"waggle/tests/lab"
)

func TestWalkthrough(t *testing.T) {
	r, text := newReader(t, "docs/walkthrough.md")
	follow := func(heading string) { r.follow(section(t, text, heading)) }
	router, behind := r.site(lab.Spec{Name: "db"}, lab.Spec{Name: "web"})
	db, web := behind[0], behind[1]
	r.configure(lab.System{Kernel: "6.12"}, router)
	r.configure(lab.System{}, db)
	r.configure(lab.System{Packages: []string{"nginx-1.28"}}, web)

	follow("Start from your flake")
	r.lockNixpkgs()
	follow("See what Waggle finds")
	follow("Declare the order")

	r.ClearEvents()
	follow("Plan, then deploy")
	r.assertRun("1", router, db, web)
	r.AssertOrder(router.Did(lab.Booted), db.Did(lab.ActivationStarted), db.Did(lab.ActivationEnded), web.Did(lab.ActivationStarted))

	r.configure(lab.System{Version: "2", Kernel: "6.12"}, router)
	r.configure(lab.System{Version: "2"}, db, web)
	db.OnActivate(lab.Activation{Print: "warning: the following units failed: postgresql.service", Exit: 4, Once: true})
	follow("When a node fails")
	r.assertRun("2", router, db)
	r.assertRun("1", web)

	r.ClearEvents()
	follow("The way back")
	r.assertRun("1", router, db, web)
	r.AssertOrder(db.Did(lab.ActivationEnded), router.Did(lab.ActivationStarted))
}
