package graph

import (
	"math/big"
	"slices"

	"waggle/hive"
)

// A reducer finds the waits of a picture that no others imply.
type reducer struct {
	boxes []box
	// members holds the sorted boxes of each group.
	members map[string][]int
	// behind holds, as bits, the boxes that a group's members wait for, directly
	// or not.
	behind map[string]*big.Int
}

func (r reducer) behindGroup(group string) *big.Int {
	if r.behind[group] == nil {
		behind, seen := new(big.Int), map[string]bool{}
		for _, member := range r.members[group] {
			for _, earlier := range r.boxes[member].waits {
				if seen[earlier] {
					continue
				}
				seen[earlier] = true
				behind.Or(behind, r.behindGroup(earlier))
				for _, box := range r.members[earlier] {
					behind.SetBit(behind, box, 1)
				}
			}
		}
		r.behind[group] = behind
	}
	return r.behind[group]
}

// bundles gives what b waits for, less what it waits for through something else
// anyway. A box that several rules name goes to the widest of them.
func (r reducer) bundles(b box) []bundle {
	drawn := new(big.Int)
	for _, group := range b.waits {
		drawn.Or(drawn, r.behindGroup(group))
	}
	isDrawn := func(box int) bool { return drawn.Bit(box) == 1 }

	var bundles []bundle
	for _, group := range b.waits {
		from := slices.DeleteFunc(slices.Clone(r.members[group]), isDrawn)
		at := slices.IndexFunc(bundles, func(other bundle) bool { return slices.Equal(other.from, from) })
		if at < 0 {
			at, bundles = len(bundles), append(bundles, bundle{from: from})
		}
		bundles[at].rules = append(bundles[at].rules, hive.Printable(group))
	}
	slices.SortStableFunc(bundles, func(a, b bundle) int { return len(b.from) - len(a.from) })
	for i := range bundles {
		bundles[i].from = slices.DeleteFunc(bundles[i].from, isDrawn)
		for _, box := range bundles[i].from {
			drawn.SetBit(drawn, box, 1)
		}
	}
	return slices.DeleteFunc(bundles, func(b bundle) bool { return len(b.from) == 0 })
}
