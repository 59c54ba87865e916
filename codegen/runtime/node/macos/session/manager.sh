# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The user's own launchd.

# join_user_manager: launchctl finds it by the user's id alone.
join_user_manager() {
	:
}
