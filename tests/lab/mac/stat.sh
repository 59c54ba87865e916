# GNU's stat gives the facts, and this fills Apple's format with them.
mac_format='' mac_follow='' mac_end='\n' mac_status=0

# shellcheck disable=SC2317 # read_options calls it
option() {
	case $1 in
	f) mac_format=$2 ;;
	L) mac_follow=-L ;;
	n) mac_end= ;;
	q) exec 2>/dev/null ;;
	esac
}

# field NAME: sets mac_value, from the facts about mac_file.
field() {
	case $1 in
	u | Du) mac_value=$mac_uid ;;
	g | Dg) mac_value=$mac_gid ;;
	Su) mac_value=$mac_user ;;
	Sg) mac_value=$mac_group ;;
	p | Op) mac_value=$(printf %o "0x$mac_mode") ;;
	Lp | OLp) mac_value=$(printf %o $((0x$mac_mode & 0777))) ;;
	Mp | OMp) mac_value=$((0x$mac_mode >> 9 & 7)) ;;
	m | Dm) mac_value=${mac_time%.*} ;;
	Fm) mac_value=$mac_time ;;
	d) mac_value=$mac_device ;;
	i) mac_value=$mac_inode ;;
	l) mac_value=$mac_links ;;
	z) mac_value=$mac_size ;;
	N) mac_value=$mac_file ;;
	Y) mac_value=$([ -n "$mac_how" ] || /lab/sw/bin/readlink -- "$mac_file") ;;
	%) mac_value=% ;;
	*) refuse "%$1" ;;
	esac
}

# describe: prints the format for mac_file.
describe() {
	mac_rest=$mac_format mac_line=
	while [ "${mac_rest#*%}" != "$mac_rest" ]; do
		mac_line=$mac_line${mac_rest%%\%*} mac_rest=${mac_rest#*%}
		mac_field=${mac_rest%%[!DOFSLM]*} mac_rest=${mac_rest#"$mac_field"}
		field "$mac_field${mac_rest%"${mac_rest#?}"}"
		mac_line=$mac_line$mac_value mac_rest=${mac_rest#?}
	done
	printf '%s%b' "$mac_line$mac_rest" "$mac_end"
}

read_options "$@"
shift "${mac_taken:?}"
if [ -z "$mac_format" ] || [ $# = 0 ]; then fail "the lab's stand-in needs -f and a file"; fi
for mac_file; do
	# With -L, a link that leads nowhere is described itself.
	[ -e "$mac_file" ] && mac_how=$mac_follow || mac_how=
	if mac_facts=$("${mac_real:?}" ${mac_how:+"$mac_how"} -c '%u %g %U %G %f %.9Y %d %i %h %s' -- "$mac_file"); then
		read -r mac_uid mac_gid mac_user mac_group mac_mode mac_time mac_device mac_inode mac_links mac_size <<-END
			$mac_facts
		END
		describe
	else
		mac_status=1
	fi
done
exit "$mac_status"
