#!/bin/sh
# The tests start a server of their own, so only PostgreSQL's programs are needed.
set -eu

is_installed() { .venv/bin/python -m tests.postgres > /dev/null 2>&1; }

if is_installed; then exit 0; fi

if [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql > /dev/null
elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create -y -p "$PWD/.venv/postgresql" --override-channels -c conda-forge postgresql
fi

if ! is_installed; then
    echo "These tests need PostgreSQL. Install it, as with: sudo apt-get install postgresql" >&2
    exit 1
fi
