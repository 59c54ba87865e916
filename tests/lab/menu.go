package lab

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The EFI variables that bootctl's set-default and set-oneshot write, and the firmware's own.
const (
	efiVariables  = "/sys/firmware/efi/efivars"
	efiDefault    = efiVariables + "/LoaderEntryDefault-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
	efiOneShot    = efiVariables + "/LoaderEntryOneShot-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
	efiSecureBoot = efiVariables + "/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
)

// efiText gives a variable's file: four bytes of flags, and the text in UTF-16.
func efiText(value string) entry {
	return text("\a\x00\x00\x00" + strings.Join(strings.Split(value, ""), "\x00") + "\x00\x00\x00")
}

func (d disk) readVariable(name string) string {
	return strings.Trim(strings.ReplaceAll(d.read(name), "\x00", ""), "\a")
}

// A menuEntry is one of systemd-boot's. Its file's name may end in a counter, +LEFT or +LEFT-DONE, which is no part of its id.
type menuEntry struct{ file, id, triesLeft, text string }

var counter = regexp.MustCompile(`\+([0-9]+)(-[0-9]+)?\.conf$`)

// menu gives the entries in systemd-boot's order: spent ones last, and then by sort key and by falling version.
func (d disk) menu() (entries []menuEntry) {
	for _, file := range d.list(entryFolder + "/*.conf") {
		e := menuEntry{file: file, id: counter.ReplaceAllString(path.Base(file), ".conf"), text: d.read(file)}
		if parts := counter.FindStringSubmatch(file); parts != nil {
			e.triesLeft = parts[1]
		}
		entries = append(entries, e)
	}
	spent := map[string]int{"0": 1}
	slices.SortFunc(entries, func(a, b menuEntry) int {
		return cmp.Or(spent[a.triesLeft]-spent[b.triesLeft], strings.Compare(setting(a.text, "sort-key"), setting(b.text, "sort-key")),
			numberIn(setting(b.text, "version"))-numberIn(setting(a.text, "version")))
	})
	return entries
}

// choose gives the first entry that matches the one-shot, an EFI default or loader.conf, or else the first of all.
// A spent one is passed over, as with the setting "preferred".
func (d disk) choose(entries []menuEntry, oneShot string) menuEntry {
	for _, pattern := range []string{oneShot, d.readVariable(efiDefault), setting(d.read(loaderConf), "default"), "*"} {
		for _, e := range entries {
			if matches, _ := path.Match(pattern, e.id); matches && e.triesLeft != "0" {
				return e
			}
		}
	}
	return menuEntry{}
}

// parameters gives the kernel's, from all of an entry's lines "options".
func (e menuEntry) parameters() (words []string) {
	for line := range strings.Lines(e.text) {
		if rest, is := strings.CutPrefix(line, "options "); is {
			words = append(words, strings.Fields(rest)...)
		}
	}
	return words
}

// systemOf gives what an entry starts, or nothing if a file of it is missing.
func (d disk) systemOf(e menuEntry) string {
	if e.text == "" || !d.has("/boot"+setting(e.text, "linux")) || !d.has("/boot"+setting(e.text, "initrd")) {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(e.parameters()[0], "init="), "/init")
}

// bootDefault gives the system that the loader would start once any one-shot and any last try are spent, or nothing.
func (d disk) bootDefault() string {
	if d.has(otherLoader) {
		return d.read(otherLoader)
	}
	return d.systemOf(d.choose(slices.DeleteFunc(d.menu(), func(e menuEntry) bool { return e.triesLeft == "1" }), ""))
}

// takeEntry does what the loader does at a boot: it chooses, removes the one-shot, and spends a last try.
func (d disk) takeEntry() (menuEntry, error) {
	e := d.choose(d.menu(), d.readVariable(efiOneShot))
	if err := os.RemoveAll(d.path(efiOneShot)); err != nil || e.triesLeft != "1" {
		return e, err
	}
	return e, os.Rename(d.path(e.file), d.path(counter.ReplaceAllString(e.file, "+0-1.conf")))
}

// bootctl stands in for the one command of it that is used.
func bootctl(args []string) error {
	switch {
	case len(args) != 2 || args[0] != "set-oneshot":
		return os.ErrInvalid
	case !disk("").has(efiVariables):
		return os.ErrNotExist
	case args[1] == "":
		return os.RemoveAll(efiOneShot)
	}
	return efiText(args[1]).write(efiOneShot)
}
