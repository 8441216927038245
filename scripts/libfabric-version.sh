#!/bin/sh
# Installs a release of conda-forge's libfabric under .cache/, once, and prints its lib folder.
#   libfabric-version.sh 2.6.0
set -eu
prefix=$(cd "$(dirname "$0")/.." && pwd)/.cache/libfabric-${1:?which version?}
if [ ! -e "$prefix/.complete" ]; then
	command -v micromamba >/dev/null || { echo "libfabric $1 needs micromamba, which is not on PATH" >&2; exit 1; }
	rm -rf "$prefix"
	micromamba create -q -y -p "$prefix" -c conda-forge "libfabric=$1" >&2
	touch "$prefix/.complete"
fi
echo "$prefix/lib"
