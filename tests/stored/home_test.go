package stored

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// homeFile holds what two deploys of a user's profile left in that user's home. Its parts are as in nodeFile.
const homeFile = "testdata/home-93bded7.txtar"

func TestAStoredHomeStaysWithItsMachine(t *testing.T) {
	const (
		folders  = "/home/ann/.local/state/waggle /nix/var/nix/profiles/per-user/ann"
		profile  = "/nix/var/nix/profiles/per-user/ann/app"
		identity = `cat /etc/machine-id; cut -d ' ' -f 2 /etc/ssh/ssh_host_*_key.pub; stat -c %i:%s:%.9Y /home/ann/token`
		key      = `keys.token = { text = "sesame"; destDir = "/home/ann"; user = "ann"; group = "users"; };`
	)
	f := newFleet(t)
	d, desk := f.Deployer, f.Host(lab.Spec{Name: "desk", Kind: lab.PlainLinux, User: "ann", Sudo: lab.SudoAbsent})
	declare := func(version, more string) {
		d.WriteFile("flake.nix", fmt.Sprintf(`{ outputs = _: { colmena.desk.config.deployment = { targetUser = "ann"; %s
			profiles.app = { path = %s; activate = "lab-note start %s"; profilePath = %q; }; }; }; }`,
			more+fixture.Checks("lab-note check "+version), lab.Package{Version: version}.Expr(), version, profile))
	}
	history := func() string { return d.Waggle("history", "--json").Expect(0).Stdout }

	text := frozen(t, homeFile, func() string {
		for _, version := range []string{"1", "2"} {
			declare(version, key)
			f.Apply(0, "-m", "version "+version)
		}
		a := txtar.Archive{Comment: []byte("What Waggle left in a user's home, and what it then printed. home_test.go gives the commands.\n")}
		add := func(name, text string) { a.Files = append(a.Files, txtar.File{Name: name, Data: []byte(text)}) }
		add("history", history())
		add("identity", desk.Sh(identity))
		add("links", desk.Sh("find "+folders+` -type l -printf '%p %l\n' | sort`))
		for file := range strings.SplitSeq(desk.Sh("find "+folders+" -type f ! -name '*.lock' ! -name 'activate.[0-9]*' | sort"), "\n") {
			add(file, desk.ReadFile(file))
		}
		return string(txtar.Format(&a))
	})

	for _, version := range []string{"1", "2"} {
		declare(version, key)
		d.Waggle("build").Expect(0)
	}
	store := d.Run("sh", "-c", "nix-store --export /nix/store/*-app-?").Expect(0).Stdout
	desk.Start(lab.Cmd{Args: []string{"nix-store", "--import"}, Stdin: store}).Wait().Expect(0)
	desk.Sh("umask 077; printf sesame >/home/ann/token")
	files := txtar.Parse([]byte(withTodaysPaths(t, text, desk.Machine))).Files
	var pairs []string
	for i, now := range strings.Fields(desk.Sh(identity)) {
		pairs = append(pairs, strings.Fields(string(files[1].Data))[i], now)
	}
	desk.Sh(`printf %s "$1" | while read -r link target; do mkdir -p "${link%/*}"; ln -s "$target" "$link"; done`, string(files[2].Data))
	for _, file := range files[3:] {
		desk.WriteFile(file.Name, strings.NewReplacer(pairs...).Replace(string(file.Data)))
	}
	desk.Sh("chown -hR ann:users /home/ann " + folders)

	// Another machine that mounts the home has another id and key.
	desk.Sh("echo 1111 >/etc/machine-id; mv /etc/ssh/*.pub /root")
	fixture.AssertEqual(t, "another machine's changes", strings.Count(history(), `"run":`), 0)
	desk.Sh("mv /root/*.pub /etc/ssh")

	stored := readHistory(t, string(files[0].Data))["desk"]
	if diff := cmp.Diff(stored, readHistory(t, history())["desk"]); diff != "" {
		t.Errorf("the history (-frozen +now):\n%s", diff)
	}
	f.Apply(0).Ends(fixture.Statuses{"desk": "unchanged"})
	desk.PowerOn()
	f.Apply(0).Ends(fixture.Statuses{"desk": "done"}).Says("may have booted since its activation")
	declare("2", "")
	f.Apply(0, "--prune-keys")
	fixture.AssertEqual(t, "the key is left", desk.Exists("/home/ann/token"), false)
	d.Waggle("rollback", "--to", stored[1].Run).Expect(0)
	f.AssertOrder(fixture.Noted("start 1"), fixture.Noted("check 1"))
	assertEnds(t, desk.StorePath(profile), "-app-1")
}
