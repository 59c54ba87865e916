# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Facts: what a node's last answer has told, as the seen_ values.

reset_facts() {
	seen_end='' seen_boot='' seen_running='' seen_profile='' seen_specialisation='' seen_runs='' seen_flags=''
	seen_name='' seen_holder='' seen_author='' seen_change='' seen_checks='' seen_target_checks=''
	seen_owed='' seen_owed_for='' seen_from='' seen_from_profile='' seen_from_specialisation=''
	seen_lacks='' seen_wants='' seen_unpacks='' seen_unkept=0 seen_broken_units=''
	seen_exit='' seen_stage='' seen_verdict='' seen_awaits='' seen_account='' seen_advice='' seen_degraded='' seen_danger='' seen_warnings=''
}

# read_facts: sets the seen_ values from $job.answer.
read_facts() {
	local fact
	reset_facts
	while read -r _ fact value; do
		case $fact in
		end | running | profile | exit | holder | verdict | unpacks | account | advice | degraded | stage | awaits | \
			name | change | owed | from | author | danger | specialisation | runs) eval "seen_$fact=\$value" ;;
		present | busy | trial | moving | checked | target.checked | closed | key | cut | other-command | unfinished-live | on-trial)
			seen_flags="$seen_flags $fact"
			;;
		boot-id) seen_boot=$value ;;
		lacks) seen_lacks="$seen_lacks $value" ;;
		broken-unit) seen_broken_units="$seen_broken_units $value" ;;
		wants) seen_wants="$seen_wants $value" ;;
		unkept) ! is_count "$value" || seen_unkept=$value ;;
		warning) seen_warnings=$seen_warnings$value$newline ;;
		owed-for) seen_owed_for=$value ;;
		from-specialisation) seen_from_specialisation=$value ;;
		from-profile) seen_from_profile=$value ;;
		check) seen_checks=$seen_checks$value$newline ;;
		target.check) seen_target_checks=$seen_target_checks$value$newline ;;
		esac
	done <"$job.answer"
}

# was_seen FACT: whether the answer has one of the facts whose value does not matter.
was_seen() {
	is_among "$1" "$seen_flags"
}

# count_said: prints how many lines of output the last request gave.
count_said() {
	say $(($(grep -c '' "$job.said") + seen_unkept))
}
