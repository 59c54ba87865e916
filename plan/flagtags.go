package plan

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A Flag is what the tags in flags.go say of one.
type Flag struct {
	// Name has its dashes. Spellings has the short form too, first, and any alias.
	Name, Short string
	Spellings   []string
	// Placeholder is empty for a switch.
	Placeholder string
	// Usage is empty for a flag that has no line in the script's help.
	Usage string
	// Sets has the script's variables. The first tells whether the flag holds.
	Sets        []Assignment
	Initial, By string
	Form        *Form
	Only        []string

	IsList, AltersSteps, IsForDeploys bool
	isSaved, isResolved               bool
	field                             string
}

// An Assignment is a variable of the script, and what a switch sets it to.
type Assignment struct{ Variable, Value string }

// Flags has every flag of a script.
var Flags = FlagsOf(scriptFlags{})

// FlagsOf gives the flags in one of the groups of flags.go.
func FlagsOf(group any) (flags []Flag) {
	for field := range fieldsOf(group) {
		flags = append(flags, flagOf(field))
	}
	return flags
}

// FlagNamed gives the script's flag of that name, if it has one.
func FlagNamed(name string) (Flag, bool) {
	if at := slices.IndexFunc(Flags, func(f Flag) bool { return f.Name == name }); at >= 0 {
		return Flags[at], true
	}
	return Flag{}, false
}

func flagOf(field reflect.StructField) Flag {
	tag := field.Tag.Get
	is := strings.Fields(tag("is"))
	f := Flag{
		field: field.Name, Name: nameOf(field), Placeholder: tag("placeholder"), Usage: usageOf(field),
		Initial: tag("initial"), By: tag("by"), Form: forms[tag("value")], Only: strings.Fields(tag("only")),
		IsList: field.Type.Kind() == reflect.Slice, AltersSteps: slices.Contains(is, "steps"),
		IsForDeploys: slices.Contains(is, "deploy") || tag("only") != "",
		isSaved:      tag("json") != "", isResolved: slices.Contains(is, "resolved"),
	}
	if tag("short") != "" {
		f.Short = "-" + tag("short")
		f.Spellings = []string{f.Short}
	}
	f.Spellings = append(f.Spellings, f.Name)
	for alias := range strings.FieldsFuncSeq(tag("aliases"), func(r rune) bool { return r == ',' }) {
		f.Spellings = append(f.Spellings, "--"+alias)
	}
	for word := range strings.FieldsSeq(tag("script")) {
		variable, value, hasValue := strings.Cut(word, "=")
		if !hasValue {
			value = "yes"
		}
		f.Sets = append(f.Sets, Assignment{variable, value})
	}
	return f
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// nameOf names a field's flag as kong does.
func nameOf(field reflect.StructField) string {
	return "--" + cmp.Or(field.Tag.Get("name"), strings.ToLower(wordStart.ReplaceAllString(field.Name, "$1-$2")))
}

func usageOf(field reflect.StructField) string {
	usage, help := field.Tag.Get("usage"), field.Tag.Get("help")
	if usage == "-" || help == "" {
		return ""
	}
	return cmp.Or(usage, strings.ToLower(help[:1])+strings.TrimSuffix(help[1:], "."))
}

// fieldsOf gives the fields of a struct that are flags to kong, with those of the structs that it embeds.
func fieldsOf(group any) iter.Seq2[reflect.StructField, reflect.Value] {
	return func(yield func(reflect.StructField, reflect.Value) bool) { walkFields(reflect.ValueOf(group), yield) }
}

func walkFields(group reflect.Value, yield func(reflect.StructField, reflect.Value) bool) bool {
	for field, value := range group.Fields() {
		_, isEmbedded := field.Tag.Lookup("embed")
		_, isArgument := field.Tag.Lookup("arg")
		switch {
		case field.Anonymous || isEmbedded:
			if !walkFields(value, yield) {
				return false
			}
		case field.Tag.Get("kong") != "-" && !isArgument && !yield(field, value):
			return false
		}
	}
	return true
}

// A givenFlag is one of the script's, with its value if it takes one.
type givenFlag struct {
	Flag
	value string
}

// givenIn finds the script's flags that are set in a struct. It goes by their names, so
// a command may declare a flag again in order to describe it in its own words.
func givenIn(group any) (given []givenFlag) {
	for field, value := range fieldsOf(group) {
		flag, isKnown := FlagNamed(nameOf(field))
		if !isKnown || value.IsZero() {
			continue
		}
		text := fmt.Sprint(reflect.Indirect(value).Interface())
		if flag.IsList {
			text = strings.Join(value.Convert(reflect.TypeFor[[]string]()).Interface().([]string), ",")
		}
		if text != "" {
			given = append(given, givenFlag{flag, text})
		}
	}
	return given
}

func argsOf(given []givenFlag) (args []string) {
	for _, flag := range given {
		if args = append(args, flag.Name); flag.Placeholder != "" {
			args = append(args, flag.value)
		}
	}
	return args
}

// Args gives the script's arguments for the flags that are set in a struct. It leaves
// out those that a plan holds, and those that waggle resolves.
func Args(group any) []string {
	return argsOf(slices.DeleteFunc(givenIn(group), func(f givenFlag) bool { return f.isSaved || f.isResolved }))
}

// With gives the settings, overridden by those of their flags that are set in a struct.
func (s Settings) With(group any) Settings {
	for field, value := range fieldsOf(group) {
		if flag, _ := FlagNamed(nameOf(field)); flag.isSaved && !value.IsZero() {
			reflect.ValueOf(&s).Elem().FieldByName(flag.field).Set(value)
		}
	}
	return s
}

// AlteringSteps names the flags that are set in a struct, and that a saved plan has decided already.
func AlteringSteps(group any) (names []string) {
	for _, flag := range givenIn(group) {
		if flag.AltersSteps {
			names = append(names, flag.Name)
		}
	}
	return names
}
