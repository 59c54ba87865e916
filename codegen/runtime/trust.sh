# shellcheck shell=sh disable=SC2034,SC2154
# Host keys. A first login may learn a key, as ssh's accept-new does. Every
# later login of the run, as after a reboot, must show that same key.

# choose_trust: sets trust to the ssh options, quoted, for the loaded login, and
# trust_place to those of them that say where its key is kept.
choose_trust() {
	may_use_alias='' trust_place='' checking=accept-new
	[ "$ssh_strict" != true ] || checking=yes
	if [ -s "$login.trust" ]; then
		read -r trust_place <"$login.trust"
		checking=yes
	elif [ -n "$login_host_key" ]; then
		say "waggle $login_host_key" >"$login.known"
		trust_privately
		trust_place="$trust_place -o GlobalKnownHostsFile=/dev/null -o VerifyHostKeyDNS=no"
		[ -z "$ssh_known_command" ] || trust_place="$trust_place -o KnownHostsCommand=none"
		checking=yes
	elif [ "$checking" = accept-new ] && { [ -e "$login.unstored" ] || forgets_keys; }; then
		trust_privately
	elif [ -n "$login_alias" ] && [ -z "$ssh_alias" ]; then
		# One private address may be two machines behind two jump hosts. A key
		# that the user has under the plain address still counts.
		if [ -n "$login_twin" ] || alias_is_known; then
			trust_place="-o HostKeyAlias=$login_alias"
		elif [ "$checking" = accept-new ]; then
			may_use_alias=yes checking=yes
		fi
	fi
	trust="$trust_place -o StrictHostKeyChecking=$checking"
}

# trust_privately: keeps the login's key in the workspace.
trust_privately() {
	trust_place="-o HostKeyAlias=waggle -o UserKnownHostsFile=$login.known -o CheckHostIP=no"
	trust_place="$trust_place -o UpdateHostKeys=no -o NoHostAuthenticationForLocalhost=no"
}

# forgets_keys: whether the user has asked ssh to keep no key for this login.
forgets_keys() {
	case $ssh_known_hosts in /dev/null | none) return 0 ;; esac
	case $ssh_strict$login_options in false*[Ss]trict[Hh]ost[Kk]ey[Cc]hecking*) return 0 ;; esac
	return 1
}

# alias_is_known: whether a known_hosts file has the login's alias. A wrong no
# costs only a second attempt.
alias_is_known() {
	for file in $ssh_known_hosts; do
		[ -s "$file" ] && ssh-keygen -F "$login_alias" -f "$file" >/dev/null 2>&1 && return 0
	done
	return 1
}

# trust_under_alias: after a login that failed because its key is not known at
# all, sets trust to learn it under the alias.
trust_under_alias() {
	[ -n "$may_use_alias" ] && grep -q 'host key is known for' "$job.said" || return 1
	trust_place="-o HostKeyAlias=$login_alias"
	trust="$trust_place -o StrictHostKeyChecking=accept-new"
}

# trust_was_lost: after a login whose new key ssh could not store, as with a
# read-only home, closes it and sets trust to learn the key in the workspace.
trust_was_lost() {
	[ ! -e "$login.unstored" ] && [ -s "$job.said" ] && grep -q 'Failed to add the host' "$job.said" || return 1
	: >"$login.unstored"
	close_socket "$login.ssh"
	choose_trust
}

# keep_trust: holds later logins to the key that this one showed.
keep_trust() {
	say "$trust_place" >"$login.trust"
}
