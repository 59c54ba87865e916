package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"waggle/hive"
)

// wordPairs is a flag that takes two words, and may be repeated.
type wordPairs struct{ pairs [][2]string }

func (o *wordPairs) Decode(ctx *kong.DecodeContext) error {
	name, value := ctx.Scan.Pop(), ctx.Scan.Pop()
	if value.IsEOL() || strings.HasPrefix(name.String(), "-") {
		return errors.New("expected a name and a value")
	}
	o.pairs = append(o.pairs, [2]string{name.String(), value.String()})
	return nil
}

// oneFile is a flag that names what a run is to do. If a second value replaced the
// first, or an empty one counted as none, the run would do something else.
type oneFile string

func (o *oneFile) Decode(ctx *kong.DecodeContext) error {
	if *o != "" {
		return errors.New("may be given only once; run the command for each file in turn")
	}
	var name string
	if err := ctx.Scan.PopValueInto("file", &name); err != nil {
		return err
	}
	if *o = oneFile(name); name == "" {
		return errors.New("the file's name is empty")
	}
	return nil
}

// nodeLimit is a count, or zero for "auto".
type nodeLimit int

func (l *nodeLimit) UnmarshalText(text []byte) error {
	if string(text) == "auto" {
		return nil
	}
	count, err := strconv.Atoi(string(text))
	if err != nil || count < 0 {
		return fmt.Errorf("%q is neither a number of nodes nor auto", text)
	}
	*l = nodeLimit(count)
	return nil
}

// note is text that a node keeps.
type note string

// longestNote is what the script allows.
const longestNote = 500

func (n note) Validate() error {
	if len(n) > longestNote {
		return fmt.Errorf("a message may have at most %d bytes", longestNote)
	}
	return nil
}

// runID is the start of a run's id. An empty one must not pass for "the newest".
type runID string

var runDigits = regexp.MustCompile(`^[0-9a-f]{4,16}$`)

func (r *runID) UnmarshalText(text []byte) error {
	if *r != "" || !runDigits.Match(text) {
		return errors.New("takes the id of one run, of which the first four digits will do; waggle history lists them")
	}
	*r = runID(text)
	return nil
}

// specialisationName cannot be empty, which would pass for no flag at all.
type specialisationName string

func (n *specialisationName) UnmarshalText(text []byte) error {
	if *n = specialisationName(text); !hive.IsSpecialisation(string(text)) {
		return fmt.Errorf("%q is not the name of one", text)
	}
	return nil
}
