#!/bin/bash
# Tests the programs in bin/ on real verbs, in a guest with Soft-RoCE. It needs an
# x86-64 Debian host, and root if a package is missing.
#   run.sh [SCRIPT [ARGUMENT...]]    a script of this folder; by default, checks.sh
# KEEP names a folder for the run directories of conformance.sh and suites.sh.
set -euo pipefail
cd "$(dirname "$0")/../.."
script=${1:-checks.sh}

scripts/install-packages.sh qemu-system-x86 busybox-static cpio kmod iproute2 ibverbs-providers
test/verbs/guest.sh build .cache/verbs
work=$(mktemp -d)
trap '[ -z "${KEEP:-}" ] || cp -r "$work/runs/." "$KEEP"; rm -rf "$work"' EXIT
mkdir "$work/runs"
cp -r bin "test/verbs/$script" "$work"
# shellcheck disable=SC2046 # the flags are split on purpose
[ "$script" != reproducers.sh ] || "${CC:-cc}" -Wall -o "$work/reproduce" test/reproducers/*.c $(pkg-config --cflags --libs libfabric) -lpthread
printf '%q ' exec bash "$script" "${@:2}" >"$work/job.sh"
test/verbs/guest.sh run .cache/verbs "$work" job.sh
