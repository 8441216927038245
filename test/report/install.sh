#!/bin/sh
# Installs Debian's Chromium and junitparser, if either is missing. That needs root.
set -eu
missing=
command -v chromium >/dev/null || missing="chromium fonts-dejavu-core"
command -v junitparser >/dev/null || missing="$missing junitparser"
[ -n "$missing" ] || exit 0
apt-get update -qq
# shellcheck disable=SC2086 # a list of words
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
