package main

import (
	"errors"
	"fmt"
	"reflect"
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

// valueTypes reads the flags that have the tag "type".
func valueTypes() []kong.Option {
	return []kong.Option{
		kong.NamedMapper("onefile", kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
			file := oneFile(target.String())
			err := file.Decode(ctx)
			target.SetString(string(file))
			return err
		})),
		// An empty name would pass for no flag at all.
		kong.NamedMapper("specialisation", kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
			var name string
			if err := ctx.Scan.PopValueInto("value", &name); err != nil {
				return err
			}
			if target.SetString(name); !hive.IsSpecialisation(name) {
				return fmt.Errorf("%q is not the name of one", name)
			}
			return nil
		})),
		// kong would otherwise read them as a saved plan spells them.
		kong.NamedMapper("selectors", kong.NewRegistry().RegisterDefaults().ForType(reflect.TypeFor[[]string]())),
	}
}
