#!/bin/sh
# The browser tests use the system's Chromium if there is one, and otherwise Playwright's.
set -eu

for name in chromium chromium-browser google-chrome; do
    if command -v "$name" > /dev/null; then exit 0; fi
done

if [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium > /dev/null
else
    .venv/bin/playwright install --with-deps chromium
fi
