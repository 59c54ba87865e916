# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Opening a run, and closing it.

# prepare_shell: sets all that does not depend on the settings.
prepare_shell() {
	set -fu +a
	take_environment
	set_constants
	IFS=" $tab$newline"
	reset_workspace
	reset_messages
	reset_run
	reset_pool
	reset_results
	reset_passwords
	forget_closure
	catch_signals
	# After a signal, mksh would exit with the status of this trap's last command.
	trap 'last_status=$?; close_run; exit "$last_status"' EXIT
}

open_run() {
	[ -z "$asks_password" ] || ask_for_password --ask-sudo-password
	[ -n "$local_run" ] || need_tools ssh
	fill_workspace
	watch_lifeline
	set_run "halt=$halt"
	reset_retry
	[ -z "$resume" ] || retry_with --resume "$resume"
}

need_nix() {
	need_tools nix-store nix-instantiate nix-hash
}

fill_workspace() {
	open_workspace
	{ write_client_config && write_notifier; } || refuse "cannot write to $work"
	know_self
}

# reopen_run FILE...: goes on as another run, with a new id and workspace, and those files of the old one.
reopen_run() {
	local old_workspace refusal_file carried
	old_workspace=$work
	close_connections
	fill_workspace
	# A password that a node has refused is not tried again.
	set +f
	for refusal_file in "$old_workspace"/*.refused; do
		[ ! -e "$refusal_file" ] || set -- "$@" "${refusal_file##*/}"
	done
	set -f
	for carried; do
		mv "$old_workspace/$carried" "$work" && continue
		rm -rf "$old_workspace"
		refuse "cannot write to $work"
	done
	rm -rf "$old_workspace"
}

# close_run: closes every connection and removes the workspace.
close_run() {
	restore_terminal
	[ -n "$work" ] || return 0
	ignore_signals
	trap '' PIPE
	[ -z "$lifeline_watcher" ] || kill -KILL "$lifeline_watcher" 2>/dev/null
	close_connections
	rm -rf "$work"
}

# close_connections: closes them ten at a time.
close_connections() {
	local closers socket closer
	set +f
	set -- "$work"/*.ssh
	set -f
	closers=''
	for socket; do
		shift
		close_socket "$socket" &
		closers="$closers $!"
		[ $(($# % 10)) -eq 0 ] || continue
		for closer in $closers; do wait "$closer"; done
		closers=''
	done
}
