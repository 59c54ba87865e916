package nixos

import (
	"testing"

	"waggle/tests/fixture"
)

func TestAnActivationGivesAwayNoFileButAKey(t *testing.T) {
	f, h := webWithModule(t, `{
		deployment.keys = builtins.mapAttrs (_: key: key // { text = "sesame"; user = "900"; }) {
			plain.destDir = "/srv/my app/";
			moved.destDir = "/srv/roots-link";
			link.destDir = "/srv/my app";
			hard.destDir = "/srv/my app";
			secret.destDir = "/srv/my app/keys";
		};
	}`)
	// The folder's owner has put links in the place of two keys, and of a third one's folder.
	h.Sh(`mkdir -p '/srv/my app' /srv/private /srv/disk; chmod 755 /srv; chown 900 '/srv/my app'; cd '/srv/my app'
		touch plain ../disk/moved ../private/link ../private/hard ../private/secret
		ln -s disk /srv/roots-link; ln -s ../private/link link; ln ../private/hard hard; ln -s ../private keys`)
	f.Apply(0, "--no-keys").Says("the key /srv/my app/link keeps its owner")
	fixture.AssertEqual(t, "the keys' owners", h.Sh("stat -c %u /srv/my*/plain /srv/disk/moved"), "900\n900")
	fixture.AssertEqual(t, "the owners of root's files", h.Sh("stat -c %u /srv/private/*"), "0\n0\n0")
}
