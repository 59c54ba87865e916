package plans

import (
	"testing"

	"waggle/tests/fixture"
)

func TestAPlanThatALimitHoldsBack(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	const member = `tags = [ "etcd" ]; maxUnavailable."@etcd" = 1;`
	e1, e2, web := f.Node("e1", member), f.Node("e2", member), f.Node("web", "")
	e2.StopSSH()

	p, shown := save(t, f, "--on", "e1,web")
	fixture.AssertEqual(t, "the version", p.Version, 3)
	fixture.AssertContains(t, shown, " held back: ", "Plan: 2 to switch; 1 held back.\n")
	fixture.AssertEqual(t, "--dry-run", d.Waggle("apply", "--dry-run", "--on", "e1,web").Expect(0).Stdout, shown)

	f.Apply(1, "--plan", saved).Ends(fixture.Statuses{"e1": "skipped", "web": "done"})
	f.AssertUntouched(e1)

	// The report has passed through PowerShell.
	d.Sh(`iconv -f UTF-8 -t UTF-16 "$1" >/tmp/wide.json`, fixture.ReportFile)
	f.Apply(0, "--plan", saved, "--resume", "/tmp/wide.json", "--ignore-limit", "@etcd")
	f.AssertDeployed(e1, web)
}
