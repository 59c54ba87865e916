#!/bin/sh
# on-testing.sh FOLDER PROGRAM...: runs a program, as root, with the bash, coreutils and
# sudo of Debian testing, and with that bash as sh. FOLDER is what "unpack.sh base-testing"
# prints. A wrapper cannot stand in for a shell or for sudo, so the unpacked /usr is laid
# over the machine's, in a mount namespace that only this program sees.
set -eu

export WAGGLE_TEST_BASE="$1"
shift
# shellcheck disable=SC2016 # the inner shell expands these
exec unshare --mount sh -euc '
	# sudo must belong to root, and the cache belongs to the user.
	mount -t tmpfs -o mode=755 tmpfs "$WAGGLE_TEST_BASE/layer"
	cp -RP --preserve=mode "$WAGGLE_TEST_BASE/root/usr/." "$WAGGLE_TEST_BASE/layer"
	chmod 4755 "$WAGGLE_TEST_BASE/layer/bin/sudo"
	(cd "$WAGGLE_TEST_BASE" && mount -t overlay -o ro,lowerdir=layer:/usr overlay /usr)
	exec "$@"' sh "$@"
