package nixeval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// fields reads a set of options as nix/eval/records.nix wrote it, and notes
// each value of the wrong type. The names that it is asked for are the options
// there are: finish reports the rest. No message quotes a value of a key's text.
type fields struct {
	node, place string
	values      map[string]gjson.Result
	asked       []string
	problems    *[]error
}

func readFields(node, place string, set gjson.Result, problems *[]error) *fields {
	f := &fields{node: node, place: place, problems: problems}
	if isSet(set) {
		f.values = set.Map()
	} else {
		*problems = append(*problems, hive.Problem{Node: node, Option: place, Message: "expected a set, but got " + describe(set)})
	}
	return f
}

func (f *fields) report(name, message, hint string) {
	*f.problems = append(*f.problems, hive.Problem{Node: f.node, Option: f.place + "." + hive.Printable(name), Message: message, Hint: hint})
}

// get gives an option's value, or nothing when that is not what is expected.
func (f *fields) get(name, expected string, fits func(gjson.Result) bool) gjson.Result {
	f.asked = append(f.asked, name)
	value, present := f.values[name]
	if !present || fits(value) {
		return value
	}
	hint := ""
	if _, err := strconv.Atoi(value.Str); err == nil && fits(gjson.Parse(value.Str)) {
		hint = fmt.Sprintf("write %s = %s; without quotes", name, value.Str)
	} else if value.Type == gjson.String && fits(gjson.Parse("["+value.Raw+"]")) {
		hint = fmt.Sprintf("write %s = [ %s ];", name, hive.Printable(nixString(value.Str)))
	}
	f.report(name, fmt.Sprintf("expected %s, but got %s", expected, describe(value)), hint)
	return gjson.Result{}
}

// group gives the options in the set under name: none, when it is no set.
func (f *fields) group(name string) *fields {
	inner := &fields{node: f.node, place: f.place + "." + hive.Printable(name), problems: f.problems}
	if set := f.get(name, "a set", isSet); set.Exists() {
		inner.values = set.Map()
	}
	return inner
}

// groups gives the options in each set of the list under name.
func (f *fields) groups(name string) []*fields {
	var items []*fields
	for index, set := range f.get(name, "a list of sets", gjson.Result.IsArray).Array() {
		items = append(items, readFields(f.node, f.place+"."+hive.Entry(name, index), set, f.problems))
	}
	return items
}

func (f *fields) names() []string { return slices.Sorted(maps.Keys(f.values)) }

func (f *fields) text(name string) string { return f.get(name, "a string", isString).Str }

func (f *fields) optionalText(name string) string {
	return f.get(name, "a string or null", orNull(isString)).Str
}

// nonEmptyText is for options where "" would be taken for null.
func (f *fields) nonEmptyText(name string) string {
	return f.get(name, "a string that is not empty, or null", orNull(func(value gjson.Result) bool { return value.Str != "" })).Str
}

func (f *fields) texts(name string) []string {
	return stringsOf(f.get(name, "a list of strings", isStrings))
}

func (f *fields) command(name string) []string {
	return stringsOf(f.get(name, "a list of one or more strings", isCommand))
}

func (f *fields) port(name string) int {
	return int(f.get(name, "a port from 1 to 65535, or null", orNull(between(1, 65535))).Int())
}

func (f *fields) flag(name string) bool {
	return f.get(name, "true or false", gjson.Result.IsBool).Bool()
}

func (f *fields) seconds(name string) int {
	return int(f.get(name, "a whole number of seconds above 0", isPositive).Int())
}

// choice takes one of the words; "" among them stands for null.
func (f *fields) choice(name string, words ...string) string {
	shown := make([]string, len(words))
	for index, word := range words {
		if shown[index] = strconv.Quote(word); word == "" {
			shown[index] = "null"
		}
	}
	return f.get(name, "one of "+strings.Join(shown, ", "), func(value gjson.Result) bool {
		return (value.Str != "" || value.Type == gjson.Null) && slices.Contains(words, value.Str)
	}).Str
}

func (f *fields) finish() {
	var unknown []string
	for name := range f.values {
		if !slices.Contains(f.asked, name) {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	for _, name := range unknown {
		f.reportUnknown(name)
	}
}

func (f *fields) reportUnknown(name string) {
	f.report(name, "there is no such option", hive.DidYouMean(name, f.asked))
}

// hiddenType is the Nix type of a value that the record does not hold, else "".
func hiddenType(value gjson.Result) string {
	if !value.IsObject() {
		return ""
	}
	return value.Get("__type").Str
}

func isSet(value gjson.Result) bool    { return value.IsObject() && hiddenType(value) == "" }
func isString(value gjson.Result) bool { return value.Type == gjson.String }

func isStrings(value gjson.Result) bool {
	return value.IsArray() && !slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return !isString(item) })
}

func isCommand(value gjson.Result) bool { return isStrings(value) && len(value.Array()) > 0 }

func isPositive(value gjson.Result) bool { return between(1, math.MaxInt32)(value) }

func isAbsolutePath(value gjson.Result) bool { return strings.HasPrefix(value.Str, "/") }

func isHidden(nixType string) func(gjson.Result) bool {
	return func(value gjson.Result) bool { return hiddenType(value) == nixType }
}

func between(least, most int64) func(gjson.Result) bool {
	return func(value gjson.Result) bool {
		return value.Type == gjson.Number && value.Int() >= least && value.Int() <= most
	}
}

func orNull(fits func(gjson.Result) bool) func(gjson.Result) bool {
	return func(value gjson.Result) bool { return value.Type == gjson.Null || fits(value) }
}

func stringsOf(list gjson.Result) []string {
	var texts []string
	for _, item := range list.Array() {
		texts = append(texts, item.Str)
	}
	return texts
}

func describe(value gjson.Result) string {
	switch nixType := hiddenType(value); {
	case nixType == "lambda":
		return "a function"
	case nixType == "int":
		return "a number"
	case nixType != "":
		return "a " + nixType
	case value.IsArray():
		for _, item := range value.Array() {
			if !isString(item) {
				return "a list that holds " + describe(item)
			}
		}
		if len(value.Array()) == 0 {
			return "an empty list"
		}
		return "a list"
	case isString(value):
		return "the string " + strconv.Quote(value.Str)
	default:
		return value.Raw
	}
}
