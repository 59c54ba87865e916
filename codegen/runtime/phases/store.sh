# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The deployer's store: the systems are there, and stay there, before any
# connection is made.

# secure_store: fetches or refuses what the selected nodes need, and roots it.
# $work/needs has a line "PATH KIND NODE" for each system, derivation and tool.
secure_store() {
	awk '!seen[$1]++ { print $1 }' "$work/needs" >"$work/paths"
	[ -z "$in_bundle" ] || verify_bundle
	[ -s "$work/paths" ] || return 0
	need_tools nix-store
	# Most often all is there, and then rooting it shows that.
	root_paths --option substitute false 2>/dev/null && return

	list_absent
	if [ -s "$work/absent" ]; then
		if [ -n "$in_bundle" ]; then
			import_bundle
		elif [ -n "$substitute" ]; then
			grep -v '\.drv$' "$work/absent" | xargs nix-store --realise --keep-going >/dev/null
		fi
		list_absent
		[ ! -s "$work/absent" ] || refuse_absent
	fi
	root_paths || refuse "cannot protect the systems from garbage collection"
}

# list_absent: writes the paths that the store lacks to $work/absent.
list_absent() {
	xargs nix-store --check-validity --print-invalid <"$work/paths" >"$work/absent" ||
		refuse "cannot read this machine's Nix store"
}

# refuse_absent: names what is absent, and the command that builds it.
refuse_absent() {
	run_awk text select absent -- "$work/absent" "$work/needs" >&2
	exit 2
}

# root_paths [NIX-OPTION...]: gives each path a garbage-collector root in the workspace. Realising
# a derivation would build it, so those are rooted by instantiating them.
root_paths() {
	if grep -v '\.drv$' "$work/paths" >"$work/outputs"; then
		# shellcheck disable=SC2016
		xargs /bin/sh -c 'exec nix-store --realise --indirect --add-root "$0.$$" "$@"' "$work/root" "$@" \
			<"$work/outputs" >/dev/null || return
	fi
	grep '\.drv$' "$work/paths" >"$work/derivations" || return 0
	nix-instantiate --indirect --add-root "$work/root" --option pure-eval false --option restrict-eval false \
		--argstr list "$work/derivations" --expr \
		'{ list }: with builtins; map import (filter (p: isString p && p != "") (split "\n" (readFile list)))' >/dev/null
}
