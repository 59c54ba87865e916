# shellcheck shell=sh
# checked_runtime FILE SHA256: prints FILE, which is named from this script's own folder,
# if it has that checksum. It checks and prints a private copy, so a change to FILE in
# between has no effect.
checked_runtime() (
	give_up() {
		printf 'error: %s; nothing was done\nhint: %s\n' "$1" "$2" >&2
		exit 2
	}
	case $0 in /*) self=$0 ;; *) self=./$0 ;; esac
	while [ -h "$self" ] && target=$(readlink "$self"); do
		case $target in /*) self=$target ;; *) self=${self%/*}/$target ;; esac
	done
	file=${self%/*}/$1
	[ -f "$file" ] || give_up "the runtime $file is missing" "keep it with this script, or compile both again"
	command -v nix-hash >/dev/null 2>&1 || give_up "not found on PATH: nix-hash" "this script needs Nix"

	parent=${TMPDIR:-/tmp}
	[ -d "$parent" ] && [ -z "${parent%%/*}" ] || parent=/tmp
	copy=$parent/waggle.$$.$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')
	mkdir -m 700 "$copy" || give_up "cannot make a folder in $parent" "set TMPDIR to one that you can write to"
	trap 'rm -rf "$copy"' EXIT
	trap 'exit 2' HUP INT TERM
	found=$(cat "$file" >"$copy/runtime" && cd "$copy" && nix-hash --type sha256 --flat runtime) ||
		give_up "cannot check the runtime $file" "see that you can read it, and that $parent has room"
	[ "$found" = "$2" ] || give_up "the runtime $file is not the one that this script was compiled with: its SHA-256 differs" \
		"compile both again; in git, mark both eol=lf in .gitattributes"
	cat "$copy/runtime"
)
