# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reading keys on the deployer. Their content is written to no file, and travels only through pipes.

# locate_key KEY: loads it, and sets source_file or source_command to where it
# comes from. waggle hands over the keys that are text in the hive by number.
locate_key() {
	load_key "$1"
	source_file=$key_file source_command=$key_command
	if [ -n "$keys_dir" ] && [ -e "$keys_dir/$node_name/$key_name" ]; then
		source_file=$keys_dir/$node_name/$key_name source_command=''
	elif [ -z "$source_file$source_command" ] && [ -n "$text_keys" ]; then
		source_file=$text_keys/$1
	fi
}

has_key_file() {
	[ -r "$source_file" ] && [ ! -d "$source_file" ]
}

# read_key: sets content to the located key, in base64 on one line. On failure sets trouble.
read_key() {
	content=''
	if [ -n "$source_command" ]; then
		set_trouble "cannot write to $work"
		: >"$job.status" || return
		content=$(eval "print_secret keyCommand $source_command" | base64 | tr -d '\n') && [ -s "$job.status" ] || return
		read_status
	else
		set_trouble "cannot read the key $key_label from ${source_file:-the hive}"
		: >"$job.said"
		has_key_file && content=$({ head -c $((largest_key + 1)) <"$source_file" || say unread >"$job.said"; } | base64 | tr -d '\n') &&
			[ ! -s "$job.said" ] || return
	fi
	set_trouble "the key $key_label is larger than $((largest_key / 1048576)) MiB"
	[ "${#content}" -le $((largest_key * 4 / 3)) ] || return
	[ -n "$source_command" ] || return 0
	set_trouble "the keyCommand of the key $key_label exited $status; the node keeps its old key"
	[ "$status" != late ] || set_trouble "the keyCommand of the key $key_label left a process that keeps its output open; the node keeps its old key"
	[ "$status" = 0 ]
}

# prepare_key NUMBER: makes the located key a payload, and sets key_size and digest. On failure
# sets trouble. A shell is slow with megabytes, so such a file is read again when it is sent.
prepare_key() {
	local content
	key_size=0 digest=''
	if [ -z "$source_command" ] && [ -f "$source_file" ] && has_key_file; then
		key_size=$(($(wc -c <"$source_file")))
	fi
	if [ "$key_size" -gt 1048576 ] && [ "$key_size" -le "$largest_key" ]; then
		name_payload "$1" "$source_file" "$key_size"
	else
		read_key || return
		keep_payload "$1" "$content"
		key_size=$((${#content} * 3 / 4))
		case $content in *==) key_size=$((key_size - 2)) ;; *=) key_size=$((key_size - 1)) ;; esac
	fi
	set_trouble "cannot take the checksum of the key $key_label"
	# shellcheck disable=SC2086 # a program and its flags
	digest=$(print_payload "$1" | $checksummer) && digest=${digest%% *}
}
