#!/bin/sh
# Usage: bundle.sh [--check] [DIR]
# Bundles each DIR/*/web/main.ts into bundle.js beside it, or checks that it is current. DIR defaults to examples.
# They are committed, so that running an example needs only Go.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
check=false
if [ "${1:-}" = --check ]; then
	check=true
	shift
fi
fresh=$(mktemp)
trap 'rm -f "$fresh"' EXIT

status=0
for main in "${1:-$root/examples}"/*/web/main.ts; do
	[ -f "$main" ] || continue
	bundle=$(dirname "$main")/bundle.js
	(cd "$root/web" && node_modules/.bin/esbuild --bundle --minify --format=esm --target=es2022 --log-level=warning \
		--tsconfig=tsconfig.json --banner:js='// Code generated from main.ts by make generate. DO NOT EDIT.' \
		"$main") >"$fresh"
	if cmp -s "$fresh" "$bundle"; then
		continue
	elif $check; then
		echo "${bundle#"$root"/} is stale: run make generate" >&2
		status=1
	else
		cat "$fresh" >"$bundle"
	fi
done
exit $status
