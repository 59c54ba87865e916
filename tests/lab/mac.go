package lab

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

//go:embed mac/*.sh
var macScripts embed.FS

// A macUtility is a program of macOS that a wrapper stands in for. The wrapper is
// mac/options.sh, and then mac/NAME.sh if more than the options differ from GNU's.
type macUtility struct {
	path string
	// letters is for getopts: those of Apple's options that the wrapper can honour.
	letters string
	// first holds options that bring the real program closer to Apple's.
	first string
	// busybox takes the real program from BusyBox.
	busybox bool
}

// macUtilities follows macOS 14: file_cmds-428, shell_cmds-302, text_cmds-165 and adv_cmds-213.
var macUtilities = []macUtility{
	{path: "/bin/cat", letters: "benstuv"},
	{path: "/bin/chmod", letters: "Rfv"},
	{path: "/bin/cp", letters: "HLPRafilnprsvx"},
	{path: "/bin/date", letters: "r:u"},
	{path: "/bin/dd"},
	{path: "/bin/df", letters: "Phik", first: "-B512"},
	{path: "/bin/hostname", letters: "fs"},
	{path: "/bin/ln", letters: "LPfhinsv"},
	{path: "/bin/ls", letters: "1ACFHLRSacdfghiklmnpqrstux"},
	{path: "/bin/mkdir", letters: "m:pv"},
	{path: "/bin/mv", letters: "fhinv"},
	{path: "/bin/ps", letters: "Aaeo:p:wx"},
	{path: "/bin/realpath", letters: "q", first: "-e"},
	{path: "/bin/rm", letters: "IRdfirv"},
	{path: "/bin/rmdir", letters: "pv"},
	{path: "/bin/sleep"},
	{path: "/bin/sync"},
	{path: "/usr/bin/base64", letters: "d", first: "-w0"},
	{path: "/usr/bin/basename", letters: "as:"},
	{path: "/usr/bin/chgrp", letters: "HLPRfhv"},
	{path: "/usr/bin/cksum"},
	{path: "/usr/bin/cmp", letters: "ls"},
	{path: "/usr/bin/comm", letters: "123"},
	{path: "/usr/bin/cut", letters: "b:c:d:f:ns"},
	{path: "/usr/bin/dirname"},
	{path: "/usr/bin/dscacheutil"},
	{path: "/usr/bin/du", letters: "HLPacd:hkmsx", first: "-B512"},
	{path: "/usr/bin/env", letters: "0iu:"},
	{path: "/usr/bin/find"},
	{path: "/usr/bin/grep", letters: "A:B:C:EFGHILRUabce:f:hilm:noqrsvwxz"},
	{path: "/usr/bin/head", letters: "c:n:", busybox: true},
	{path: "/usr/bin/id", letters: "Ggnru"},
	{path: "/usr/bin/mkfifo", letters: "m:"},
	{path: "/usr/bin/mktemp", letters: "dqt:u"},
	{path: "/usr/bin/nohup"},
	{path: "/usr/bin/openssl"},
	{path: "/usr/bin/paste", letters: "d:s"},
	{path: "/usr/bin/readlink", letters: "fn"},
	{path: "/usr/bin/sed", letters: "Ee:f:i:nru", first: "--posix"},
	{path: "/usr/bin/sort", letters: "Vbcdfghik:mno:rst:uz"},
	{path: "/usr/bin/stat", letters: "Lf:nq"},
	{path: "/usr/bin/tail", letters: "Fc:fn:qv"},
	{path: "/usr/bin/tee", letters: "ai"},
	{path: "/usr/bin/touch", letters: "achmr:t:"},
	{path: "/usr/bin/tr", letters: "Ccdsu"},
	{path: "/usr/bin/uname", letters: "amnrs"},
	{path: "/usr/bin/uniq", letters: "cdf:is:u"},
	{path: "/usr/bin/wc", letters: "clmw"},
	{path: "/usr/bin/xargs", letters: "0E:I:L:P:n:rs:tx", first: "-r"},
	{path: "/usr/sbin/chown", letters: "HLPRfhv"},
	{path: "/usr/sbin/ioreg"},
	{path: "/usr/sbin/sysctl", letters: "n"},
}

