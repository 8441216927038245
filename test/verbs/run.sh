#!/bin/bash
# Tests the programs in bin/ on real verbs, in a guest with Soft-RoCE. It needs an
# x86-64 Debian host, and root if a package is missing.
#   run.sh [SCRIPT]    a script of this folder; by default, checks.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
script=${1:-checks.sh}

scripts/install-packages.sh qemu-system-x86 busybox-static cpio kmod iproute2 ibverbs-providers
test/verbs/guest.sh build .cache/verbs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r bin "test/verbs/$script" "$work"
test/verbs/guest.sh run .cache/verbs "$work" "$script"
