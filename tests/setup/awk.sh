#!/bin/sh
# Provides one of the awks that a script must run on, and prints a bin folder that
# holds it as "awk", which is what WAGGLE_TEST_AWK takes. The tests check by the
# folder's name that it is that awk.
set -eu

home=${XDG_CACHE_HOME:-$HOME/.cache}/waggle-tests/${1-}

# copy PROGRAM: the lab mounts the folder elsewhere, where a link would lead nowhere.
copy() {
	program=$(command -v "$1") || {
		echo "$1 is not installed: run tests/setup/packages.sh" >&2
		exit 1
	}
	cp "$program" "$work/bin/awk"
}

# from_conda_forge VERSION: for a gawk that no Debian has.
from_conda_forge() {
	if ! command -v micromamba >/dev/null; then
		echo "gawk $1 comes from conda-forge, which takes micromamba: install that, and put it on PATH" >&2
		exit 1
	fi
	echo "Installing gawk $1 of conda-forge into $home" >&2
	micromamba create --quiet --yes --root-prefix "$work/mamba" --prefix "$work/root" --channel conda-forge "gawk=$1" >&2
	rm -rf "$work/mamba"
	ln -s ../root/bin/gawk "$work/bin/awk"
}

case ${1-} in
gawk-5.2) provide='copy gawk' ;;
gawk-5.3.2) exec "$(dirname "$0")/unpack.sh" "$1" ;;
gawk-5.4) provide='from_conda_forge 5.4' ;;
mawk | busybox | original-awk) provide="copy $1" ;;
*)
	echo "usage: $0 gawk-5.2 | gawk-5.3.2 | gawk-5.4 | mawk | busybox | original-awk" >&2
	exit 2
	;;
esac

if [ ! -d "$home" ]; then
	mkdir -p "${home%/*}"
	work=$(mktemp -d "$home.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	chmod 755 "$work"
	mkdir "$work/bin"
	$provide
	mv "$work" "$home"
fi
echo "$home/bin"
