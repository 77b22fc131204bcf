#!/bin/sh
# Prints the path of Node 22 or later: $NODE, the one on PATH, or one from conda-forge, installed under .cache.
set -eu
prefix="$(cd "$(dirname "$0")/.." && pwd)/.cache/node"

recent() { "$1" -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; }

if [ -n "${NODE:-}" ]; then
	recent "$NODE" || { echo "NODE=$NODE is not Node 22 or later" >&2; exit 1; }
	echo "$NODE"
elif recent node; then
	command -v node
elif recent "$prefix/bin/node" || micromamba create -y -q -p "$prefix" -c conda-forge 'nodejs=24' >&2; then
	echo "$prefix/bin/node"
else
	echo "Colyseus needs Node 22 or later: put it on PATH, name it in NODE, or install micromamba" >&2
	exit 1
fi
