# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The command ssh: a login by the node's route, for the user's own shell or command.

# lend_login: runs that, and exits as ssh does.
lend_login() {
	local lent
	aim_by_hive unordered command=free
	forget_hive
	set_run raw=yes
	[ "$run_size" -eq 1 ] || refuse "ssh takes one node, and $run_size are selected" "name the node, or use exec for several"
	secure_store
	run_pool login "$work/selected"
	[ -z "$interrupted" ] || exit "$interrupted"
	read -r lent <"$work/selected"
	load_node "$lent"
	is_open "$node_login" || exit 255
	# A shell takes no signal while a command runs in the foreground.
	{ eval "exec_user_session \"\$wants_tty\" $exec_command" <&5 5<&- & } 5<&0
	wait "$!"
	exit
}
