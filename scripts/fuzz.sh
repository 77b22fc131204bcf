#!/bin/sh
# Usage: fuzz.sh [TIME] [go test flags]
# Runs each fuzz target in turn, for five minutes unless told otherwise. `make test` runs only their seeds.
set -eu
cd "$(dirname "$0")/.."
time=${1:-5m}
[ $# -eq 0 ] || shift
git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do
	echo "$target in $(dirname "$file")"
	go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 50x "$@"
done
