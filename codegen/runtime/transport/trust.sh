# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Host keys. A first login may learn a key, as ssh's accept-new does. Every
# later login of the run, as after a reboot, must show that same key.

# choose_trust certified|plain: sets trust to the ssh options, quoted, for the loaded login,
# and trust_place to those of them that say where its key is kept. If certified,
# it expects a certificate where the user has an authority for the host.
choose_trust() {
	local checking
	may_use_alias='' expects_certificate='' trust_place='' checking=accept-new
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
		if [ "$1" = certified ] && has_authority; then
			# A certificate names the address, and would be no good for the alias.
			expects_certificate=yes checking=yes
		elif [ -n "$login_twin" ] || alias_is_known; then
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

# look_up_host NAME FILE...: prints the lines of those known_hosts files that match NAME.
look_up_host() {
	local looked_up hosts_file
	looked_up=$1
	shift
	for hosts_file; do
		[ ! -s "$hosts_file" ] || ssh-keygen -F "$looked_up" -f "$hosts_file" 2>/dev/null
	done
}

# alias_is_known: whether a known_hosts file has a key for the login's alias itself, and
# not for a pattern. A wrong no costs only a second attempt.
alias_is_known() {
	# shellcheck disable=SC2086 # ssh lists the files as words
	case $newline$(look_up_host "$login_alias" $ssh_known_hosts) in
	*"$newline$login_alias "* | *"$newline|"*) ;;
	*) return 1 ;;
	esac
}

# has_authority: whether a known_hosts file has a certificate authority for the login's address.
# shellcheck disable=SC2086 # ssh lists the files as words
has_authority() {
	grep -qs '@cert-authority' $ssh_known_hosts $ssh_global_hosts </dev/null || return
	{
		look_up_host "$ssh_host" $ssh_known_hosts $ssh_global_hosts
		look_up_host "[$ssh_host]:$ssh_port" $ssh_known_hosts $ssh_global_hosts
	} |
		grep -q '^@cert-authority'
}

# trust_without_authority: after a login that failed because the host showed no good
# certificate, sets trust as for a host that has no authority.
trust_without_authority() {
	[ -n "$expects_certificate" ] && grep -q 'Host key verification failed' "$job.said" || return 1
	choose_trust plain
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
	choose_trust plain
}

# keep_trust: holds later logins to the key that this one showed.
keep_trust() {
	say "$trust_place" >"$login.trust"
}
