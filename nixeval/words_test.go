package nixeval

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

func TestDeployRSsSudoIsReadAsAShellReadsIt(t *testing.T) {
	newFixture(t)
	for _, text := range []string{
		"sudo -u", "  doas\t-u\n", "sudo -S -p '' -u", `sudo -p "" -u`, `sudo -p 'a b'"c d"e\ f -u`, `sudo '-p x' -u`,
		`sudo -p "it's \"\$a\" \\ \b" -u`, `sudo -p '$a \ "*"' -u`, "A=b sudo -p é -u", `sudo -p "$HOME" ~ $((1 + 1)) -u`,
	} {
		out, err := exec.Command("nix-instantiate", "--eval", "--strict", "--json", "--argstr", "text", text,
			"--expr", "{ text }: import ../nix/eval/words.nix text").Output()
		var words []string
		if err != nil || json.Unmarshal(out, &words) != nil {
			t.Fatalf("%s: %v: %s", text, err, out)
		}
		const show = `printf '%s\0' `
		want, err := exec.Command("sh", "-c", show+text).Output()
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(text, "HOME") {
			equal(t, []string{"/bin/sh", "-c", text + ` "$@"`, "sh"}, words)
		} else {
			equal(t, string(want), strings.Join(words, "\x00")+"\x00")
		}
	}
}
