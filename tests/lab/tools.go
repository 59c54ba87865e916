package lab

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Folders that every machine has.
const (
	// Path is the PATH of every machine. Neither waggle nor Go is on it. On a
	// host it holds only what every NixOS has. Only on NixOS do SSH sessions get it.
	Path = "/lab/sw/bin"
	// realUsr is the real machine's /usr, into which Path links.
	realUsr = "/lab/usr"
	// trueDate is the date command of a machine whose own is wrong.
	trueDate = "/lab/date"
)

// nixOSPrograms is what a host has beside Nix: from coreutils, util-linux and
// the other packages that NixOS always installs.
var nixOSPrograms = strings.Fields(`
	[ b2sum base32 base64 basename basenc cat chgrp chmod chown chroot cksum comm cp csplit cut date dd df dirname du
	echo env expand expr false fmt fold groups head hostname id install join kill link ln logname ls md5sum mkdir mkfifo
	mknod mktemp mv nice nl nohup nproc numfmt od paste printenv printf pwd readlink realpath rm rmdir seq sha1sum
	sha256sum sha512sum shuf sleep sort split stat stdbuf stty sync tac tail tee test timeout touch tr true truncate
	tsort tty uname unexpand uniq unlink uptime wc who whoami yes
	findmnt flock getopt hexdump logger lsblk mount mountpoint rev runuser script setpriv setsid su umount unshare
	awk bash bzip2 cmp curl diff doas find free gawk getconf getent grep gunzip gzip ip pgrep ps scp sed ssh ssh-keygen sudo
	tar which xargs xz zstd`)

// powerPrograms could stop or reconfigure the real machine, so no machine of the
// lab can run them by any path, but for the systemdPrograms of a host that has its own.
var powerPrograms = []string{"bootctl", "halt", "kexec", "poweroff", "reboot", "shutdown", "systemctl", "systemd-run", "telinit"}

// realPrograms maps the names of the real machine's programs to their files
// under /usr. Links are followed here, since the lab has no /etc/alternatives.
var realPrograms = sync.OnceValue(func() map[string]string {
	programs := map[string]string{}
	for _, dir := range []string{"/usr/sbin", "/usr/bin"} {
		entries, _ := os.ReadDir(dir) // What is missing is reported when it is needed.
		for _, entry := range entries {
			if file, err := filepath.EvalSymlinks(filepath.Join(dir, entry.Name())); err == nil && strings.HasPrefix(file, "/usr/") {
				programs[entry.Name()] = file
			}
		}
	}
	return programs
})

// A substitute is another version of a package than the real machine's.
type substitute struct {
	// variable names its bin folder, which has to hold program, if that is set.
	variable, program string
	// folder is where machines have the folder above that one.
	folder string
}

// substitutes are for all machines.
var substitutes = []substitute{
	{"WAGGLE_TEST_NIX", "nix-store", "/lab/nix"}, {"WAGGLE_TEST_SSH", "sshd", "/lab/ssh"}, {"WAGGLE_TEST_AWK", "awk", "/lab/awk"},
}

// bin is its bin folder with links followed, or empty if none is asked for.
func (s substitute) bin() (string, error) {
	dir := os.Getenv(s.variable)
	if dir == "" {
		return "", nil
	}
	if _, err := os.Stat(filepath.Join(dir, s.program)); err != nil || !filepath.IsAbs(dir) {
		return "", fmt.Errorf("%s=%s is not the absolute path of a folder that holds %s", s.variable, dir, cmp.Or(s.program, "programs"))
	}
	return filepath.EvalSymlinks(dir)
}

// substituted maps the names of the substitutes' programs to their paths on machines.
var substituted = sync.OnceValues(func() (map[string]string, error) {
	paths := map[string]string{}
	for _, s := range substitutes {
		bin, err := s.bin()
		if err != nil {
			return nil, err
		}
		entries, _ := os.ReadDir(bin) // Without a substitute, there are none.
		for _, entry := range entries {
			paths[entry.Name()] = filepath.Join(s.folder, filepath.Base(bin), entry.Name())
		}
	}
	return paths, nil
})

