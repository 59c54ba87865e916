package codegen

import (
	"fmt"
	"strings"
)

const generatedRecords = "# The readers and writers of records. Generated from records.go and noderecords.go in codegen.\n"

// deployerRecordsShell gives base/records.sh.
func deployerRecordsShell() string {
	return generatedRecords + aimRecord.reader() + decisionRecord.reader() + runRecord.reader() + resultRecord.reader() + resultRecord.writer()
}

// recordsAwk gives base/records.awk, which tells base/fields.awk the fields of each record.
func recordsAwk() string {
	var b strings.Builder
	for _, r := range []record{aimRecord, decisionRecord, runRecord, resultRecord, pastRecord} {
		fmt.Fprintf(&b, "\tdefine_record(%q, %q)\n", r.name, strings.Join(r.names(), " "))
	}
	return generatedRecords + "\nBEGIN {\n" + b.String() + "}\n"
}

// reader gives reset_NAME, which empties the record, and set_NAME, which takes words NAME=VALUE into it.
func (r record) reader() string {
	return fmt.Sprintf(`
reset_%[1]s() {
%[2]s}

set_%[1]s() {
	while [ $# -gt 0 ]; do
		case $1 in
%[3]s		esac
		shift
	done
}
`, r.name, r.forEachVariable("\t%[2]s=''\n"), r.forEachVariable("\t\t%[1]s=*) %[2]s=${1#*=} ;;\n"))
}

// writer gives with_NAME, which runs a command with the record's words as its last arguments.
func (r record) writer() string {
	return fmt.Sprintf("\nwith_%s() {\n\t\"$@\"%s\n}\n", r.name, r.forEachVariable(" \\\n\t\t${%[2]s:+\"%[1]s=$%[2]s\"}"))
}

// forEachVariable joins a format's text for each. It is given the field's name and the variable's.
func (r record) forEachVariable(format string) (text string) {
	for _, f := range r.fields {
		if f.hasVariable {
			text += fmt.Sprintf(format, f.name, r.prefix+f.name)
		}
	}
	return text
}

func (r record) names() (names []string) {
	for _, f := range r.fields {
		names = append(names, f.name)
	}
	return names
}
