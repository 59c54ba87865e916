package plan

import (
	"reflect"
	"strings"

	"waggle/hive"
)

// A copiedField is a field of Node with the tag from:"hive", and its place in hive.Node.
type copiedField struct {
	inPlan, inHive []int
	// optional is set if a saved plan may lack it, as one from before the option does.
	optional bool
}

var copiedFields = func() (copied []copiedField) {
	for field := range reflect.TypeFor[Node]().Fields() {
		if field.Tag.Get("from") != "hive" {
			continue
		}
		source, found := reflect.TypeFor[hive.Node]().FieldByName(field.Name)
		if !found {
			panic("hive.Node has no field " + field.Name)
		}
		copied = append(copied, copiedField{field.Index, source.Index, strings.HasSuffix(field.Tag.Get("json"), ",omitempty")})
	}
	return copied
}()

// soundOptions passes validation, so that a plan is judged only on what it holds.
var soundOptions = func() (options hive.Node) {
	for field, value := range reflect.ValueOf(&options).Elem().Fields() {
		if field.Tag.Get("kind") == "seconds" {
			value.SetInt(1)
		}
	}
	return options
}()

func (n *Node) copyOptions(from hive.Node) {
	node, options := reflect.ValueOf(n).Elem(), reflect.ValueOf(from)
	for _, field := range copiedFields {
		node.FieldByIndex(field.inPlan).Set(options.FieldByIndex(field.inHive))
	}
}

// copiedOptions is the inverse of copyOptions, for a saved plan to be held to a hive's rules.
func (n Node) copiedOptions() hive.Node {
	options := soundOptions
	for _, field := range copiedFields {
		if value := reflect.ValueOf(n).FieldByIndex(field.inPlan); !field.optional || !value.IsZero() {
			reflect.ValueOf(&options).Elem().FieldByIndex(field.inHive).Set(value)
		}
	}
	return options
}
