# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Keys that a change replaces or removes, and the way back to them. shared/kept_keys.sh describes the list.

replaced_keys=$record_folder/replaced-keys

# note_replaced kept|gone PATH: lists a key that is about to go. Of several tries at a change, the first finds the key to keep.
note_replaced() {
	case $2 in *"$newline"*) return 0 ;; esac
	[ -e "$2" ] || [ -h "$2" ] || return 0
	name_kept_key "$2"
	if [ "$1" = gone ] || [ ! -e "$kept_key" ] || ! grep -qsxF -e "kept $2" "$replaced_keys"; then
		(umask 077 && printf '%s %s\n' "$1" "$2" >>"$replaced_keys") || return
		[ "$1" = gone ] || { rm -f "$kept_key" && copy_beside "$2" "$kept_key"; } || return
	fi
	[ "$1" = gone ] || fact kept-keys yes
}

drop_kept_keys() {
	has_kept_keys "$replaced_keys" || return 0
	each_kept_key "$replaced_keys" drop_kept_key && echo dropped >>"$replaced_keys"
}

drop_kept_key() {
	rm -f "$kept_key" "$tried_key"
}

# begin_key_list INHERITS: a change starts with none, unless it finishes or undoes the one that has kept some.
begin_key_list() {
	[ -e "$replaced_keys" ] || return 0
	if [ -n "$1" ] && has_kept_keys "$replaced_keys"; then return 0; fi
	drop_kept_keys && rm -f "$replaced_keys"
}

# list_replaced: sets replaced_paths to those that the change has left other than it found them, for the history.
list_replaced() {
	local fate replaced_path
	replaced_paths=''
	[ ! -r "$replaced_keys" ] || while read -r fate replaced_path; do
		case $fate:$replaced_path in
		back:) replaced_paths='' ;;
		dropped: | *[[:cntrl:]]*) ;;
		*) replaced_paths="${replaced_paths:+$replaced_paths, }$replaced_path" ;;
		esac
	done <"$replaced_keys"
}
