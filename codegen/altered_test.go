package codegen

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waggle/plan"
)

var shells = []string{"dash", "bash", "busybox ash", "mksh"}

func underEachShell(t *testing.T, name string, test func(t *testing.T, shell string)) {
	for _, shell := range shells {
		t.Run(name+"/"+shell, func(t *testing.T) {
			t.Parallel()
			test(t, shell)
		})
	}
}

type alteredRun struct {
	folder, stdout, stderr string
	exit                   int
}

// runAltered runs a plan's script among those files, with some of its functions replaced
// by the program's. It needs neither Nix nor a node, and so no root.
func runAltered(t *testing.T, shell string, p plan.Plan, program string, files map[string]string, args ...string) alteredRun {
	t.Helper()
	script, err := Script(p, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const start = "main \"$@\"\n"
	all := map[string]string{"deploy": strings.TrimSuffix(string(script), start) + "need_tools() { :; }\nsecure_store() { :; }\n" + program + start}
	maps.Copy(all, files)
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "env", slices.Concat(strings.Fields(shell), []string{"deploy"}, args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folderWith(t, all), &stdout, &stderr
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+cmd.Dir)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return alteredRun{cmd.Dir, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (r alteredRun) file(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(r.folder, name))
	if err != nil {
		t.Fatalf("%v\n%s", err, r.stderr)
	}
	return data
}
