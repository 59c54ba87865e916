# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The history: the runs that have changed this node, oldest first. decide/history.awk
# describes its lines. Each is written after a line end, so that one which a full disk
# has cut short spoils no other.

history=$record_folder/history

# begin_entry FIELDS: adds a change, with the deployer's fields. When there are about 150, all but the last 100
# are dropped. Of the older ones, the last 25 that gave the node another system stay, since a rollback needs those.
begin_entry() {
	if [ -e "$history" ] && [ "$(wc -l <"$history")" -ge 600 ]; then
		{ echo cut && print_old_moves | tail -n 100 && tail -n 400 "$history"; } >"$history.new" && sync "$history.new" && mv -f "$history.new" "$history" || return
	fi
	find_generation
	add_to_history change "run=${change%.*}" "generation=$generation" "activated=$(print_activation_time)" "$1"
}

# print_activation_time: when the machine's system was last activated, if that is this node's.
print_activation_time() {
	[ -n "$subfolder" ] || modified_at /run/current-system 2>/dev/null
}

# print_old_moves: of all but the last 400 lines, those of the changes that gave the node another system, or booted one.
print_old_moves() {
	local old_line moving_runs
	moving_runs=''
	head -n $(($(wc -l <"$history") - 400)) "$history" | name_old_fields | while IFS= read -r old_line; do
		case $old_line in change*end | result*end) ;; *) continue ;; esac
		reset_past
		take_past "$old_line"
		case $past_moves:$past_goal in yes:* | boots:* | :switch | :boot | :test) moving_runs="$moving_runs $past_run" ;; esac
		case "$moving_runs " in *" $past_run "*) printf '\n%s\n' "$old_line" ;; esac
	done
}

# take_past LINE: adds the fields of a line of the history to the past_ values.
take_past() {
	local usual_separators
	usual_separators=$IFS IFS='	'
	set -f
	# shellcheck disable=SC2086 # parted at the tabs
	set_past $1
	set +f
	IFS=$usual_separators
}

# request_outcome RUN FIELDS: adds how that run's change has ended, and where that leaves the node.
request_outcome() {
	find_systems
	find_next_boot
	find_generation
	list_replaced
	add_to_history result "run=$1" "$2" "running=$running" "profile=$installed" "boot=$next_boot" "last_generation=$generation" \
		"last_specialisation=$specialisation" "replaced_keys=$replaced_paths"
}

# add_to_history KIND FIELD=VALUE...: writes one line, at once, with the time by this machine's clocks.
add_to_history() {
	local history_line history_word
	history_line=''
	read_uptime
	for history_word in "$@" "boot_id=$boot_id" "uptime=$uptime" "clock=$(date +%s)"; do history_line="$history_line$history_word	"; done
	printf '\n%send\n' "$history_line" >>"$history"
}

# disown_history: sets aside a history that came with a cloned image.
disown_history() {
	[ ! -e "$history" ] || mv -f "$history" "$history.cloned"
}

# tell_history PATTERNS: the lines that match one of those, which stand on a line each.
tell_history() {
	local told_lines
	[ -e "$history" ] || return 0
	read_record
	is_own_record || return 0
	# Unlike sed, grep ends a line that was cut short.
	told_lines=$(grep -a -e "$1" "$history") || [ $? = 1 ] || return
	[ -z "$told_lines" ] || tell_lines entry "$(printf '%s\n' "$told_lines" | name_old_fields -e 's/	release=[^	]*//')"
}
