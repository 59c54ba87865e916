package plan

import (
	"encoding/json"
	"testing"

	"waggle/hive"
)

func TestThePartsThatSavedPlansHold(t *testing.T) {
	for _, c := range []struct {
		name, stored string
		want         hive.Part
	}{
		{"db.eu", `{}`, hive.Part{}},
		{"mac", `{"kind":"darwin","profile":"system","secondName":"mac.system"}`, hive.Part{Node: "mac", Profile: "system", Kind: hive.Darwin, FullName: "mac.system"}},
		{"web", `{"profile":"system","secondName":"web/system","hasExtras":true}`, hive.Part{Node: "web", Profile: "system", FullName: "web/system", HasSiblings: true}},
		{"web/v1.2", `{"kind":"profile","profile":"v1.2","secondName":"web","isExtra":true}`, hive.Part{Node: "web", Profile: "v1.2", Kind: hive.Profile, FullName: "web/v1.2", HasSiblings: true}},
	} {
		var stored PartTarget
		if err := json.Unmarshal([]byte(c.stored), &stored); err != nil {
			t.Fatal(err)
		}
		if got := stored.PartNamed(c.name); got != c.want {
			t.Errorf("%s is read as %+v, not %+v", c.name, got, c.want)
		}
		if got, err := json.Marshal(partTargetOf(hive.Node{Name: c.name, Part: c.want})); err != nil || string(got) != c.stored {
			t.Errorf("%s is written as %s (%v), not %s", c.name, got, err, c.stored)
		}
	}
}
