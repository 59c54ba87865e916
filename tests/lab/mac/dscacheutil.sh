# Looks up a user or a group. For one that does not exist, it prints nothing and succeeds.
case "$# ${1-} ${2-} ${3-} ${4-}" in
'5 -q user -a name' | '5 -q user -a uid') mac_file=/etc/passwd ;;
'5 -q group -a name' | '5 -q group -a gid') mac_file=/etc/group ;;
*) fail "the lab's stand-in takes only -q user|group -a KEY VALUE" ;;
esac
while IFS=: read -r mac_entry _ mac_id mac_gid _ mac_home mac_shell; do
	case $4:$5 in "name:$mac_entry" | [ug]id:"$mac_id") ;; *) continue ;; esac
	printf 'name: %s\npassword: *\n' "$mac_entry"
	case $2 in
	user) printf 'uid: %s\ngid: %s\ndir: %s\nshell: %s\ngecos: %s\n\n' "$mac_id" "$mac_gid" "$mac_home" "$mac_shell" "$mac_entry" ;;
	group) printf 'gid: %s\n\n' "$mac_id" ;;
	esac
done <"$mac_file"
