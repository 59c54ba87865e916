package record

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestALinkInAKeysPlaceLeavesItsTargetAlone(t *testing.T) {
	f := fixture.New(t)
	const key = `{ text = "sesame"; destDir = "/var/lib/app"; user = "app"; permissions = "0644"; };`
	h := f.Add(lab.Spec{Name: "web"}, "keys.same = "+key+"keys.other = "+key+"keys.folder = "+key)
	// One target has the key's content, so that only its owner and mode seem to need a change.
	h.Sh(`echo app:x:900:100::/:/bin/sh >>/etc/passwd
		umask 077; mkdir -p /srv/folder /var/lib/app; printf sesame >/srv/same; printf precious >/srv/other
		ln -s /srv/same /srv/other /srv/folder /var/lib/app; chown -hR app /var/lib/app`)
	const describe = `find /srv -printf '%p %u %m\n' | sort; cat /srv/same /srv/other`
	before := h.Sh(describe)
	f.Apply(0)
	fixture.AssertEqual(t, "the links' targets", h.Sh(describe), before)
	fixture.AssertEqual(t, "the keys", h.Sh(`cd /var/lib/app; stat -c '%F %U' *; cat *`), strings.Repeat("regular file app\n", 3)+strings.Repeat("sesame", 3))
}

func TestExportedVariablesCarryNoKeyToAHook(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	// Its length is a multiple of three, so its base64 is found whatever follows.
	const secret = "open-sesame-1234567890ab"
	d.WriteFile(tokenSource, secret)
	h := f.Node("web", keyed+fixture.Hook("before", "deployer", "env >/tmp/before")+fixture.Hook("after", "deployer", "env >/tmp/after"))
	script := f.Compile()
	// Every name that the script assigns is exported, so that no renaming blunts this test.
	env := append(regexp.MustCompile(`\b[a-z][a-z0-9_]*=`).FindAllString(d.ReadFile(script), -1), "content=")
	slices.Sort(env)
	d.Start(lab.Cmd{Args: []string{script}, Env: slices.Compact(env)}).Wait().Expect(0)

	fixture.AssertEqual(t, "the key", h.ReadFile(tokenPath), secret)
	found := d.Run("grep", "-F", "-e", secret, "-e", base64.StdEncoding.EncodeToString([]byte(secret)), "/tmp/before", "/tmp/after")
	fixture.AssertEqual(t, "what grep finds of the key in the hooks' environment", found.Output(), "")
}

func TestAKeyCommandMayLeaveAChildOnItsStandardError(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", `keys.token.keyCommand = [ "sh" "-c" "sleep 600 >/dev/null & printf sesame" ];`)
	f.Apply(0)
	fixture.AssertEqual(t, "the key", h.ReadFile(tokenPath), "sesame")
}

func TestAKeyOverTheSizeLimitIsRefused(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Deployer.Sh(`truncate -s $((48 * 1024 * 1024 + 1)) "$1"`, tokenSource)
	for _, source := range []string{keyed, `keys.token.keyCommand = [ "cat" "` + tokenSource + `" ];`} {
		f.Declare("web", source)
		result := f.StartApply().Wait()
		if result.Exit == 0 || h.Exists(tokenPath) {
			t.Fatalf("the key was taken from %s: %s", source, result)
		}
		fixture.AssertContains(t, result.Output(), "token", "48 MiB")
		f.AssertUntouched(h)
	}
}

func TestALoginWithoutRootReplacesItsOwnKey(t *testing.T) {
	f := fixture.New(t)
	h := f.Host(lab.Spec{Name: "web", User: "admin", Sudo: lab.SudoRefuses})
	for _, content := range []string{"first", "second"} {
		f.Declare("web", `targetUser = "admin"; privilegeEscalationCommand = [ ];
			keys.token = { text = "`+content+`"; destDir = "/tmp/keys"; user = "admin"; group = "`+strings.TrimSpace(h.Sh("id -g admin"))+`"; };`)
		f.Apply(0, "keys")
		fixture.AssertEqual(t, "the key", h.ReadFile("/tmp/keys/token"), content)
	}
}
