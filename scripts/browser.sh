#!/bin/sh
# Prints the path of a Chromium for the browser tests: $CHROMIUM, one that is installed, or else Debian's.
set -eu

if [ -n "${CHROMIUM:-}" ]; then
	command -v "$CHROMIUM" && exit
	echo "CHROMIUM is set to $CHROMIUM, which is not a program." >&2
	exit 1
fi

for name in chromium chromium-browser google-chrome google-chrome-stable \
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
	command -v "$name" && exit
done

if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
	echo "The browser tests need Chromium or Chrome. Install one, or set CHROMIUM to its path." >&2
	exit 1
fi

echo "Installing Chromium." >&2
apt-get update -qq >&2
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium >/dev/null
command -v chromium
