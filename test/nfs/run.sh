#!/bin/bash
# Tests the programs in bin/ on the Linux kernel's NFS server and client, in a guest.
# It needs an x86-64 Debian host, and root if a package is missing.
#   run.sh [VERSION...]
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/install-packages.sh qemu-system-x86 busybox-static cpio kmod iproute2 netbase nfs-kernel-server nfs-common rpcbind
test/verbs/guest.sh build .cache/nfs bridge veth nfsd nfsv3 nfsv4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/etc"
cp /etc/{netconfig,services,protocols,rpc} "$work/etc"
cp -r bin test/nfs/checks.sh "$work"
echo "${*:-3 4.2}" >"$work/versions"
LIMIT=${LIMIT:-3600} test/verbs/guest.sh run .cache/nfs "$work" checks.sh
