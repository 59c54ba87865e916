package nixeval

import (
	"reflect"

	"waggle/hive"
)

var nodeFields = reflect.VisibleFields(reflect.TypeFor[hive.Node]())

// decodeTagged reads each option that has tags in hive.Node, as its kind says.
func decodeTagged(f *fields, n *hive.Node) {
	node := reflect.ValueOf(n).Elem()
	for _, field := range nodeFields {
		option, value := field.Tag.Get("option"), node.FieldByIndex(field.Index)
		switch field.Tag.Get("kind") {
		case "flag":
			value.SetBool(f.flag(option))
		case "seconds":
			value.SetInt(int64(f.seconds(option)))
		case "text":
			value.SetString(f.nonEmptyText(option))
		case "texts":
			value.Set(reflect.ValueOf(f.texts(option)))
		}
	}
}
