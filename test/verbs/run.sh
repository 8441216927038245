#!/bin/bash
# Tests the programs in bin/ on real verbs, in a guest with Soft-RoCE. It needs an
# x86-64 Debian host, and root if a package is missing.
set -euo pipefail
cd "$(dirname "$0")/../.."

missing=()
for package in qemu-system-x86 busybox-static cpio kmod iproute2 ibverbs-providers; do
	dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
# Fetching the guest's kernel needs the package lists too.
if [ ${#missing[@]} -gt 0 ] || { [ ! -d .cache/verbs/kernel ] && ! apt-cache show linux-image-amd64 >/dev/null 2>&1; }; then
	echo "installing what the verbs guest needs: ${missing[*]:-the package lists}" >&2
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi

test/verbs/guest.sh build .cache/verbs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r bin test/verbs/checks.sh "$work"
test/verbs/guest.sh run .cache/verbs "$work" checks.sh
