package codegen

import (
	"fmt"
	"strings"
)

const generatedRecords = "# The readers and writers of records. Generated from codegen/records.go, which describes the fields.\n"

// recordsShell gives three functions for each record: reset_NAME empties it, set_NAME takes
// words NAME=VALUE into it, and with_NAME runs a command with those words as its last arguments.
func recordsShell(records ...record) string {
	var b strings.Builder
	b.WriteString(generatedRecords)
	for _, r := range records {
		fmt.Fprintf(&b, "\nreset_%s() {\n%s}\n", r.name, r.forEachField("\t%[2]s=''\n"))
		fmt.Fprintf(&b, "\nset_%s() {\n\twhile [ $# -gt 0 ]; do\n\t\tcase $1 in\n%s\t\tesac\n\t\tshift\n\tdone\n}\n", r.name, r.forEachField("\t\t%[1]s=*) %[2]s=${1#*=} ;;\n"))
		fmt.Fprintf(&b, "\nwith_%s() {\n\t\"$@\"%s\n}\n", r.name, r.forEachField(" \\\n\t\t${%[2]s:+\"%[1]s=$%[2]s\"}"))
	}
	return b.String()
}

// forEachField joins a format's text for each field. It is given the field's name and its variable.
func (r record) forEachField(format string) (text string) {
	for _, field := range r.fields {
		text += fmt.Sprintf(format, field, r.prefix+field)
	}
	return text
}

// recordsAwk tells base/fields.awk the fields of each record.
func recordsAwk(records ...record) string {
	var b strings.Builder
	for _, r := range records {
		fmt.Fprintf(&b, "\tdefine_record(%q, %q)\n", r.name, strings.Join(r.fields, " "))
	}
	return generatedRecords + "\nBEGIN {\n" + b.String() + "}\n"
}
