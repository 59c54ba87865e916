package hive

import (
	"reflect"
	"slices"
)

var taggedFields = slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[Node]()), func(field reflect.StructField) bool {
	return field.Tag == ""
})

// tagged holds each option that has tags in Node to the rules of its kind.
func (v *validator) tagged(n Node) {
	node := reflect.ValueOf(n)
	for _, field := range taggedFields {
		option, value := field.Tag.Get("option"), node.FieldByIndex(field.Index)
		switch field.Tag.Get("kind") {
		case "seconds":
			v.timeout(option, int(value.Int()))
		case "text":
			v.withoutNUL(option, value.String())
		case "texts":
			v.withoutNUL(option, value.Interface().([]string)...)
		}
	}
}
