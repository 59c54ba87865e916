#!/bin/sh
# Runs a program that starts a lab, as root: for "go test -exec" and "go run -exec".
set -eu

if [ "$(id -u)" = 0 ] || [ "$(uname -s)" != Linux ]; then
	exec "$@"
fi

echo "The lab makes namespaces, so it runs under sudo." >&2
# Root reads the user's modules and downloads, but has a build cache of its
# own, so that it leaves no file in the user's home.
for name in $(env | sed -n 's/^\(WAGGLE_[A-Z_]*\)=.*/\1/p; s/^\(RAPID_CHECKS\)=.*/\1/p'); do
	set -- "$name=$(printenv "$name")" "$@"
done
# shellcheck disable=SC2016 # root's shell expands these
exec sudo -H sh -c 'GOCACHE=$HOME/.cache/go-build exec env "$@"' sh \
	PATH="$PATH" GOMODCACHE="$(go env GOMODCACHE)" XDG_CACHE_HOME="${XDG_CACHE_HOME:-$HOME/.cache}" "$@"
