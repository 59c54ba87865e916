#!/bin/sh
# Provides another version of Nix, OpenSSH or gawk beside the installed one, and prints
# its bin folder, which is what WAGGLE_TEST_NIX, WAGGLE_TEST_SSH or WAGGLE_TEST_AWK takes.
# For base-testing it prints the folder that on-testing.sh takes. A later
# Debian's packages are unpacked, not installed, so this needs no root and
# changes nothing outside the cache.
set -eu

programs=/bin
case ${1-} in
nix-2.26) suite=trixie packages=nix-bin ;;
nix-testing) suite=forky packages=nix-bin ;;
openssh-testing) suite=forky packages="openssh-client openssh-server" ;;
gawk-5.3.2) suite=forky packages=gawk ;;
base-testing) suite=forky packages="bash coreutils sudo" programs='' ;;
*)
	echo "usage: $0 nix-2.26 | nix-testing | openssh-testing | gawk-5.3.2 | base-testing" >&2
	exit 2
	;;
esac
home=${XDG_CACHE_HOME:-$HOME/.cache}/waggle-tests/$1
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# Prints the address from which this machine takes Debian's own packages.
mirror() {
	# shellcheck disable=SC2016 # apt fills in the field
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | head -n 1
}

# Runs apt-get on the suite, as if no package were installed.
apt_suite() {
	apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State="$work/state" -o Dir::State::status="$work/status" -o Dir::Cache="$work/cache" \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "$@" >&2
}

# Unpacks the packages and the libraries that they need into $work/root, and lists them in $work/versions.
unpack() {
	address=$(mirror)
	if [ -z "$address" ]; then
		echo "apt knows no Debian mirror: run 'apt-get update' on Debian" >&2
		exit 1
	fi
	mkdir -p "$work/state/lists/partial" "$work/cache/archives/partial" "$work/root"
	: >"$work/status"
	# The index of Debian testing expires after a week, which a mirror's snapshot
	# outlasts. Its signature is still checked, and only tests run these programs.
	echo "deb [signed-by=$keyring check-valid-until=no] $address $suite main" >"$work/sources.list"
	apt_suite update
	# shellcheck disable=SC2086 # a list of words
	apt_suite install --yes --download-only --no-install-recommends $packages
	for package in "$work"/cache/archives/*.deb; do
		dpkg-deb --extract "$package" "$work/root"
		dpkg-deb --show "$package"
	done >"$work/versions"
	rm -rf "$work/state" "$work/cache" "$work/status" "$work/sources.list"
}

# wrap NAME PROGRAM [SETUP]: writes bin/NAME, which runs the shell command SETUP and
# then the unpacked PROGRAM. It goes through the suite's own loader, and finds
# that relative to itself, because the lab mounts the folder elsewhere.
wrap() {
	loader=$(cd "$work" && echo root/usr/lib/*-linux-gnu*/ld-linux*.so.?)
	cat >"$work/bin/$1" <<-WRAPPER
		#!/bin/sh
		home=\$(readlink -f "\$0")
		home=\${home%/bin/*}
		${3-}
		exec "\$home/$loader" --library-path "\$home/${loader%/*}:\$home/root/usr/lib" --argv0 "\$home/bin/$1" "\$home/root/$2" "\$@"
	WRAPPER
	chmod 755 "$work/bin/$1"
}

# Nix and sshd start parts of themselves, which have to go through the loader too.
# shellcheck disable=SC2016 # the wrappers expand these
prepare() {
	mkdir -p "$work$programs"
	case $1 in
	nix-*)
		for program in "$work"/root/usr/bin/nix*; do
			wrap "${program##*/}" usr/bin/nix 'export NIX_CONFIG="build-hook = $home/bin/nix __build-remote
${NIX_CONFIG-}"'
		done
		"$work/bin/nix" --version >&2
		;;
	openssh-*)
		wrap ssh usr/bin/ssh
		wrap sshd usr/sbin/sshd 'set -- -o "SshdSessionPath=$home/bin/sshd-session" -o "SshdAuthPath=$home/bin/sshd-auth" "$@"'
		wrap sshd-session usr/lib/openssh/sshd-session
		wrap sshd-auth usr/lib/openssh/sshd-auth
		"$work/bin/ssh" -V
		;;
	gawk-*) wrap awk usr/bin/gawk ;;
	base-*)
		mkdir "$work/layer"
		ln -sf bash "$work/root/usr/bin/sh"
		# The machine's own PAM modules stay, as they fit its helper programs.
		rm -rf "$work"/root/usr/lib/*-linux-gnu*/security "$work"/root/usr/sbin/unix_*
		;;
	esac
}

if [ ! -d "$home" ]; then
	echo "Unpacking $packages of Debian $suite into $home" >&2
	mkdir -p "${home%/*}"
	work=$(mktemp -d "$home.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	chmod 755 "$work"
	unpack
	prepare "$1"
	mv "$work" "$home"
fi
echo "$home$programs"
