package hive

import (
	"encoding/json"
	"strings"
)

// Arg is text that may name files of the hive's own source. It is the text cut
// at each mention of the hive's folder, so it is the same wherever the hive is
// checked out: Arg{"-v"} is plain, and Arg{"", "/keys/id"} is the hive's keys/id.
type Arg []string

// In gives the text for a hive that lies in dir.
func (a Arg) In(dir string) string { return strings.Join(a, dir) }

// String gives the text as seen from the hive's folder.
func (a Arg) String() string { return a.In(".") }

// MarshalJSON writes plain text as a string, and other text as its pieces.
func (a Arg) MarshalJSON() ([]byte, error) {
	if len(a) == 1 {
		return json.Marshal(a[0])
	}
	return json.Marshal([]string(a))
}

// UnmarshalJSON reads either form that MarshalJSON writes.
func (a *Arg) UnmarshalJSON(data []byte) error {
	var plain string
	if json.Unmarshal(data, &plain) == nil {
		*a = Arg{plain}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(a))
}
