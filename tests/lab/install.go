package lab

import (
	"cmp"
	"fmt"
	"os"
	"sync"
)

// installations holds a tar archive of /nix for each initial system, since
// unpacking one takes a fraction of the time that building it does.
var installations sync.Map

// install gives the host its initial system, if it has one, as profile and boot default.
func (h *Host) install() (err error) {
	switch {
	case h.kind == NixOS:
		system := h.spec.System
		system.Version = cmp.Or(system.Version, "0")
		if err = h.installProfile(fmt.Sprintf("(%s) %s", systemNix, system.Nix("initial"))); err == nil {
			err = disk(h.outside("")).installBootLoader(h.Profile(), true)
		}
	case h.spec.Darwin != nil:
		system := *h.spec.Darwin
		system.Version = cmp.Or(system.Version, "0")
		if err = os.CopyFS(h.outside("/lab"), standIns); err == nil {
			err = h.installProfile(system.Expr("initial") + ".system")
		}
	default:
		// The daemon makes Nix's folders only when its first client comes.
		_, err = h.output("", "nix-store", "--init")
	}
	h.Initial = h.Profile()
	return err
}

// installProfile puts what an expression builds into the system profile. Its paths are relative to /lab.
func (h *Host) installProfile(expression string) error {
	type installation struct {
		sync.Mutex
		archive string
	}
	stored, _ := installations.LoadOrStore(expression, &installation{})
	cached := stored.(*installation)
	cached.Lock()
	archive := cached.archive
	var err error
	if archive == "" {
		cached.archive, err = h.output(expression, "sh", "-ec",
			`cd /lab; system=$(nix-build --no-out-link -); nix-env --profile "$0" --set "$system"; tar -c -C / nix`, profileLink)
	}
	cached.Unlock()
	if archive != "" {
		_, err = h.output(archive, "tar", "-x", "-C", "/")
	}
	return err
}
