package lab

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A homeSwitch runs on the host in place of the activate of a home-manager generation.
type homeSwitch struct {
	generation, home string
	// state is the user's state folder, and nix the folder of the nix-env on PATH.
	state, nix string
	profile    string
}

// currentHome is the link, in the state folder, to the last generation whose activation went well.
const currentHome = "/home-manager/gcroots/current-home"

// CurrentHome is the store path of a user's active home-manager generation, or empty.
func (h *Host) CurrentHome(user string) string {
	return h.StorePath(h.HomeOf(user) + "/.local/state" + currentHome)
}

func activateHome(generation, owner, directory string, args []string) (exit int, err error) {
	s := &homeSwitch{generation: generation, home: os.Getenv("HOME")}
	s.state = cmp.Or(os.Getenv("XDG_STATE_HOME"), s.home+"/.local/state")
	if err := os.Chdir(s.home); err != nil {
		return 0, err
	}
	setsProfile, err := s.setsProfile(args)
	if err == nil {
		err = s.findProfile()
	}
	if err == nil {
		err = s.checkOwner(owner, directory)
	}
	if err != nil {
		return 0, err
	}

	v := &activator{system: generation, action: "dry-activate", steps: []func() error{s.checkFiles}}
	if _, dry := os.LookupEnv("DRY_RUN"); dry {
		return v.run()
	}
	if setsProfile {
		v.steps = append(v.steps, s.setProfile)
	}
	v.action, v.steps = "switch", append(v.steps, s.linkFiles, v.runOwnScript)
	v.finish = func() error { return s.addRoot(s.state+currentHome, generation) }
	return v.run()
}

// setsProfile reads the arguments. Under driver version 1, the profile is the caller's to set.
func (s *homeSwitch) setsProfile(args []string) (bool, error) {
	if !exists(s.generation + "/gen-version") {
		return true, nil
	}
	switch strings.Join(args, " ") {
	case "", "--driver-version 0":
		return true, nil
	case "--driver-version 1":
		return false, nil
	}
	return false, fmt.Errorf("unknown options %q", args)
}

func (s *homeSwitch) runNix(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.nix, program), args...)
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

func (s *homeSwitch) addRoot(name, target string) error {
	return s.runNix("nix-store", "--realise", target, "--add-root", name)
}

func (s *homeSwitch) findProfile() error {
	nixEnv, err := exec.LookPath("nix-env")
	if err != nil {
		return err
	}
	s.nix = filepath.Dir(nixEnv)
	// These make the folder of the user's profiles: the first through an old daemon, the second in a new Nix.
	if err := s.runNix("nix-store", "--check-validity", s.generation); err != nil {
		return err
	}
	_ = s.runNix("nix-env", "--query") // home-manager ignores its failure too.

	own, shared := s.state+"/nix/profiles", profiles+"/per-user/"+os.Getenv("USER")
	switch {
	case exists(own):
		s.profile = own + "/home-manager"
		return s.moveProfile(shared + "/home-manager")
	case exists(shared):
		s.profile = shared + "/home-manager"
		return nil
	}
	return fmt.Errorf("no suitable profile directory: tried %s and %s", own, shared)
}

// moveProfile empties the place that Nix used before 2.14. What is there is lost if the new place has a profile.
func (s *homeSwitch) moveProfile(old string) error {
	current, err := os.Readlink(old)
	if err != nil {
		return nil
	}
	generations, err := filepath.Glob(old + "-*")
	if !exists(s.profile) {
		for _, name := range generations {
			err = errors.Join(err, s.addRoot(s.profile+strings.TrimPrefix(name, old), name))
		}
		err = errors.Join(err, os.Symlink(current, s.profile))
	}
	for _, name := range append(generations, old) {
		if err == nil {
			err = os.Remove(name)
		}
	}
	return err
}

func (s *homeSwitch) checkOwner(owner, directory string) error {
	if name := os.Getenv("USER"); name != owner {
		return fmt.Errorf("USER is %q, expected %q", name, owner)
	}
	if !exists(directory) || resolved(s.home) != resolved(directory) {
		return fmt.Errorf("HOME is %q, expected %q", s.home, directory)
	}
	return nil
}

// setProfile trusts current-home, but for an Old generation, so it does not repair a profile that someone else has moved.
func (s *homeSwitch) setProfile() error {
	if exists(s.generation+"/gen-version") && resolved(s.state+currentHome) == s.generation {
		return nil
	}
	return s.runNix("nix-env", "--profile", s.profile, "--set", s.generation)
}

// eachFile visits a generation's files, each with its place in the home.
func (s *homeSwitch) eachFile(generation string, visit func(source, target string) error) error {
	files := resolved(generation + "/home-files")
	if files == "" {
		return nil
	}
	return filepath.WalkDir(files, func(source string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		return visit(source, s.home+strings.TrimPrefix(source, files))
	})
}

func (s *homeSwitch) checkFiles() error {
	return s.eachFile(s.generation, func(source, target string) error {
		if exists(target) && !isManaged(target) && contentOf(target) != contentOf(source) {
			return fmt.Errorf("existing file '%s' would be clobbered", target)
		}
		return nil
	})
}

func (s *homeSwitch) linkFiles() error {
	err := s.eachFile(s.state+currentHome, func(_, target string) error {
		if !isManaged(target) || exists(s.generation+"/home-files"+strings.TrimPrefix(target, s.home)) {
			return nil
		}
		return os.Remove(target)
	})
	if err != nil {
		return err
	}
	return s.eachFile(s.generation, func(source, target string) error {
		if exists(target) && !isManaged(target) {
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		return replaceLink(target, source)
	})
}

// isManaged reports whether a file is a link into any generation.
func isManaged(file string) bool {
	target, _ := os.Readlink(file) // It is empty for what is no link.
	return strings.Contains(target, "-home-manager-files/")
}

// resolved is a path with its links followed, or empty if it leads nowhere.
func resolved(file string) string {
	target, _ := filepath.EvalSymlinks(file)
	return target
}

func exists(file string) bool { return resolved(file) != "" }
