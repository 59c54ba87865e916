// Package awktest says which awks the tests run on. With WAGGLE_TEST_AWK, which names a
// folder that tests/setup/awk.sh has made, that is only the awk in it.
package awktest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

var chosen = os.Getenv("WAGGLE_TEST_AWK")

// Commands gives the awks among which a test takes turns. Each is one or two words.
func Commands() []string {
	if chosen != "" {
		return []string{"awk"}
	}
	return []string{"gawk", "mawk", "original-awk", "busybox awk"}
}

// ByShell pairs shells with programs that are an awk when they are called so.
func ByShell() map[string]string {
	if chosen != "" {
		return map[string]string{"dash": "awk"}
	}
	return map[string]string{"dash": "mawk", "bash": "gawk", "ash": "busybox", "mksh": "original-awk"}
}

// Identify is a shell command by which the awk on PATH says what it is. No one flag suits them all.
const Identify = `{ awk --version || awk -W version || awk --help || :; } </dev/null 2>&1`

var banners = map[string]string{
	"gawk-5.2":     `GNU Awk 5\.2\.`,
	"gawk-5.3.2":   `GNU Awk 5\.3\.2,`,
	"gawk-5.4":     `GNU Awk 5\.4\.`,
	"mawk":         `mawk 1\.`,
	"busybox":      `BusyBox v`,
	"original-awk": `awk version 20`,
}

// Check fails unless what Identify has printed comes from the awk that was chosen, if one was.
func Check(identity string) error {
	if chosen == "" {
		return nil
	}
	name := filepath.Base(filepath.Dir(filepath.Clean(chosen)))
	if banner, known := banners[name]; !known || !regexp.MustCompile(`(?m)^`+banner).MatchString(identity) {
		return fmt.Errorf("WAGGLE_TEST_AWK stands for %s, but the awk that ran says:\n%s", name, identity)
	}
	return nil
}

// PutOnPath makes the chosen awk the one that this process's children find. It is for TestMain,
// and ends the process if another awk answers.
func PutOnPath() {
	if chosen == "" {
		return
	}
	var identity []byte
	err := os.Setenv("PATH", chosen+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err == nil {
		identity, err = exec.Command("sh", "-c", Identify).Output()
	}
	if err == nil {
		err = Check(string(identity))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
