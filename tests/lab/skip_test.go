package lab_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestWithoutRootSkippedTestsAreCounted(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run", "^(TestRoutes|TestUsers)$")
	// In a session of its own, it has no terminal to write to.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		const nobody = 65534
		// By its name the program lies in a folder that only root may enter.
		cmd.Path, cmd.SysProcAttr.Credential = "/proc/self/exe", &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "SKIPPED: 2 of the tests in tests/lab: the lab needs root") {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestEveryPackageCountsItsSkippedTests(t *testing.T) {
	files, err := filepath.Glob("../*/*_test.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no tests: %v", err)
	}
	for _, file := range files {
		main := filepath.Join(filepath.Dir(file), "main_test.go")
		if text, err := os.ReadFile(main); err != nil || !strings.Contains(string(text), "lab.Main(m)") {
			t.Fatalf("%s needs a TestMain that calls lab.Main", main)
		}
	}
}
