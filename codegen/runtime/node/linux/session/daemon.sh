# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The way to the store in a container, which has its host's database read-only. Nix takes root's
# right to write the folder above for a sign that it needs no daemon. The container's shells are told
# otherwise, but sudo drops that.

if [ -w /nix/var/nix ] && [ ! -w /nix/var/nix/db ] && [ -S /nix/var/nix/daemon-socket/socket ]; then
	export NIX_REMOTE="${NIX_REMOTE:-daemon}"
fi
