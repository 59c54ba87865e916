package plan

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Selectors are the values of a flag that may be repeated. A saved plan holds them as one selector.
type Selectors []string

func (s Selectors) String() string { return strings.Join(s, ",") }

// IsZero reports whether nothing is written in them.
func (s Selectors) IsZero() bool { return s.String() == "" }

// MarshalText writes the one selector.
func (s Selectors) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads it.
func (s *Selectors) UnmarshalText(text []byte) error {
	*s = Selectors{string(text)}
	return nil
}

// A Note is text that a node keeps.
type Note string

// longestNote is in bytes.
const longestNote = 500

// Validate is called by kong.
func (n Note) Validate() error {
	if len(n) > longestNote {
		return fmt.Errorf("a message may have at most %d bytes", longestNote)
	}
	return nil
}

// A RunID is the start of a run's id, or of a commit.
type RunID string

var runDigits = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// UnmarshalText refuses a second id, and an empty one, which must not pass for "the newest".
func (r *RunID) UnmarshalText(text []byte) error {
	if *r != "" || !runDigits.Match(text) {
		return errors.New("takes the id of one run, of which the first four digits will do; waggle history lists them")
	}
	*r = RunID(text)
	return nil
}