// inLab gives the path by which machines reach a program of the real machine, or its substitute.
func inLab(program string) string {
	if paths, _ := substituted(); paths[program] != "" {
		return paths[program]
	}
	return realUsr + strings.TrimPrefix(realPrograms()[program], "/usr")
}

func isNix(program string) bool { return program == "nix" || strings.HasPrefix(program, "nix-") }

// linkTools fills the folders that machines have as Path.
func (l *Lab) linkTools() error {
	if _, err := substituted(); err != nil {
		return err
	}
	for _, name := range []string{"sshd", "ssh", "nix-store", "ip", "nft", "nsenter", "pgrep", "sudo", "bash", "dash"} {
		if realPrograms()[name] == "" {
			return fmt.Errorf("%s is not installed under /usr: run tests/setup/packages.sh", name)
		}
	}
	node, deployer := tree{}, tree{}
	for name := range realPrograms() {
		if slices.Contains(powerPrograms, name) || slices.Contains([]string{"go", "gofmt", "waggle"}, name) {
			continue
		}
		program := link(inLab(name))
		deployer[name] = program
		if isNix(name) || slices.Contains(nixOSPrograms, name) {
			node[name] = program
		}
	}
	node["sh"] = link(inLab("bash"))
	withSystemd := maps.Clone(node)
	for _, name := range systemdPrograms {
		withSystemd[name] = link(inLab(name))
	}
	for dir, programs := range map[string]tree{nodeTools: node, systemdTools: withSystemd, deployerTools: deployer} {
		programs["reboot"], programs["bootctl"], programs["lab-note"] = helperScript(roleReboot), helperScript(roleBootctl), helperScript(roleNote)
		if err := programs.write(l.outside(dir)); err != nil {
			return err
		}
	}
	return nil
}

// Source is the checkout: the nearest folder with a go.mod, from the one in
// which the test started upwards. It is empty if there is none.
func Source() string { return source }

var source = func() string {
	dir, _ := os.Getwd()
	for ; len(dir) > 1; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}()

// sharedFolders lists the real folders that tests may want a deployer to read.
func sharedFolders() []string {
	cache, _ := os.UserCacheDir()
	folders := []string{source, filepath.Join(cache, "waggle-tests"), os.Getenv("WAGGLE_TEST_NIXPKGS")}
	return slices.DeleteFunc(folders, func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil || !filepath.IsAbs(dir)
	})
}

// waggleBinary is kept in memory, because no one would be left to remove a file
// that all tests share.
var waggleBinary = sync.OnceValues(func() ([]byte, error) {
	if other := os.Getenv("WAGGLE_TEST_BINARY"); other != "" {
		return os.ReadFile(other)
	}
	dir, err := os.MkdirTemp("", "waggle-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	build := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "./cmd/waggle")
	build.Dir = source
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building waggle: %w\n%s", err, output)
	}
	return os.ReadFile(filepath.Join(dir, "waggle"))
})

func (l *Lab) installWaggle() error {
	binary, err := waggleBinary()
	if err != nil {
		return err
	}
	// A child forked during the write would hold the file open, and busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(filepath.Join(l.binDir(), "waggle"), binary, 0o755)
}

// WagglePath gives the path, on every machine, of a waggle built from the
// checkout. The first call in a test binary builds it.
func (l *Lab) WagglePath() string {
	l.t.Helper()
	l.must(l.waggle())
	return "/lab/bin/waggle"
}

// generateKey writes a new SSH key to path, and its public half beside it.
func generateKey(path string) error {
	if output, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path).CombinedOutput(); err != nil {
		return fmt.Errorf("ssh-keygen: %w: %s", err, output)
	}
	return nil
}
