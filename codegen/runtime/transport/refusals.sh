# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Refusals: why a login has failed.

# judge_refusal SHORT: after a failed login, sets refusal to the reason, and refusal_kind to "silence"
# if that is known to mean that no machine has answered, and else to "other". A SHORT login is
# one of many that probe for a machine, and is not worth a second try to learn more.
judge_refusal() {
	refusal="the login timed out" refusal_kind=other
	# ssh's own limit would have ended the wait for a connection, so this one was made.
	[ "$status" != late ] || return 0
	if grep -q 'HOST IDENTIFICATION HAS CHANGED' "$job.said"; then
		refusal=$(describe_changed_key)
		return 0
	fi
	if [ -n "$login_via" ] && ! list_own_words | grep -q .; then
		hear_jump_host
	else
		[ -n "$1" ] || list_own_words | grep -q . || hear_proxy
		refusal=$(last_words)
		# What stands before the last line may be a server's banner.
		list_own_words | awk 'NF { last = $0 } END { print last }' >"$job.reasons"
	fi
	! tell_of_silence <"$job.reasons" || refusal_kind=silence
}

# mark_jump_logs: before a login through a jump host, sets jump_lines to the length of that one's log.
mark_jump_logs() {
	jump_lines=0
	[ ! -s "$work/$login_via.master-log" ] || jump_lines=$(grep -c '' "$work/$login_via.master-log")
	[ ! -e "$job.forwarding" ] || rm -f "$job.forwarding"
}

# hear_jump_host: the login learns only that the jump host has made no connection, and that host's master
# is told why. Its log names no address, so the reasons are those of all that have failed meanwhile.
hear_jump_host() {
	if grep -qs 'refused by peer' "$job.forwarding"; then
		tr -d '\r' <"$work/$login_via.master-log" | sed -n "$((jump_lines + 1)),\$s/^channel [0-9]*: open failed: //p" | sort -u
	fi >"$job.reasons"
	refusal="$ssh_host port $ssh_port took no connection$(awk '{ printf "%s%s", (NR > 1 ? ", or " : ": "), $0 }' "$job.reasons")"
}

# hear_proxy: ssh drops the words of a ProxyCommand under ControlPersist. So this connects once
# more without that, and offers no key.
# shellcheck disable=SC2120
hear_proxy() {
	take_login_options
	eval "set -- $ssh_options"
	bounded "$ssh_timeout" shielded ssh ${login_config:+-F "$login_config"} ${login_user:+-l "$login_user"} -o BatchMode=yes -o LogLevel=INFO \
		-o PreferredAuthentications=none -o StrictHostKeyChecking=yes -o ClearAllForwardings=yes "$@" ${login_port:+-p "$login_port"} \
		-S none -T -N -- "$login_host" </dev/null >/dev/null 2>"$job.said"
}

# tell_of_silence: whether there are reasons on the input, and each is an error by which ssh, a jump
# host or a proxy says that nothing has answered.
tell_of_silence() {
	local silent_reasons reason
	silent_reasons=''
	while read -r reason; do
		case $reason in
		*": Connection refused" | *": Connection timed out" | *": Operation timed out") ;;
		*": No route to host" | *": Host is down" | *": Host is unreachable" | *": Network is unreachable" | *": Network unreachable") ;;
		"Connection timed out during banner exchange") ;;
		"Connection to "*" timed out") grep -q 'timed out during banner exchange' "$job.said" || return ;;
		# A laptop's name often goes with it.
		"ssh: Could not resolve hostname "* | *": Name or service not known" | *": Temporary failure in name resolution") ;;
		*": No address associated with hostname" | *": Name does not resolve" | *": nodename nor servname provided, or not known") ;;
		*) return 1 ;;
		esac
		silent_reasons=yes
	done
	[ -n "$silent_reasons" ]
}

# describe_changed_key: prints the key that the loaded login has shown, and how to accept it.
describe_changed_key() {
	local shown_key old_name old_file acceptance
	shown_key=$(list_own_words | sed -n 's/^\(SHA256:.*\)\.$/\1/p; s/^\(MD5:.*\)\.$/\1/p' | sed -n '$p')
	old_name=$(list_own_words | sed -n 's/^Host key for \(.*\) has changed and .*/\1/p')
	old_file=$(list_own_words | sed -n 's/^Offending [^ ]* key in \(.*\):[0-9]*$/\1/p')
	if [ -s "$login.trust" ] || [ -z "$old_name" ]; then
		# It had the right one earlier in this run, so this may be an initrd's.
		acceptance=''
	elif [ -n "$login_host_key" ]; then
		acceptance="put its new key in deployment.hostKey"
	elif [ -f "$old_file" ] && [ -w "$old_file" ] && [ -w "${old_file%/*}" ]; then
		acceptance="remove the old key with: $(list_removals)"
	else
		acceptance="replace the key of $old_name in $old_file"
	fi
	say "its host key is not the expected one, but $shown_key. Host key verification failed${acceptance:+; if the machine was reinstalled, $acceptance}"
}

# list_removals: prints the commands that remove the old key. ssh names only one place, but the key
# may be in several files, and under the plain address as well as under the route's alias.
list_removals() {
	local old_keys plain_name stale_file stale_name
	old_keys=$(look_up_host "$old_name" "$old_file" | awk '!/^[#@]/ { print $3 }')
	plain_name="[$ssh_host]:$ssh_port"
	[ "$ssh_port" != 22 ] || plain_name=$ssh_host
	# shellcheck disable=SC2086 # ssh lists the files as words
	for stale_file in "$old_file" $ssh_known_hosts; do
		for stale_name in "$old_name" "$plain_name"; do
			if look_up_host "$stale_name" "$stale_file" | grep -qF -- "$old_keys"; then
				quote_all -f "$stale_file" -R "$stale_name"
				say "ssh-keygen$words"
			fi
		done
	done | awk '!seen[$0]++ { printf "%s%s", (NR > 1 ? " && " : ""), $0 }'
}
