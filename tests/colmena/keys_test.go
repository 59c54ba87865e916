// Package colmena tests in the lab the options and commands that Waggle shares
// with Colmena. Package nixeval tests the forms of a hive.
package colmena

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestKeys(t *testing.T) {
	f := fixture.New(t)
	const binary = "\x00\xff\r\n'$(id)\n\n"
	f.Deployer.WriteFile("/tmp/binary key", binary)
	h := f.Add(lab.Spec{Name: "web", User: "admin"}, `targetUser = "admin"; keys = {
		early.text = "one\n";
		empty.text = "";
		file = { keyFile = "/tmp/binary key"; destDir = "/var/lib/my keys"; name = "tls.key"; user = "svc"; group = "svc"; permissions = "0440"; };
		late = { keyCommand = [ "printf" "%s" "it's $late" ]; uploadAt = "post-activation"; };
	};`)
	h.Sh(`echo svc:x:900:901::/:/bin/sh >>/etc/passwd; echo svc:x:901: >>/etc/group`)
	assertKeys := func() {
		t.Helper()
		for path, content := range map[string]string{"/run/keys/early": "one\n", "/run/keys/empty": "", "/var/lib/my keys/tls.key": binary, "/run/keys/late": "it's $late"} {
			fixture.AssertEqual(t, path, h.ReadFile(path), content)
		}
		fixture.AssertEqual(t, "owners and modes", h.Sh(`stat -c '%U:%G %a' /run/keys/early /var/lib/my*/tls.key`), "root:root 600\nsvc:svc 440")
	}

	f.Apply(0, "dry-activate")
	f.Apply(0, "push")
	fixture.AssertEqual(t, "keys after dry-activate and push", h.Exists("/run/keys/early"), false)
	h.OnActivate(lab.Activation{Once: true, Script: `lab-note $(ls /run/keys)`})
	f.ClearEvents()
	f.Apply(0)
	f.AssertCount(1, lab.Event{Kind: lab.Noted, Text: "early empty"})
	fixture.AssertEqual(t, "logins", h.Logins(), 2)
	assertKeys()

	const identify = "stat -c '%i %z' /run/keys/* /var/lib/my*/*"
	before := h.Sh(identify)
	f.Apply(0)
	fixture.AssertEqual(t, "unchanged keys", h.Sh(identify), before)
	f.Apply(0, "--reboot")
	assertKeys()

	h.Sh("rm /run/keys/*")
	f.Apply(0, "--no-keys")
	fixture.AssertEqual(t, "keys after --no-keys", h.Sh("ls -A /run/keys"), "")
	f.SetSystem(lab.System{Broken: true})
	f.Deployer.Waggle("upload-keys").Expect(0)
	assertKeys()
}

func TestAKeyForAUserThatTheDeployCreates(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", `keys.token = { text = "x"; user = "svc"; };`)
	f.Apply(1).Stops("web", "keys").Says("the owner of the key /run/keys/token, svc:root, does not exist")
	h.OnActivate(lab.Activation{Script: `echo svc:x:900:0::/:/bin/sh >>/etc/passwd`})
	f.Apply(0, "--force")
	fixture.AssertEqual(t, "the owner", h.Sh("stat -c %U /run/keys/token"), "svc")
}

func TestAFailingKeyCommandKeepsTheOldKey(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", `keys.token.keyCommand = [ "sh" "-c" "echo half; echo vault is sealed >&2; exit 1" ];`)
	h.WriteFile("/run/keys/token", "old")
	f.Apply(1).Stops("web", "read-keys").Says("vault is sealed")
	fixture.AssertEqual(t, "the key", h.ReadFile("/run/keys/token"), "old")
	f.AssertUntouched(h)

	f.Deployer.WriteFile("/tmp/keys/web/token", "carried")
	f.Apply(0, "--keys-dir", "/tmp/keys")
	fixture.AssertEqual(t, "the key", h.ReadFile("/run/keys/token"), "carried")
}

// spy notes the arguments and the environment of every program started through PATH.
const spy = `mkdir /tmp/spies
for tool in /lab/sw/bin/*; do
	case ${tool##*/} in sh | bash | dash | '[') continue ;; esac
	printf '#!/bin/sh\necho "$0 $* $(export -p)" >>/tmp/out/spied\nexec %s "$@"\n' "$tool" >"/tmp/spies/${tool##*/}"
done
chmod +x /tmp/spies/*`

func TestAPlantedSecretIsNowhereButInItsKey(t *testing.T) {
	f := fixture.New(t)
	// Its length is a multiple of three, so its base64 is found whatever follows.
	secret := rand.Text()[:24]
	d, h := f.Deployer, f.Host(lab.Spec{Name: "web", User: "admin"})
	d.WriteFile("secret", secret)
	d.WriteSystemNix()
	// Nix copies a flake's files to the store by itself, so this is a hive.nix.
	d.WriteFile("hive.nix", lab.Nodes{"web": {Deployment: `targetUser = "admin";
		keys = { a.text = "` + secret + `"; b.keyFile = ./secret; c.keyCommand = [ "cat" ./secret ]; };`}}.Nix())
	for _, key := range []string{"a", "b", "c"} {
		d.WriteFile("/root/keys/web/"+key, secret)
	}
	d.Sh("mkdir /tmp/out; " + spy)
	h.OnActivate(lab.Activation{Exit: 4, Once: true})
	d.Sh(`PATH=/tmp/spies:$PATH; exec 5>&2 >/tmp/out/log 2>&1
		"$1" compile -o /tmp/out/script; "$1" plan -o /tmp/out/plan; "$1" explain /tmp/out/plan --node web; "$1" bundle -o /tmp/out/bundle
		"$1" apply -v --report /tmp/out/failure --events /tmp/out/events --joblog /tmp/out/jobs || test $? = 1
		"$1" apply -v --reboot --report /tmp/out/report
		mksh /tmp/out/script --force --keys-dir /root/keys || { tail -n 40 /tmp/out/log >&5; exit 1; }`, f.WagglePath())

	fixture.AssertEqual(t, "the keys", h.Sh("cat /run/keys/*"), strings.Repeat(secret, 3))
	fixture.AssertContains(t, d.ReadFile("/tmp/out/spied"), "/tmp/spies/ssh ", "/tmp/spies/nix-instantiate ")
	const search = `grep -rlF -D skip -e "$1" -e "$2" /tmp /nix /var /dev/shm /run /root --exclude-dir=keys --exclude-dir="${3##*/}" 2>/dev/null || :`
	for _, m := range []*lab.Machine{d.Machine, h.Machine} {
		found := m.Sh(search, secret, base64.StdEncoding.EncodeToString([]byte(secret)), d.Dir)
		fixture.AssertEqual(t, "files on "+m.Name+" that hold the secret", found, "")
	}
}
