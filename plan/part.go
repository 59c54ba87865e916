package plan

import "waggle/hive"

// PartTarget is a node's hive.Part and hive.Target, in the form in which saved plans hold them.
// The name that a part is shown under is its key in the plan, so only its other name stands here.
type PartTarget struct {
	Kind    hive.Kind `json:"kind,omitempty" script:"kind"`
	Profile string    `json:"profile,omitempty" script:"profile"`
	// SecondName is the full name of a main part, and the node's name for any other.
	SecondName string `json:"secondName,omitempty"`
	IsExtra    bool   `json:"isExtra,omitempty"`
	HasExtras  bool   `json:"hasExtras,omitempty"`
	hive.Target
}

func partTargetOf(n hive.Node) PartTarget {
	t := PartTarget{Kind: n.Part.Kind, Profile: n.Part.Profile, Target: n.Target}
	if n.IsMain() {
		t.SecondName, t.HasExtras = n.Part.FullName, n.Part.HasSiblings
	} else {
		t.SecondName, t.IsExtra = n.Part.Node, true
	}
	return t
}

// PartNamed gives the part that the plan holds under this name.
func (t PartTarget) PartNamed(name string) hive.Part {
	switch {
	case t == PartTarget{}:
		return hive.Part{}
	case t.IsExtra:
		return hive.Part{Node: t.SecondName, Profile: t.Profile, Kind: t.Kind, FullName: name, HasSiblings: true}
	}
	return hive.Part{Node: name, Profile: t.Profile, Kind: t.Kind, FullName: t.SecondName, HasSiblings: t.HasExtras}
}
