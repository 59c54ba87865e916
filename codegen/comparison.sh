# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Compares the systems $1 and $2. Its input is their closures, as lines "old PATH" and
# "new PATH". It prints lines "reboot TEXT", "obstacle TEXT", "package TEXT" and "content TEXT".

export LC_ALL=C
mark=waggle
{
	sed "s/^/$mark /"
	fact booted "$1"
	tell_boot_parts booted "$1"
	tell_live_parts running "$1"
	tell_contents running "$1"
	request_describe "$2"
	tell_contents target "$2"
} | awk "$(text_of_comparison_awk)"
