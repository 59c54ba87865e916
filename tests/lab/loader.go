package lab

import (
	"os"
	"path"
	"slices"
	"strings"
)

func (h *Host) installFirmware() error {
	if h.kind != NixOS || h.spec.NoEFIVariables {
		return nil
	}
	return text("\x06\x00\x00\x00" + map[bool]string{false: "\x00", true: "\x01"}[h.spec.SecureBoot]).write(h.outside(efiSecureBoot))
}

// BootTraces lists what the host has in /boot, its EFI variables and its other profiles that no installer would have left for its system profile.
func (h *Host) BootTraces() (traces []string) {
	d := disk(h.outside(""))
	for _, e := range d.menu() {
		if setting(e.text, "title") != "NixOS" {
			traces = append(traces, e.file)
		}
	}
	return slices.Concat(traces, d.list(efiOneShot), d.list(OtherProfiles+"/*"))
}

// defaultEntry gives the name of the entry that loader.conf names.
func (h *Host) defaultEntry() string {
	return setting(disk(h.outside("")).read(loaderConf), "default")
}

// PinBootDefault does what bootctl set-default does with the present default. No installer undoes it.
func (h *Host) PinBootDefault() {
	h.lab.t.Helper()
	h.lab.must(efiText(h.defaultEntry()).write(h.outside(efiDefault)))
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
