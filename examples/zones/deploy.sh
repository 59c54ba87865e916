#!/bin/sh
# A NixOS deploy, compiled by Waggle 0.1.0 (runtime CHECKSUM).
# Change the hive and compile it again, rather than editing this file.
# --help lists its flags, which can change what follows, and --dry-run its steps.
#
# Goal: switch
# Flags: none
#
# Layer 1
#   node zone-a-router at root@192.0.2.1
#     reboots: never
#
# Layer 2
#   node zone-a-server at root@10.0.1.2
#     through: zone-a-router at root@192.0.2.1
#     waits for: zone-a-router (@routers)
#     waits for: zone-a-router (its jump host)
#     reboots: never
#   node zone-b-server at root@10.0.2.2
#     through: zone-a-router at root@192.0.2.1
#     waits for: zone-a-router (@routers)
#     waits for: zone-a-router (its jump host)
#     reboots: never
#
# Layer 3
#   node site-storage at root@10.0.3.2
#     through: zone-a-router at root@192.0.2.1
#     waits for: zone-a-router (@routers)
#     waits for: zone-a-router (its jump host)
#     waits for: zone-a-router, zone-a-server (zone-a-*)
#     reboots: never
#
# Workers are called by name, subshells keep their variables to themselves, and a
# script's first command tests its own text, all on purpose.
# shellcheck shell=sh disable=SC2034,SC2154,SC2030,SC2031,SC2194,SC2317,SC2329
case '
	' in ?[!\ ]) ;; *) echo 'error: this script is damaged: it has CRLF line ends or expanded tabs; nothing was done' >&2 #
	echo 'hint: compile or copy it again; in git, mark it eol=lf in .gitattributes' >&2; exit 2 ;; esac #
trap 'echo "error: this script is cut short or damaged; nothing was done" >&2; exit 2' EXIT
{
argument_count=$#
[ -d "${TMPDIR-}" ] || unset TMPDIR
# has_tools PROGRAM...: fails, and says why, unless all are on PATH.
has_tools() (
	absent=''
	for tool; do command -v "$tool" >/dev/null 2>&1 || absent="$absent $tool"; done
	[ -n "$absent" ] || exit 0
	echo "error: not found on PATH:$absent" >&2
	echo "hint: install them; Waggle's Nix package brings them, and so does mkDeploy if it is given pkgs" >&2
	exit 2
)
has_tools awk cat chmod cut date dd dirname du env find grep head id ln mkdir mkfifo mv od paste printf rm sed sleep sort tee tr uname wc xargs ||
	{ trap - EXIT && exit 2; }

# compiled_settings: applies the flags that this script was compiled with.
compiled_settings() {
	parse_arguments
}

# hive: prints the nodes, and the rules between them. This is data: \n is a new
# line, \0ooo a byte, and \h the folder given by --hive-dir.
hive() {
	cat <<'END-OF-HIVE'
usual-names
  known-as
  known-else [.]system$ .system

node site-storage
  host 10.0.3.2
  user root
  via node zone-a-router
  alias 10.0.3.2.waggle-349a29e1
  after @routers
  after jump host zone-a-router
  after zone-a-*
  system /nix/store/HASH-nixos-system
  platform x86_64-linux
  reboot-timeout 600
  activation-timeout 1800
  health-timeout 120

node zone-a-router
  host 192.0.2.1
  user root
  tag routers
  system /nix/store/HASH-nixos-system
  platform x86_64-linux
  jump-host yes
  reboot-timeout 600
  activation-timeout 1800
  health-timeout 120
  rollback-timeout 60

node zone-a-server
  host 10.0.1.2
  user root
  via node zone-a-router
  alias 10.0.1.2.waggle-e89d7034
  tag servers
  after @routers
  after jump host zone-a-router
  system /nix/store/HASH-nixos-system
  platform x86_64-linux
  reboot-timeout 600
  activation-timeout 1800
  health-timeout 120

node zone-b-server
  host 10.0.2.2
  user root
  via node zone-a-router
  alias 10.0.2.2.waggle-558a7dc0
  tag servers
  after @routers
  after jump host zone-a-router
  system /nix/store/HASH-nixos-system
  platform x86_64-linux
  reboot-timeout 600
  activation-timeout 1800
  health-timeout 120

group @routers
  member zone-a-router

group jump host zone-a-router
  member zone-a-router

group zone-a-*
  member zone-a-router
  member zone-a-server
END-OF-HIVE
}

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

waggle_runtime=$(checked_runtime waggle-runtime.sh CHECKSUM) ||
	{ trap - EXIT && exit 2; }
eval "$waggle_runtime"
unset waggle_runtime
}
main "$@"
