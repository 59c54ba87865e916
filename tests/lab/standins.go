package lab

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

//go:embed standins/*.nix
var standIns embed.FS

// WriteStandIns writes the folder standins into Dir. In a file beside that folder,
// DeployRS and what the Expr methods give are Nix expressions that need no nixpkgs.
func (d *Deployer) WriteStandIns() {
	d.lab.t.Helper()
	d.lab.must(os.RemoveAll(d.Path("standins")))
	d.lab.must(os.CopyFS(d.Dir, standIns))
}

// DeployRS stands for deploy-rs.lib.PLATFORM.activate. It has custom, nixos, darwin,
// home-manager and noop, which make a wrapper named activatable-NAME.
const DeployRS = "(import ./standins/deploy-rs.nix)"

// Darwin describes a nix-darwin system. Its activate is an activation with the
// Action "switch". It exits 2 unless root runs it, and moves the running system
// last, and only if all went well.
type Darwin struct {
	// Version ends the store path. It is "1" by default, and "0" for an initial system.
	Version string
	// ActivateUser makes activate-user an activation of its own, with that name as its
	// Action. Otherwise it is marked deprecated, and only notes "deprecated activate-user".
	ActivateUser bool
	// Platform is what the system says that it runs on: MacPlatform by default.
	Platform string
	// Activate is run by sh in the activation, as Activation.Script is.
	Activate string
	// Script ends the build. It is run by sh in $out.
	Script string
	// Config is Nix text for the inside of config, such as `deployment.tags = [ "desk" ];`.
	Config string
}

// Expr gives an entry of darwinConfigurations, with system and config.system.build.toplevel.
func (s Darwin) Expr(node string) string {
	return standIn("darwin", map[string]string{
		"name": node, "version": s.Version, "platform": cmp.Or(s.Platform, MacPlatform), "activate": s.Activate, "script": s.Script,
	}, fmt.Sprintf("activateUser = %t; config = { %s };", s.ActivateUser, s.Config))
}

// Home describes a home-manager generation. Its activate is an activation with the
// Action "switch", or "dry-activate" under DRY_RUN. With the wrong USER or HOME, or
// without nix-env on PATH, it fails before the activation starts.
type Home struct {
	// User is needed. Directory is /home/USER by default: see Host.HomeOf.
	User, Directory string
	// Version is "1" by default. The home's file .home-version holds it.
	Version string
	// Files holds more files, by their paths in the home.
	Files map[string]string
	// Old leaves out gen-version. Then activate ignores its arguments, and always sets the profile.
	Old bool
	// Platform is NativePlatform by default.
	Platform string
	// Activate, Script and Config are as for Darwin. Activate runs once the files are linked.
	Activate, Script, Config string
}

// Expr gives an entry of homeConfigurations, with activationPackage, and
// config.home's username, homeDirectory and activationPackage.
func (h Home) Expr() string {
	return standIn("home", map[string]string{
		"username": h.User, "homeDirectory": cmp.Or(h.Directory, "/home/"+h.User),
		"version": h.Version, "platform": h.Platform, "activate": h.Activate, "script": h.Script,
	}, fmt.Sprintf("old = %t; files = { %s}; config = { %s };", h.Old, attributes(h.Files), h.Config))
}

// Package describes a plain package, with a file version. Its bin/start is an
// activation with the Action "start".
type Package struct {
	// Name is "app" by default, and Version "1". They end the store path.
	Name, Version string
	// Platform is NativePlatform by default.
	Platform string
	// Activate and Script are as for Darwin.
	Activate, Script string
}

// Expr gives the derivation.
func (p Package) Expr() string {
	return standIn("package", map[string]string{
		"name": cmp.Or(p.Name, "app"), "version": p.Version, "platform": p.Platform, "activate": p.Activate, "script": p.Script,
	}, "")
}

// standIn calls one of the files. A text that is empty keeps the file's default.
func standIn(file string, texts map[string]string, more string) string {
	maps.DeleteFunc(texts, func(_, text string) bool { return text == "" })
	texts["buildPlatform"] = NativePlatform
	return fmt.Sprintf("(import ./standins/%s.nix { %s%s })", file, attributes(texts), more)
}

func attributes(texts map[string]string) string {
	var set strings.Builder
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		fmt.Fprintf(&set, "%s = %s; ", Quote(name), Quote(texts[name]))
	}
	return set.String()
}
