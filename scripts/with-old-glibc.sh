#!/bin/sh
# Runs a command with a C compiler that builds against glibc 2.28 or older.
# SYSROOT names a tree that has such a glibc. SYSROOT=/ accepts this machine's, however new.
#   with-old-glibc.sh COMMAND...
set -eu
glibc=2.28
own=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)

if [ -z "${SYSROOT:-}" ] && [ "$(printf '%s\n' "$own" $glibc | sort -V | tail -n 1)" != $glibc ]; then
	machine=$(uname -m)
	prefix=$(cd "$(dirname "$0")/.." && pwd)/.cache/sysroot-$glibc
	if [ ! -e "$prefix/.complete" ]; then
		if ! command -v micromamba >/dev/null; then
			cat >&2 <<-END
				Packages are built against glibc $glibc, so that they install on clusters, and this machine has $own.
				Put micromamba on PATH, which fetches that glibc; or name a tree that has it with SYSROOT=DIR;
				or accept packages that need up to glibc $own with SYSROOT=/.
			END
			exit 1
		fi
		rm -rf "$prefix"
		micromamba create -q -y -p "$prefix" -c conda-forge "sysroot_linux-${machine#x86_}=$glibc" >&2
		touch "$prefix/.complete"
	fi
	SYSROOT=$prefix/$machine-conda-linux-gnu/sysroot
fi

if [ "${SYSROOT:-/}" = / ]; then
	echo "Using this machine's glibc $own." >&2
	exec "$@"
fi
root=$(realpath -m "$SYSROOT")
if [ ! -e "$root/usr/lib64/libc.so" ] || [ ! -e "$root/usr/include/stdio.h" ]; then
	echo "SYSROOT=$SYSROOT must hold usr/lib64/libc.so and usr/include/stdio.h." >&2
	exit 1
fi
echo "Using the glibc in $root." >&2
# -B and -L put the old C library ahead of the compiler's own folders, and only libfabric comes from
# this machine. That library needs this machine's newer glibc, which is no concern of the programs.
CC="$(go env CC) '--sysroot=$root' '-B$root/usr/lib64' '-L$root/usr/lib64' -idirafter /usr/include"
export CC CGO_LDFLAGS="${CGO_LDFLAGS:-} -L/usr/lib64 -L/usr/lib/$(uname -m)-linux-gnu -Wl,--allow-shlib-undefined"
exec "$@"
