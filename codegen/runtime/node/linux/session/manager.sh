# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The user's own systemd.

# join_user_manager: sets what "systemctl --user" needs, as a login does. sudo and doas set
# none of it, or pass on the caller's.
# shellcheck disable=SC3067
join_user_manager() {
	local runtime_folder
	if [ ! -O "${XDG_RUNTIME_DIR-}" ]; then
		unset XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
		runtime_folder=/run/user/$(id -u)
		[ -O "$runtime_folder" ] || return 0
		export XDG_RUNTIME_DIR="$runtime_folder"
	fi
	if [ -z "${DBUS_SESSION_BUS_ADDRESS-}" ] && [ -S "$XDG_RUNTIME_DIR/bus" ]; then
		export DBUS_SESSION_BUS_ADDRESS="unix:path=$XDG_RUNTIME_DIR/bus"
	fi
}
