#!/bin/sh
# Usage: golangci-lint.sh VERSION PREFIX/bin/golangci-lint
# Puts that version at that path by the cheapest way at hand. Building it takes minutes, so that comes last.
set -eu
version=$1 target=$2
bin=$(dirname "$target")

if [ "$(golangci-lint version --short 2>/dev/null)" = "$version" ]; then
	mkdir -p "$bin"
	cp "$(command -v golangci-lint)" "$target"
elif command -v micromamba >/dev/null &&
	micromamba create --quiet --yes --prefix "$(dirname "$bin")" --channel conda-forge "golangci-lint=$version"; then
	:
else
	echo "Building golangci-lint $version. This takes a few minutes, once."
	GOBIN=$bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
