#!/bin/sh
# Provides Nix 2.26 beside the installed Nix, and prints its bin folder, which
# is what WAGGLE_TEST_NIX takes. Debian 13's packages are unpacked, not
# installed, so this needs no root and changes nothing outside the cache.
set -eu

home=${XDG_CACHE_HOME:-$HOME/.cache}/waggle-tests/nix-2.26
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# Prints the address from which this machine takes Debian's own packages.
mirror() {
	# shellcheck disable=SC2016 # apt fills in the field
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | head -n 1
}

# Runs apt-get on Debian 13, as if no package were installed.
apt_trixie() {
	apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State="$work/state" -o Dir::State::status="$work/status" -o Dir::Cache="$work/cache" \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "$@" >&2
}

# Unpacks nix-bin and the libraries that it needs into $work/root.
unpack() {
	address=$(mirror)
	if [ -z "$address" ]; then
		echo "apt knows no Debian mirror: run 'apt-get update' on Debian, or set WAGGLE_TEST_NIX to another Nix's bin folder" >&2
		exit 1
	fi
	mkdir -p "$work/state/lists/partial" "$work/cache/archives/partial" "$work/root"
	: >"$work/status"
	echo "deb [signed-by=$keyring] $address trixie main" >"$work/sources.list"
	apt_trixie update
	apt_trixie install --yes --download-only --no-install-recommends nix-bin
	for package in "$work"/cache/archives/*.deb; do
		dpkg-deb --extract "$package" "$work/root"
	done
	rm -rf "$work/state" "$work/cache" "$work/status" "$work/sources.list"
}

# Writes one wrapper per Nix command. They go through Debian 13's loader, and
# find it relative to themselves because the lab mounts the folder elsewhere.
# The build hook is named since Nix would start it without that loader.
wrap() {
	loader=$(cd "$work" && echo root/usr/lib/*-linux-gnu*/ld-linux*.so.?)
	mkdir "$work/bin"
	for program in "$work"/root/usr/bin/nix*; do
		name=${program##*/}
		cat >"$work/bin/$name" <<-WRAPPER
			#!/bin/sh
			home=\$(readlink -f "\$0")
			home=\${home%/bin/*}
			export NIX_CONFIG="build-hook = \$home/bin/nix __build-remote
			\${NIX_CONFIG-}"
			exec "\$home/$loader" --library-path "\$home/${loader%/*}:\$home/root/usr/lib" --argv0 $name "\$home/root/usr/bin/nix" "\$@"
		WRAPPER
		chmod 755 "$work/bin/$name"
	done
}

if [ ! -d "$home" ]; then
	echo "Unpacking Nix 2.26 into $home" >&2
	mkdir -p "${home%/*}"
	work=$(mktemp -d "$home.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	chmod 755 "$work"
	unpack
	wrap
	"$work/bin/nix" --version >&2
	mv "$work" "$home"
fi
echo "$home/bin"
