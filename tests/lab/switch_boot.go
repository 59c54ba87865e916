package lab

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// BootSize is the size of a host's /boot, in KiB.
const BootSize = 2048

// What systemd-boot and its installer keep in /boot.
const (
	loaderConf   = "/boot/loader/loader.conf"
	entryFolder  = "/boot/loader/entries"
	kernelFolder = "/boot/EFI/nixos"
	// otherLoader names the default system of a System with OtherLoader.
	otherLoader = "/boot/other-loader"
	// OtherProfiles is the folder of the profiles that nixos-rebuild --profile-name makes.
	OtherProfiles = "/nix/var/nix/profiles/system-profiles"
)

// A disk is the path of a host's root: empty on the host itself. No folder on the way
// to a file may be a link, since that would be followed on the real machine.
type disk string

func (d disk) path(name string) string { return string(d) + name }
func (d disk) read(name string) string { return contentOf(d.path(name)) }

func (d disk) has(name string) bool {
	_, err := os.Lstat(d.path(name))
	return err == nil
}

// list gives the paths that match a pattern.
func (d disk) list(pattern string) []string {
	names, _ := filepath.Glob(d.path(pattern)) // The patterns are well formed.
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, string(d))
	}
	return names
}

// target gives where a link leads, or nothing.
func (d disk) target(name string) string {
	target, _ := os.Readlink(d.path(name))
	return target
}

// unwrap gives the system inside a wrapper of deploy-rs, or else its argument.
func (d disk) unwrap(system string) string {
	return cmp.Or(strings.TrimSuffix(d.target(system+"/activate"), "/activate"), system)
}

// A bootFile is a file that an installer wants in /boot.
type bootFile struct{ name, content string }

// installBootLoader takes the steps of NixOS's installer of systemd-boot. That lists the newest
// generations, deletes what they do not need, writes them oldest first, and sets the default last.
func (d disk) installBootLoader(system string, anew bool) error {
	switch {
	case !d.has(system + "/kernel"):
		return nil
	case d.has(system + "/other-loader"):
		return errors.Join(os.RemoveAll(d.path("/boot/loader")), text(system).write(d.path(otherLoader)))
	case anew:
		if err := os.RemoveAll(d.path(loaderConf)); err != nil {
			return err
		}
	}
	files, defaultEntry := d.bootFiles(system)
	for at, f := range files {
		// An entry keeps its counter of tries.
		for _, counted := range d.list(strings.TrimSuffix(f.name, ".conf") + "+*.conf") {
			files[at].name = counted
		}
	}
	if len(files) == 0 {
		return errors.New("no system generations found")
	}
	for _, name := range slices.Concat(d.list(kernelFolder+"/*"), d.list(entryFolder+"/nixos-*.conf"), d.list(otherLoader)) {
		if !slices.ContainsFunc(files, func(f bootFile) bool { return f.name == name }) {
			if err := os.Remove(d.path(name)); err != nil {
				return err
			}
		}
	}
	for _, f := range files {
		if !d.has(f.name) {
			if err := d.replace(f); err != nil {
				return err
			}
		}
	}
	return d.replace(bootFile{loaderConf, "timeout 5\ndefault " + defaultEntry + "\nconsole-mode keep\n"})
}

// replace leaves its temporary file behind when the room runs out, as the real installer does.
func (d disk) replace(f bootFile) error {
	if err := text(f.content).write(d.path(f.name + ".tmp")); err != nil {
		return err
	}
	return os.Rename(d.path(f.name+".tmp"), d.path(f.name))
}

// bootFiles gives the files that system's installer wants, in order, and the pattern for the default entry.
func (d disk) bootFiles(system string) (files []bootFile, defaultEntry string) {
	defaultEntry = "nixos-*"
	for _, generation := range d.listedGenerations(numberIn(d.read(system + "/bin/systemd-boot"))) {
		base := d.unwrap(d.target(generation))
		if !d.has(base + "/kernel") {
			continue
		}
		members := []string{base}
		for _, name := range d.list(base + "/specialisation/*") {
			members = append(members, d.target(name))
		}
		for _, member := range members {
			kernel, initrd := d.copyOf(member+"/kernel"), d.copyOf(member+"/initrd")
			if size := numberIn(d.read(member + "/secrets-size")); size > 0 {
				initrd = bootFile{strings.TrimSuffix(initrd.name, ".efi") + "-secrets.efi", initrd.content + strings.Repeat("s", size<<10)}
			}
			entry := fmt.Sprintf("title NixOS%s\nversion Generation %d NixOS\nlinux %s\ninitrd %s\noptions init=%s/init %s\nsort-key nixos", titleOf(generation), numberIn(path.Base(generation)),
				strings.TrimPrefix(kernel.name, "/boot"), strings.TrimPrefix(initrd.name, "/boot"), member, d.read(member+"/kernel-params"))
			id := fmt.Sprintf("nixos-%x.conf", sha256.Sum256([]byte(entry)))
			files = append(files, kernel, initrd, bootFile{entryFolder + "/" + id, entry})
			if member == system {
				defaultEntry = id
			}
		}
	}
	return files, defaultEntry
}

// titleOf names the profile of a generation, unless that is the system's own.
func titleOf(generation string) string {
	if name, _, _ := strings.Cut(path.Base(generation), "-"); path.Dir(generation) == OtherProfiles {
		return " [" + name + "]"
	}
	return ""
}

// listedGenerations gives the links of each profile's newest generations, oldest first. A limit of 0 is none.
func (d disk) listedGenerations(limit int) (listed []string) {
	others := slices.DeleteFunc(d.list(OtherProfiles+"/*"), func(name string) bool { return strings.HasSuffix(name, "-link") })
	for _, profile := range append([]string{profileLink}, others...) {
		links := d.list(profile + "-*-link")
		slices.SortFunc(links, func(a, b string) int { return numberIn(path.Base(a)) - numberIn(path.Base(b)) })
		if limit > 0 {
			links = links[max(0, len(links)-limit):]
		}
		listed = append(listed, links...)
	}
	return listed
}

// copyOf gives the copy in /boot of a system's kernel or initrd.
func (d disk) copyOf(name string) bootFile {
	source := cmp.Or(d.target(name), name)
	return bootFile{fmt.Sprintf("%s/%s-%s.efi", kernelFolder, path.Base(path.Dir(source)), path.Base(source)), d.read(source)}
}

var firstNumber = regexp.MustCompile(`[0-9]+`)

// numberIn gives the first number in a text, or 0.
func numberIn(text string) int {
	number, _ := strconv.Atoi(firstNumber.FindString(text))
	return number
}

// setting gives the rest of the line that starts with a word, in an entry or in loader.conf.
func setting(content, word string) string {
	_, rest, _ := strings.Cut("\n"+content, "\n"+word+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
