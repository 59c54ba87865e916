# shellcheck shell=sh disable=SC2034,SC2154
# Facts: what a node's last answer has told, as the seen_ values.

reset_facts() {
	seen_end='' seen_boot='' seen_running='' seen_profile='' seen_exit='' seen_present=''
	seen_holder='' seen_busy='' seen_verdict='' seen_lacks='' seen_warnings='' seen_account='' seen_advice=''
	seen_unpacks='' seen_degraded='' seen_stage='' seen_awaits='' seen_trial='' seen_danger=''
	seen_name='' seen_change='' seen_owed='' seen_owed_for='' seen_from='' seen_from_profile='' seen_moving=''
	seen_checked='' seen_checks='' seen_target_checked='' seen_target_checks='' seen_closed='' seen_key='' seen_cut='' seen_unfinished=''
	seen_wants='' seen_unkept=0 seen_author='' seen_specialisation='' seen_from_specialisation='' seen_broken_units='' seen_runs='' seen_other_command=''
}

# read_facts: sets the seen_ values from $job.answer.
read_facts() {
	reset_facts
	while read -r _ fact value; do
		case $fact in
		end | running | profile | exit | present | holder | busy | verdict | unpacks | account | advice | degraded | stage | awaits | trial | \
			name | change | owed | from | moving | checked | closed | key | cut | author | danger | specialisation | runs) eval "seen_$fact=\$value" ;;
		boot-id) seen_boot=$value ;;
		lacks) seen_lacks="$seen_lacks $value" ;;
		broken-unit) seen_broken_units="$seen_broken_units $value" ;;
		wants) seen_wants="$seen_wants $value" ;;
		unkept) ! is_count "$value" || seen_unkept=$value ;;
		warning) seen_warnings=$seen_warnings$value$newline ;;
		other-command) seen_other_command=yes ;;
		owed-for) seen_owed_for=$value ;;
		from-specialisation) seen_from_specialisation=$value ;;
		from-profile) seen_from_profile=$value ;;
		unfinished-live | on-trial) seen_unfinished=yes ;;
		check) seen_checks=$seen_checks$value$newline ;;
		target.check) seen_target_checks=$seen_target_checks$value$newline ;;
		target.checked) seen_target_checked=$value ;;
		esac
	done <"$job.answer"
}

# count_said: sets said_lines to how many lines of output the last request gave.
count_said() {
	said_lines=$(($(grep -c '' "$job.said") + seen_unkept))
}
