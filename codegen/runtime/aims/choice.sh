# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The choice of a rollback, which by-history.awk makes.

# weigh_histories CHOICE FILE: leaves its lines in $work/choice, for the nodes that FILE lists and any witnesses.
weigh_histories() {
	local allows_reboots
	allows_reboots=reboots
	! was_given --no-reboot || allows_reboots=''
	{
		print_histories node "$2"
		[ ! -e "$work/witnesses" ] || print_histories witness "$work/witnesses"
		say "choose $1 $allows_reboots"
	} | run_awk text fields records goals variants select history actions timeline releases states newest returns by-history -- >"$work/choice"
}

# print_retries FILE: prints the members of a JSON object: for each run that has finished a deploy on those nodes, that deploy.
print_retries() {
	weigh_histories "retries -" "$1"
	sed -n 's/^finishes \([0-9a-f]*\) \([0-9a-f]*\)$/"\1":"\2"/p' "$work/choice" | paste -s -d , -
}

print_histories() {
	local teller
	while read -r teller; do
		load_node "$teller"
		say "$1 $node_label"
		cat "$job.facts"
		[ -z "$node_forward_only" ] || say "waggle forward-only yes"
	done <"$2"
}

# take_choice COMMAND: prints what is for the user, with the choices as flags of that command. Sorts the rest into the
# workspace's files, and sets undoes to "run ID" or "to ID". Fails unless a choice has been made.
take_choice() {
	local choice_line
	undoes=''
	true >"$work/aims" && true >"$work/unread" && true >"$work/unseen" && true >"$work/warnings" || return
	while IFS= read -r choice_line; do
		case $choice_line in
		say\ *) say "${choice_line#* }" >&2 ;;
		error\ * | hint\ *) say "${choice_line%% *}: ${choice_line#* }" >&2 ;;
		choice\ *) say "  $1 ${choice_line#* }" >&2 ;;
		undoes\ *) undoes=${choice_line#* } ;;
		aim*) say "$choice_line" >>"$work/aims" ;;
		scope*) say "${choice_line#scope }" >"$work/scope" ;;
		unread\ *) say "${choice_line#* }" >>"$work/unread" ;;
		unseen\ *) say "${choice_line#* }" >"$work/unseen" ;;
		warning\ *) say "${choice_line#* }" >>"$work/warnings" ;;
		end) [ -n "$undoes" ] && return ;;
		unknown) ;;
		esac || break
	done <"$work/choice"
	return 1
}
