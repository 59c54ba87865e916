#!/bin/sh
# Prints the path of a golangci-lint of the pinned version, and builds one into
# the cache if the one on PATH is another.
set -eu

version=2.15.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/waggle-tests/golangci-lint-$version

if [ "$(golangci-lint version --short 2>/dev/null)" = "$version" ]; then
	command -v golangci-lint
	exit
fi
if [ ! -x "$cache/golangci-lint" ]; then
	echo "Building golangci-lint $version into $cache" >&2
	GOBIN=$cache go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
echo "$cache/golangci-lint"
