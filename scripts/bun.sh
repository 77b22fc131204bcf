#!/bin/sh
# Prints the path of Bun: $BUN, or a pinned one from conda-forge, installed under .cache.
set -eu
version=1.3.11
prefix="$(cd "$(dirname "$0")/.." && pwd)/.cache/bun-$version"

runs() { "$1" --version >/dev/null 2>&1; }

if [ -n "${BUN:-}" ]; then
	runs "$BUN" || { echo "BUN=$BUN does not run" >&2; exit 1; }
	echo "$BUN"
elif runs "$prefix/bin/bun" || micromamba create -y -q -p "$prefix" -c conda-forge "bun=$version" >&2; then
	echo "$prefix/bin/bun"
else
	echo "Colyseus on Bun needs Bun: name it in BUN, or install micromamba" >&2
	exit 1
fi
