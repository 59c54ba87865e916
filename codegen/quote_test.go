package codegen

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

// echoHook takes the place of a script's main. It hands the words of a node's hook
// to the node's program by way of an escalation command, as a run does, but with
// the shell $REMOTE in the place of ssh.
const echoHook = `awk() { command $AWK "$@"; }
set -f
take_environment
set_constants
read_settings
trap 'rm -r "$work"' EXIT
open_workspace
reset_run
aim_by_hive ordered
load_node 1
load_hook 1
node_escalate=$REMOTE" -c 'eval \"\${2%/bin/sh}$REMOTE\"'"
exec_shell() { exec $REMOTE -c "${first_command%/bin/sh}$REMOTE"; }
reset_session
reset_remote
eval "just_ask 10 root check 10 sh -c 'exec \"\$@\" >\"\$0\"' $work/heard $hook_command" || say "$reply"
close_session
cat "$work/heard"
printf %s "$node_name|$quoted_by_go"
`

// FuzzText checks that a hive's text comes out of the script's data, awk, the local
// shell and two shells on the node as it went in.
func FuzzText(f *testing.F) {
	for i, seed := range []string{
		"plain", "it's", `"$(reboot)"`, "`id`", "a\nb", "\n", "end\n\n", " lead", "trail ", `\n\h\0101\`, "é蜂", "\xff\xfe", "\x01\x7f\x81\x88", "a\r\n",
		"END-OF-HIVE", "\nEND-OF-HIVE\n", "-n", "*", "~root", "a=b", "%s", "''", "#", "&", "\t", "{a,b}", "1e3", "\u202e",
	} {
		f.Add(seed, uint8(i*7))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		if text == "" || strings.ContainsRune(text, 0) {
			t.Skip("Nix has no such name")
		}
		script, err := Script(plan.Plan{
			Layers: [][]string{{text}},
			Nodes:  map[string]plan.Node{text: {Hooks: []plan.Hook{{When: "before", On: "target", Command: []hive.Arg{{"printf"}, {"%s|"}, {text}}}}}},
			Logins: []graph.Login{{ID: plan.LoginID(text), Node: text, Host: "host"}},
		}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(t.TempDir(), "script")
		program := strings.TrimSuffix(string(script), "main \"$@\"\n") + "quoted_by_go=" + string(Quote(text)) + "\n" + echoHook
		if err := os.WriteFile(file, []byte(program), 0o644); err != nil {
			t.Fatal(err)
		}
		local, remote, awk := shells[choice%4], shells[choice/4%4], awks[int(choice/16)%len(awks)]
		cmd := exec.Command("env", append(append([]string{"REMOTE=" + remote, "AWK=" + awk}, strings.Fields(local)...), file)...)
		got, err := cmd.CombinedOutput()
		if want := text + "|" + text + "|" + text; err != nil || string(got) != want {
			t.Errorf("%s, %s, %s: got %q (%v), want %q", local, awk, remote, got, err, want)
		}
	})
}
