#!/bin/sh
# bare.sh WAGGLE [--reboot]: the floor for the benchmarks. It evaluates as Waggle does, and then takes the router, and ten nodes at a
# time, with two logins each and Nix's own copy. It has no look, lock, record or deadline.
set -eu
config=/tmp/bare-config

remote() {
	ssh -F "$config" "$@" </dev/null
}

deploy() {
	NIX_SSHOPTS="-F $config" nix-copy-closure --to "$1" "$2"
	install="nix-env --profile /nix/var/nix/profiles/system --set $2 && $2/bin/switch-to-configuration"
	if [ -z "$reboots" ]; then
		remote "$1" "$install switch"
		remote -O exit "$1"
		remote "$1" readlink /run/current-system
	else
		remote "$1" "$install boot && reboot" || :
		until remote -O exit "$1" || : && [ "$(remote "$1" readlink /run/current-system)" = "$2" ]; do sleep 0.2; done
	fi
	[ "$1" = router ] || remote -O exit "$1"
}

if [ "$1" = node ]; then
	deploy "$2" "$3"
	exit
fi
export reboots="${2-}"
printf '%s\n' 'Include ~/.ssh/config' 'Host node-*' 'ProxyJump router' 'Host *' 'Compression yes' \
	'ControlMaster auto' 'ControlPersist 60' 'ControlPath /tmp/bare-%n' >"$config"
"$1" build >/tmp/bare-systems
deploy router "$(sed -n 's/^router.//p' /tmp/bare-systems)"
grep -v '^router' /tmp/bare-systems | xargs -n 2 -P 10 sh "$0" node
remote -O exit router
