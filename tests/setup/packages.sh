#!/bin/sh
# Installs the programs that the lab and the tests need, if any is missing.
# With the argument "lint", installs what "make lint" needs from apt instead.
set -eu
PATH=$PATH:/usr/sbin:/sbin

# Each is PROGRAM:PACKAGE.
needs='
	nix-store:nix-bin ssh:openssh-client sshd:openssh-server ip:iproute2 nft:nftables nsenter:util-linux
	pgrep:procps sudo:sudo doas:opendoas git:git curl:curl xz:xz-utils bzip2:bzip2 jq:jq dot:graphviz shellcheck:shellcheck
	bash:bash dash:dash busybox:busybox mksh:mksh fish:fish gawk:gawk mawk:mawk original-awk:original-awk
	zstd:zstd systemd-run:systemd inotifywait:inotify-tools'
if [ "${1-}" = lint ]; then
	needs='shellcheck:shellcheck git:git'
fi

missing=
for need in $needs; do
	# The lab sees only /usr, so on Debian a program from elsewhere does not count.
	if command -v apt-get >/dev/null; then
		[ -x "/usr/bin/${need%:*}" ] || [ -x "/usr/sbin/${need%:*}" ] || missing="$missing ${need#*:}"
	else
		command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
	fi
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
	echo "Install these first (the names are Debian's):$missing" >&2
	exit 1
fi

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing with apt-get:$missing" >&2
case $missing in
*openssh-server*) echo "Note: openssh-server enables the machine's own sshd, which the lab does not need." >&2 ;;
esac
as_root apt-get -qq update
# shellcheck disable=SC2086 # a list of words
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends $missing
