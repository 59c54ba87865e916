# shellcheck shell=sh disable=SC2034,SC2154
# Generations that a run has made and never installed. An installer takes in all generations,
# so one of these whose kernel does not fit fails every later install.

# find_failed_generations: sets failed_links to those in $run/before, and safe_link to the
# generation that a repair is to return to.
find_failed_generations() {
	failed_links=''
	{ read -r safe_link && read -r known_links && read -r absent_marks; } <"$run/before" || return
	case $absent_marks in *unfinished-boot*) return 0 ;; esac
	read_failed_changes
	holder_number=0
	for known_link in $known_links; do
		resolve "$known_link"
		link_number=$(generation_of "$known_link")
		if [ "$resolved" = "$last_installed" ]; then
			[ "$link_number" -le "$holder_number" ] || holder_number=$link_number
		elif is_failed_generation "$link_number" "$resolved"; then
			failed_links="$failed_links $known_link"
		fi
	done
	case "$failed_links " in
	*"/$safe_link "*) [ "$holder_number" = 0 ] || safe_link=${profile##*/}-$holder_number-link ;;
	esac
}

# is_failed_generation NUMBER SYSTEM
is_failed_generation() {
	case "$failed_systems " in *" $2 "*) ;; *) return 1 ;; esac
	find_base "$2"
	# shellcheck disable=SC3013
	[ "$1" -gt "$last_generation" ] && [ ! "$base" -ef /run/booted-system ] && ! has_boot_entry "$base"
}

# read_failed_changes: reads the history since the last change that is known to have got past the
# installer. Sets failed_systems to those that were put into the profile since, and last_installed
# and last_generation to the system and the highest number that the profile had before.
read_failed_changes() {
	failed_systems='' last_installed='' last_generation=0 past_system='' past_from='' past_work=''
	while IFS='|' read -r line_kind _ third fourth fifth sixth past_action past_steps; do
		if [ "$line_kind" = change ]; then
			past_system=$third past_from=$fourth past_work=$past_action:$past_steps
			case $past_steps in *profile*) ;; *) continue ;; esac
			[ -n "$failed_systems" ] || last_generation=$sixth
			case "$failed_systems " in *" $fifth "*) ;; *) last_installed=$fifth ;; esac
			failed_systems="$failed_systems $past_system"
		elif [ "$line_kind" = result ] && has_passed_installer "$third" "$fourth"; then
			failed_systems=''
		fi
	done <<-END
		$(cut -f 1-6,12,14 "$history" | tr '\t' '|')
	END
}

# has_passed_installer RESULT RUNNING: whether the change that was just read did, as it ended so.
has_passed_installer() {
	case $past_work in switch:*activate* | boot:*activate*) ;; *) return 1 ;; esac
	case $1 in done | rolled-back) return 0 ;; esac
	[ "$2" = "$past_system" ] && [ "$2" != "$past_from" ]
}
