# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What tells one Linux machine from another.

# read_identity: sets machine, hardware, host_name and host_keys. Only root can read the hardware's
# id. The keys that sshd is told to use come first, each after a space, and host_key is the first.
read_identity() {
	local sshd_file sshd_keyword sshd_value key_file
	machine='' hardware='' host_name='' host_keys=''
	read -r machine </etc/machine-id
	read -r hardware </sys/class/dmi/id/product_uuid
	read -r host_name </proc/sys/kernel/hostname
	for sshd_file in /etc/ssh/sshd_config /etc/ssh/sshd_config.d/*.conf; do
		[ -r "$sshd_file" ] || continue
		while IFS=' 	=' read -r sshd_keyword sshd_value; do
			sshd_value=${sshd_value#\"}
			case $sshd_keyword in [Hh]ost[Kk]ey) add_host_key "${sshd_value%\"}" ;; esac
		done <"$sshd_file"
	done
	for key_file in /etc/ssh/ssh_host_*_key.pub; do add_host_key "${key_file%.pub}"; done
	host_key=${host_keys# }
	host_key=${host_key%% *}
} 2>/dev/null

# add_host_key FILE: a key that was brought to the machine may have no public half beside it.
add_host_key() {
	local public_key
	public_key=''
	if [ -r "$1.pub" ]; then
		read -r _ public_key _ <"$1.pub"
	elif [ -r "$1" ]; then
		public_key=$(ssh-keygen -y -P '' -f "$1" </dev/null | cut -d ' ' -f 2)
	fi
	host_keys=$host_keys${public_key:+ $public_key}
}

# is_id_fleeting: whether the machine id is in memory, so that Nix's files outlast it.
is_id_fleeting() {
	[ "$(stat -f -c %T /etc/machine-id)" = tmpfs ] && [ "$(stat -L -c %d /etc/machine-id)" != "$(stat -L -c %d /nix/var)" ]
} 2>/dev/null
