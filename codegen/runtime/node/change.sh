# shellcheck shell=sh disable=SC2034,SC2154
# Requests that change the node's system.

# request_hold SYSTEM: roots a system that is about to arrive. There is one such
# root, and the next activation removes it.
request_hold() {
	need_folder "${incoming%/*}" && ln -sfn "$1" "$incoming"
}

# request_tools PATH...: roots the paths that checks and hooks name, in the place
# of an earlier deploy's, and says which are lacking.
request_tools() {
	rm -rf "${incoming%/*}/waggle-tools" && mkdir -p "${incoming%/*}/waggle-tools" || return
	for tool; do
		ln -sfn "$tool" "${incoming%/*}/waggle-tools/${tool##*/}" || return
		nix-store --check-validity "$tool" 2>/dev/null || fact lacks "$tool"
	done
}

# request_build DERIVATION SUBSTITUTE: builds the system here.
request_build() {
	if [ -n "$2" ]; then set -- "$1"; else set -- "$1" --option substitute false; fi
	nix-store --realise --no-gc-warning "$@" >/dev/null
}

# request_profile NAME SYSTEM: sets the profile, for the activation of that name. Until
# that has installed it, the boot loader does not agree with it.
request_profile() {
	note_phase profile && prepare_run "$1" && set_marks unfinished-boot "$2" && nix-env --profile "$profile" --set "$2" >&2
}
