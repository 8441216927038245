#!/bin/bash
# Installs fabt in each way that the manual gives, outside the checkout, and runs
# the suite from there as the user nobody. Needs root, and `make dist` first.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)

# The .deb goes into an overlay that only this script sees.
if [ "${1:-}" != inside ]; then
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	chmod 755 "$work"
	unshare --mount "$0" inside "$work"
	exit
fi
work=$2
home=$work/home
install -d -o nobody "$home"
cd "$home"

as_nobody() { setpriv --reuid nobody --regid nogroup --clear-groups env HOME="$home" "$@"; }

passes() {
	echo "--- $1"
	as_nobody "$1" --iface lo --bytes 76k --cancel-after 0.2 2>/dev/null | tail -n 1 | grep -x '15 tests, 15 succeeded, 0 failed'
}

# suits_clusters BIN checks the programs' symbol versions, and the .deb's word on them.
suits_clusters() {
	local limit=2.28 needs
	if [ "${SYSROOT:-}" = / ]; then
		limit=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)
		echo "SYSROOT=/, so these packages are not held to glibc 2.28"
	fi
	# Names such as GLIBC_ABI_DT_RELR sort last, and so fail too.
	needs=$(objdump -p "$1"/fabt{get,put,run} | sed -n 's/.* GLIBC_//p' | sort -V | tail -n 1)
	echo "needs glibc $needs, and may need $limit"
	printf '%s\n' "${needs:?}" "$limit" | sort -V -C
	dpkg-deb -f "$checkout"/dist/fabt_*.deb Depends | grep -F "libc6 (>= $needs)"
}

# overlay FOLDER [AT] shows a private copy of the folder, in its own place or at another.
overlay() {
	mkdir -p "$work/upper$1" "$work/scratch$1" "${2:-$1}"
	mount -t overlay overlay -o "lowerdir=$1,upperdir=$work/upper$1,workdir=$work/scratch$1" "${2:-$1}"
}

mkdir "$home/with space"
tar -C "$home/with space" --strip-components 1 -xzf "$checkout"/dist/fabt-*-linux-*.tar.gz
passes "$home/with space/bin/fabtrun"
suits_clusters "$home/with space/bin"

# The user builds with the modules that root has downloaded, and no network.
git clone -q --bare "$checkout" "$home/fabt.git"
chown -R nobody "$home/fabt.git"
mkdir "$work/modules"
mount --bind -o ro "$(go env GOMODCACHE)" "$work/modules"
# With -trimpath, what `make dist` has compiled serves again from a copy of root's cache.
overlay "$(go env GOCACHE)" "$work/cache"
chown nobody "$work/cache" "$work/cache"/*
as_nobody git clone -q "file://$home/fabt.git" clone
as_nobody GOMODCACHE="$work/modules" GOPROXY=off GOCACHE="$work/cache" GOFLAGS=-trimpath GOPATH="$home/go" \
	make -s -C clone install PREFIX="$home/my prefix"
passes "$home/my prefix/bin/fabtrun"

overlay /usr
overlay /var
dpkg -i "$checkout"/dist/fabt_*.deb >/dev/null
passes /usr/bin/fabtrun
suits_clusters /usr/bin
test -s /usr/share/bash-completion/completions/fabtrun

echo "--- reading a run without libfabric"
as_nobody fabtrun --iface lo --bytes 1k --only get/default --dir run >/dev/null 2>&1
rm "$(pkg-config --variable=libdir libfabric)"/libfabric.so*
if as_nobody fabtget --version 2>/dev/null; then
	echo "libfabric is still there" >&2
	exit 1
fi
as_nobody fabtrun report run | tail -n 1
as_nobody fabtrun compare run run | tail -n 1
as_nobody fabtrun status run | grep 'state: *finished'
