package lab

import (
	"os"
	"path"
	"strings"
)

// defaultEntry gives the name of the entry that loader.conf names.
func (h *Host) defaultEntry() string {
	return setting(disk(h.outside("")).read(loaderConf), "default")
}

// PinBootDefault does what bootctl set-default does with the present default. No installer undoes it.
func (h *Host) PinBootDefault() {
	h.lab.t.Helper()
	variable := "\a\x00\x00\x00" + strings.Join(strings.Split(h.defaultEntry(), ""), "\x00") + "\x00\x00\x00"
	h.lab.must(text(variable).write(h.outside(efiDefault)))
}

// UnpinBootDefault removes that variable.
func (h *Host) UnpinBootDefault() {
	h.lab.t.Helper()
	h.lab.must(os.Remove(h.outside(efiDefault)))
}

// BlessBootEntries takes the spent counters off again.
func (h *Host) BlessBootEntries() {
	h.lab.t.Helper()
	h.Sh(`for entry in "$1"/*+0-3.conf; do [ ! -e "$entry" ] || mv "$entry" "${entry%+*}.conf"; done`, entryFolder)
}

// SpendBootCounter leaves the default entry as it is after its last try has failed.
func (h *Host) SpendBootCounter() {
	h.lab.t.Helper()
	entry := path.Join(entryFolder, h.defaultEntry())
	h.Sh("mv " + entry + " " + strings.TrimSuffix(entry, ".conf") + "+0-3.conf")
}
