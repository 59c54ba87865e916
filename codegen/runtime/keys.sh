# shellcheck shell=sh disable=SC2034,SC2154
# Keys: secrets, read on the deployer and written on the node. Their content is
# held only in a worker's variables, and travels only through pipes.

# sends_keys: whether this run uploads keys.
sends_keys() {
	case $goal in push | dry-activate | exec) return 1 ;; esac
	[ -n "$send_keys" ]
}

# locate_key KEY: loads it, and sets key_file to the file that holds it, if any
# does. waggle hands over the keys that are text in the hive by number.
locate_key() {
	load_key "$1"
	if [ -n "$keys_dir" ] && [ -e "$keys_dir/$node_name/$key_name" ]; then
		key_file=$keys_dir/$node_name/$key_name key_command=''
	elif [ -z "$key_file$key_command" ] && [ -n "$text_keys" ]; then
		key_file=$text_keys/$1
	fi
}

has_key_file() {
	[ -r "$key_file" ] && [ ! -d "$key_file" ]
}

# check_keys: refuses, naming every key that has no source here.
check_keys() {
	sends_keys && [ -z "$undo" ] && [ -s "$work/keyed" ] || return 0
	need_tools base64
	sourceless=''
	while read -r vertex; do
		load_node "$vertex"
		for key in $node_keys; do
			locate_key "$key"
			[ -z "$key_command" ] || continue
			if has_key_file; then
				[ ! -f "$key_file" ] || [ "$(($(wc -c <"$key_file")))" -le "$largest_key" ] ||
					refuse "$node_label: the key $key_label is larger than $((largest_key / 1048576)) MiB" "put large files in the system, or copy them by a hook"
				continue
			fi
			sourceless=yes
			lack="is text in the hive, which a script does not hold"
			[ -z "$key_file" ] || lack="cannot be read from $key_file"
			say "error: $node_label: the key $key_label $lack" >&2
		done
	done <"$work/keyed"
	[ -n "$sourceless" ] || return 0
	say "hint: put each at DIR/NODE/KEY and pass --keys-dir DIR; --hive-dir finds the hive's own files, and --no-keys uploads none" >&2
	exit 2
}

# fetch_keys: reads the node's keys before it is changed, and sets early_keys_sent
# and all_keys_sent to the arguments of the node's "keys" request. Going back needs
# keys only for what its reboot wipes, and goes on without those that it cannot read.
fetch_keys() {
	early_keys_sent='' all_keys_sent=''
	sends_keys && [ -n "$node_keys" ] && { [ -z "$undo" ] || has_step reboot; } || return 0
	begin_step read-keys
	for key in $node_keys; do
		locate_key "$key"
		if ! read_key; then
			[ -n "$undo" ] || fail "$trouble"
			warn "if the reboot wipes this key, it stays missing: $trouble"
			continue
		fi
		quote_all "$key_path" "$key_user" "$key_group" "$key_mode" "$content"
		all_keys_sent=$all_keys_sent$words
		[ "$key_upload" != pre-activation ] || early_keys_sent=$early_keys_sent$words
	done
}

# read_key: sets content to the located key, in base64. On failure sets trouble.
read_key() {
	if [ -n "$key_command" ]; then
		trouble="cannot write to $work"
		say yes >"$job.reading" || return
		content=$(eval "run_key_command $key_command" | take_key_output | base64) || return
		read_status
	else
		trouble="cannot read the key $key_label from ${key_file:-the hive}" status=0
		has_key_file && content=$({ { head -c $((largest_key + 1)) <"$key_file" || say ! >&5; } | base64; } 5>&1) || return
		case $content in *!*) return 1 ;; esac
	fi
	trouble="the key $key_label is larger than $((largest_key / 1048576)) MiB"
	[ "${#content}" -le $((largest_key * 4 / 3)) ] || [ "$(($(say "$content" | tr -d '\n' | wc -c)))" -le $((largest_key * 4 / 3)) ] || return
	trouble="the keyCommand of the key $key_label exited $status; the node keeps its old key"
	[ "$status" != late ] || trouble="the keyCommand of the key $key_label left a process that keeps its output open; the node keeps its old key"
	[ "$status" = 0 ]
}

# run_key_command COMMAND...: prints a key. The command keeps the user's locale and
# terminal, as it may have to ask for a passphrase. Once it has ended, what it has
# left running gets ten seconds to close its output.
run_key_command() {
	restore_locale
	# shellcheck disable=SC2016
	bounded "$forever" as_user /bin/sh -c 'exec "$@"' keyCommand "$@" </dev/null
	# Only a new shell lets go of the pipe under mksh.
	# shellcheck disable=SC2016
	exec /bin/sh -c 'sleep 10 &
		echo "$!" >"$0.nap"
		[ -s "$0.reading" ] || kill -KILL "$!"
		wait "$!"
		: >"$0.nap"
		read -r reader <"$0.reader.child" && echo late >"$0.status" && kill -KILL "$reader"' "$job" >/dev/null 2>&1
}

# take_key_output: passes on no more than it takes to see that a key is too large.
take_key_output() {
	{ head -c $((largest_key + 1)) <&5 5<&- & } 5<&0
	say "$!" >"$job.reader.child"
	wait "$!" 2>/dev/null
	: >"$job.reader.child"
	: >"$job.reading"
	kill_child "$job.nap"
}

# step_early_keys: uploads the keys that an activation needs. It may be the
# activation that makes their owners.
step_early_keys() {
	send_keys_as replace optional "$early_keys_sent"
}

# step_keys: uploads every key: the early ones again, for an owner that has just
# been made and for what a reboot has wiped. Only a change that has passed the limits
# may replace one.
step_keys() {
	key_manner=restore
	[ -z "$disturbs" ] || [ -n "$undo" ] || key_manner=replace
	case $undo:$rebooted:$action in
	?*:*:* | ::keys | ::boot) send_keys_as "$key_manner" optional "$all_keys_sent" ;;
	*) send_keys_as "$key_manner" required "$all_keys_sent" ;;
	esac
}

# restore_keys: writes the keys that are missing, which disturbs nothing. Fails if
# another key would have to be replaced.
restore_keys() {
	take_step keys
	[ -z "$seen_key" ]
}

# list_key_units: sets key_units to the services that wait for the node's keys.
list_key_units() {
	key_units=''
	for key in $node_keys; do
		load_key "$key"
		case $key_name in *[!A-Za-z0-9_.:-]*) ;; *) key_units="$key_units $key_name-key.service" ;; esac
	done
}

# supply_awaited_key: sends the keys to an activation that waits for one. A switch waits
# for the services that it starts, so a post-activation key cannot wait for the switch.
supply_awaited_key() {
	key_units=''
	if [ -n "$all_keys_sent" ] && [ -z "$undo" ]; then
		say "the activation waits for $seen_awaits, so the keys go now"
		send_keys_as replace optional "$all_keys_sent"
	else
		warn "the activation waits for $seen_awaits, and this run uploads no keys; upload-keys lets it go on"
	fi
}

# send_keys_as restore|replace required|optional KEYS: uploads keys whose owners must exist, or not.
send_keys_as() {
	[ "$1" != replace ] || touched=yes
	eval "insist 300 root keys $1 $2 $3" || fail "$trouble"
}
