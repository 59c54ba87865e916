# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Generations that a run has made and never installed. An installer takes in all generations,
# so one of these whose kernel does not fit fails every later install.

# find_failed_generations: sets failed_links to those in $run/before, and safe_link to the
# generation that a repair is to return to.
find_failed_generations() {
	local known_links absent_marks holder_number known_link link_number last_installed failed_systems last_generation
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
	local past_line
	failed_systems='' last_installed='' last_generation=0
	reset_past
	while IFS= read -r past_line; do
		case $past_line in change*end) reset_past ;; result*end) set_past running= ;; *) continue ;; esac
		take_past "$past_line"
		if [ -n "$past_result" ]; then
			! has_passed_installer || failed_systems=''
			continue
		fi
		case $past_steps in *profile*) ;; *) continue ;; esac
		[ -n "$failed_systems" ] || last_generation=$past_generation
		case "$failed_systems " in *" $past_from_profile "*) ;; *) last_installed=$past_from_profile ;; esac
		failed_systems="$failed_systems $past_system"
	done <<-END
		$(name_old_fields <"$history")
	END
}

# has_passed_installer: whether the change that was just read did, by its result.
has_passed_installer() {
	case $past_action:$past_steps in switch:*activate* | boot:*activate* | *:*confirm*) ;; *) return 1 ;; esac
	case $past_result in done | rolled-back) return 0 ;; esac
	[ "$past_running" = "$past_system" ] && [ "$past_running" != "$past_from" ]
}
