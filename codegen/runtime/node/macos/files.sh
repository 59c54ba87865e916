# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Files and users on macOS. linux/files.sh describes the functions.

modified_at() {
	/usr/bin/stat -f %m "$1"
}

stamp_of() {
	/usr/bin/stat -f %i:%z:%Fm "$1"
}

ownership_of() {
	local ownership
	ownership=$(/usr/bin/stat -f '%u %g %p' "$1") && printf '%s %o\n' "${ownership% *}" "$((0${ownership##* } & 07777))"
}

describe_links() {
	/usr/bin/stat -f '%N %m %Y' "$@"
}

print_digest() {
	openssl dgst -sha256 | sed 's/.* //'
}

# A key's group is root by default, and a Mac calls that group wheel.
look_up_id() {
	case $1:$2 in
	passwd:*) id -u -- "$2" 2>/dev/null ;;
	group:root) echo 0 ;;
	*) dscacheutil -q group -a name "$2" | sed -n 's/^gid: //p' | head -n 1 ;;
	esac
}

copy_beside() {
	/bin/cp -pPRn "$1" "$2"
}

# Whoever owns the key's folder could swap a draft there. So the draft is in a folder of its
# own, which is entered first and then checked.
write_key() {
	local drafts
	if [ -d "$1" ] && [ ! -h "$1" ]; then
		printf '%s is a folder\n' "$1" >&2
		return 1
	fi
	drafts=$(mktemp -d "${1%/*}/.waggle.XXXXXXXXXXXX") || return
	(
		cd "$drafts" && [ "$(ownership_of . | cut -d ' ' -f 1,3)" = "$(id -u) 700" ] || exit
		(umask 077 && set -C && cat >key) && is_whole key "$3" && chown "$uid:$gid" key && chmod -- "$2" key && sync && /bin/mv "$4" -h key "$1"
		outcome=$?
		rm -f key
		exit "$outcome"
	)
	outcome=$?
	rmdir "$drafts"
	return "$outcome"
}

# is_of_this_boot LINK: no file of a Mac is sure to have the time of its boot.
is_of_this_boot() {
	false
}

is_compressed() {
	false
}