// macLinks is the programs of macOS for which the real machine's serve as they are.
var macLinks = strings.Fields(`
	/bin/[ /bin/bash /bin/dash /bin/echo /bin/expr /bin/kill /bin/link /bin/pwd /bin/stty /bin/test /bin/unlink
	/usr/bin/bzip2 /usr/bin/curl /usr/bin/diff /usr/bin/false /usr/bin/gzip /usr/bin/nice /usr/bin/od /usr/bin/printenv
	/usr/bin/printf /usr/bin/scp /usr/bin/seq /usr/bin/ssh /usr/bin/ssh-keygen /usr/bin/su /usr/bin/sudo /usr/bin/tar
	/usr/bin/true /usr/bin/tty /usr/bin/whoami /usr/bin/yes`)

// macSubstitute holds programs that take the place of a Mac's, on no other machine.
var macSubstitute = substitute{variable: "WAGGLE_TEST_MAC", folder: "/lab/mac"}

const (
	// posixBash is a link to bash, whose name puts it in POSIX mode.
	posixBash = "/lab/posix/sh"
	// hiddenProc is where a Mac has its proc file system. /proc holds only links to self and stat,
	// which /dev/fd, the dynamic loader and Nix's memory manager need.
	hiddenProc = "/lab/proc"
)

func (u macUtility) wrapper() entry {
	name := path.Base(u.path)
	program := Path + "/" + name
	if u.busybox {
		program = inLab("busybox") + " " + name
	}
	options, _ := macScripts.ReadFile("mac/options.sh")  // It is embedded.
	own, _ := macScripts.ReadFile("mac/" + name + ".sh") // Most have none.
	return entry{0o755, fmt.Sprintf("#!%s\nmac_name=%s mac_real='%s' mac_letters=%s mac_first=%s\n%s%s",
		inLab("dash"), name, program, u.letters, u.first, options, cmp.Or(string(own), `run "$@"`))}
}

// macFiles gives the programs that a Mac's sessions find, and what those read.
func macFiles() (tree, error) {
	for _, name := range []string{"busybox", "original-awk"} {
		if realPrograms()[name] == "" {
			return nil, fmt.Errorf("%s is not installed under /usr: run tests/setup/packages.sh", name)
		}
	}
	// The echo of Apple's sh reads backslashes and takes no -n.
	files := tree{
		"/bin/sh":      {0o755, fmt.Sprintf("#!%s\nexec %s -O xpg_echo \"$@\"\n", inLab("dash"), posixBash)},
		"/usr/bin/awk": link(inLab("original-awk")),
	}
	for _, file := range macLinks {
		if name := path.Base(file); realPrograms()[name] != "" {
			files[file] = link(inLab(name))
		}
	}
	for _, u := range macUtilities {
		files[u.path] = u.wrapper()
	}
	if err := substituteMacPrograms(files); err != nil {
		return nil, err
	}
	files[posixBash] = link(inLab("bash"))
	files["/sbin"] = folder(0o755)
	files["/proc/self"], files["/proc/stat"] = link(hiddenProc+"/self"), link(hiddenProc+"/stat")
	files["/lab/platform-uuid"] = text(strings.ToUpper(newUUID()) + "\n")
	return files, nil
}

// substituteMacPrograms adds no program, so that a whole set of BSD's utilities brings no timeout along.
func substituteMacPrograms(programs tree) error {
	bin, err := macSubstitute.bin()
	if bin == "" {
		return err
	}
	for file := range programs {
		if _, err := os.Stat(filepath.Join(bin, path.Base(file))); err == nil {
			programs[file] = link(path.Join(macSubstitute.folder, filepath.Base(bin), path.Base(file)))
		}
	}
	return nil
}

// withProc makes a command that lists processes work on a Mac too.
func (m *Machine) withProc(args ...string) []string {
	if m.kind != Mac {
		return args
	}
	return append([]string{"unshare", "--mount-proc"}, args...)
}
