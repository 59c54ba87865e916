# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about the store, for a rollback and for a node that builds.

# request_gone SYSTEM...: names those that the store has lost.
request_gone() {
	local earlier_system
	for earlier_system; do [ -e "$earlier_system" ] || fact gone "$earlier_system"; done
}

# request_build DERIVATION SUBSTITUTE: builds the system here.
request_build() {
	if [ -n "$2" ]; then set -- "$1"; else set -- "$1" --option substitute false; fi
	with_pins "$1" '' nix-store --realise --no-gc-warning "$@" >/dev/null
}
