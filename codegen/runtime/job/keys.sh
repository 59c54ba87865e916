# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Keys: putting secrets in place on the node.

reset_keys() {
	early_keys_sent='' all_keys_sent='' key_patience=300
}

# fetch_keys: reads the node's keys before it is changed, and sets early_keys_sent
# and all_keys_sent to the arguments of the node's "keys" request. Where only keys that a
# reboot wipes are wanted, the job goes on without those that it cannot read.
fetch_keys() {
	local key
	[ -n "$aim_keys" ] && [ -n "$node_keys" ] || return 0
	[ "$aim_keys" != wiped ] || has_step reboot || has_step keys || return 0
	begin_step read-keys
	for key in $node_keys; do
		locate_key "$key"
		if ! prepare_key "$key"; then
			[ "$aim_keys" = wiped ] || fail "$trouble"
			warn "if the reboot wipes this key, it stays missing: $trouble"
			continue
		fi
		# That allows for a link of 1 Mbit/s.
		key_patience=$((key_patience + key_size / 125000))
		quote_all "$key_path" "$key_user" "$key_group" "$key_mode" "$digest" "$key" "$key_size"
		all_keys_sent=$all_keys_sent$words
		[ "$key_upload" != pre-activation ] || early_keys_sent=$early_keys_sent$words
	done
}

# step_early_keys: uploads the keys that an activation needs. It may be the
# activation that makes their owners.
step_early_keys() {
	if [ "$aim_keys" = replace ]; then set -- replace; else set -- restore; fi
	send_keys_as "$1" optional "$early_keys_sent"
}

# step_keys: uploads every key: the early ones again, for an owner that has just
# been made and for what a reboot has wiped. Only a change that has passed the limits
# may replace one.
step_keys() {
	local key_treatment
	key_treatment=restore
	if [ -n "$disturbs" ] && [ "$aim_keys" = replace ]; then key_treatment=replace; fi
	if [ "$aim_checks" = hive ] && [ "$rebooted:$action" != :boot ]; then
		send_keys_as "$key_treatment" required "$all_keys_sent"
	else
		send_keys_as "$key_treatment" optional "$all_keys_sent"
	fi
}

# restore_keys: writes the keys that are missing, which disturbs nothing. Fails if
# another key would have to be replaced.
restore_keys() {
	take_step keys
	[ "$aim_keys" != replace ] || ! was_seen key
}

# list_key_names: sets key_names to those of the node's keys that a service may wait for.
list_key_names() {
	local key
	key_names=''
	for key in $node_keys; do
		load_key "$key"
		case $key_name in *[!A-Za-z0-9_.:-]*) ;; *) key_names="$key_names $key_name" ;; esac
	done
}

# supply_awaited_key UNIT: sends the keys to an activation that waits for one. A switch waits
# for the services that it starts, so a post-activation key cannot wait for the switch.
supply_awaited_key() {
	key_names=''
	if [ -n "$all_keys_sent" ] && [ "$aim_keys" = replace ]; then
		say "the activation waits for $1, so the keys go now"
		send_keys_as replace optional "$all_keys_sent"
	else
		warn "the activation waits for $1, and this run uploads no keys; upload-keys lets it go on"
	fi
}

# send_keys_as restore|replace required|optional KEYS: uploads keys whose owners must exist, or not.
send_keys_as() {
	local was_sent
	[ "$1" != replace ] || note_touch
	if [ "$1" = replace ] && may_need_old_keys; then set -- keep "$2" "$3"; fi
	eval "insist $key_patience root keys $1 $2 $3"
	was_sent=$?
	# An answer that was lost may have told of one.
	if [ "$1" = keep ] && { was_seen kept-keys || [ "$was_sent" != 0 ]; }; then
		note_old_keys
		arm_revert
	fi
	[ "$was_sent" = 0 ] || fail "$trouble"
}

# compare_keys FILE: adds to it the facts of how the node's keys differ from these. It goes by their digests, and so sends none.
compare_keys() {
	local compared compared_key
	compared=$all_keys_sent
	for compared_key in $node_keys; do
		locate_key "$compared_key"
		flatten "$key_name"
		add_fact "$1" "key-name $compared_key $flat"
		[ -z "$all_keys_sent" ] || continue
		if prepare_key "$compared_key"; then
			quote_all "$key_path" "$key_user" "$key_group" "$key_mode" "$digest" "$compared_key" "$key_size"
			compared=$compared$words
		else
			flatten "$trouble"
			add_fact "$1" "key-fault $compared_key unread $flat"
		fi
	done
	[ -z "$compared" ] || eval "gather \"\$1\" compare $compared"
}
