# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Facts: what a node's last answer has told, as the seen_ values.

reset_facts() {
	seen_end='' seen_boot='' seen_running='' seen_profile='' seen_specialisation='' seen_flags=''
	seen_name='' seen_holder='' seen_author='' seen_change='' seen_checks='' seen_target_checks='' seen_owed=''
	seen_lacks=''
	seen_exit='' seen_stage='' seen_account='' seen_degraded='' seen_danger='' seen_warnings=''
}

# read_facts: sets the seen_ values from $job.answer.
read_facts() {
	local fact value
	reset_facts
	while read -r _ fact value; do
		case $fact in
		end | running | profile | exit | holder | account | degraded | stage | \
			name | change | owed | author | danger | specialisation) set -- "$value" && eval "seen_$fact=\$1" ;;
		present | busy | hold | probation | moving | checked | target.checked | locked | closed | key | kept-keys | cut | other-command | unfinished-live | on-probation)
			seen_flags="$seen_flags $fact"
			;;
		boot-id) seen_boot=$value ;;
		lacks) seen_lacks="$seen_lacks $value" ;;
		warning) seen_warnings=$seen_warnings$value$newline ;;
		check) seen_checks=$seen_checks$value$newline ;;
		target.check) seen_target_checks=$seen_target_checks$value$newline ;;
		esac
	done <"$job.answer"
}

# find_fact NAME [FILE]: for a fact that is seldom needed, sets fact_text from the last answer, or from that
# file. The values of several are joined by spaces. Fails if there is none.
find_fact() {
	local fact_name one_value
	fact_text=''
	while read -r _ fact_name one_value; do
		[ "$fact_name" != "$1" ] || fact_text=${fact_text:+$fact_text }$one_value
	done <"${2:-$job.answer}"
	[ -n "$fact_text" ]
}

# was_seen FACT: whether the answer has one of the facts whose value does not matter.
was_seen() {
	is_among "$1" "$seen_flags"
}

# count_said: prints how many lines of output the last request gave.
count_said() {
	{ find_fact unkept && is_count "$fact_text"; } || fact_text=0
	say $(($(grep -c '' "$job.said") + fact_text))
}
