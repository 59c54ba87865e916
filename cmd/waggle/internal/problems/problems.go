// Package problems works on errors that join several, each of which is shown by itself.
package problems

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// In takes apart what errors.Join has put together.
func In(err error) []error {
	joined, isJoined := err.(interface{ Unwrap() []error })
	if err == nil {
		return nil
	} else if !isJoined {
		return []error{err}
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, In(part)...)
	}
	return all
}

// Placed puts the place in front of each of the problems in err.
func Placed(place string, err error) error {
	var all []error
	for _, problem := range In(err) {
		all = append(all, fmt.Errorf("%s: %w", place, problem))
	}
	return errors.Join(all...)
}

// ByName joins the errors of several nodes, in the order of their names.
func ByName(failed map[string]error) error {
	var all []error
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		all = append(all, failed[name])
	}
	return errors.Join(all...)
}
