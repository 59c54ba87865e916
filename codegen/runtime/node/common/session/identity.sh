# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Identity: whether a record was written on this machine. It may have come with a cloned image,
# or lie in a home that several machines mount.

# is_same_machine MACHINE KEY HARDWARE HOST: whether those fields of a record are this machine's.
# Call read_identity first. Some machines get a new id at each boot, so that alone proves nothing.
is_same_machine() {
	if [ -n "$hardware" ] && [ "${3:-$hardware}" != "$hardware" ]; then
		return 1
	fi
	[ "$machine" != "$1" ] || return 0
	if [ -n "$2" ]; then
		has_host_key "$2"
	elif [ -z "$4" ]; then
		# Records without a host name are from a Waggle that looked for keys only in /etc/ssh.
		return 0
	else
		[ -n "$3" ] || is_id_fleeting
	fi
}

has_host_key() {
	case "$host_keys " in *" $1 "*) [ -n "$1" ] ;; *) false ;; esac
}

# is_own_folder FOLDER: whether that folder of a user's is this machine's. Machines that share a
# home often share an image too, so under another host name both the id and a key have to match.
is_own_folder() {
	local its_machine its_key its_hardware its_host its_field its_entry
	its_machine='' its_key='' its_hardware='' its_host=''
	if [ ! -r "$1/record" ]; then
		# Keys that were only restored have a ledger and no record.
		[ "$1" = "$user_folder" ] && [ -e "$1/keys" ]
		return
	fi
	while read -r its_field its_entry; do
		case $its_field in
		machine) its_machine=$its_entry ;;
		key) its_key=$its_entry ;;
		hardware) its_hardware=$its_entry ;;
		host) its_host=$its_entry ;;
		esac
	done <"$1/record"
	if [ "${its_host:-$host_name}" = "$host_name" ]; then
		is_same_machine "$its_machine" "$its_key" "$its_hardware" "$its_host"
	else
		[ -n "$machine" ] && [ "$machine" = "$its_machine" ] && has_host_key "$its_key"
	fi
}
