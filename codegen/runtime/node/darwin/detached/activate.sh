# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Activating a nix-darwin system, as darwin-rebuild does.

# run_activation SYSTEM: before nix-darwin 25.05, a part of the activation runs as the user who became root.
run_activation() {
	if [ -x "$1/activate-user" ] && ! grep -q '^# nix-darwin: deprecated$' "$1/activate-user"; then
		if [ "${SUDO_USER:-root}" = root ]; then
			echo "this system's activate-user needs a login other than root: set deployment.targetUser"
			return 1
		fi
		sudo -u "$SUDO_USER" -H -- "$1/activate-user" || return
	fi
	"$1/activate"
}
