#!/bin/sh
# Runs a command with cgo set up for the libfabric that pkg-config finds.
# If it finds none, this installs the system's first.
#   with-libfabric.sh COMMAND...
set -eu

found() { pkg-config --exists libfabric 2>/dev/null; }

if ! found; then
	if command -v apt-get >/dev/null; then
		install='apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq libfabric-dev pkg-config'
	elif command -v dnf >/dev/null; then
		install='dnf install -y libfabric-devel pkgconf-pkg-config'
	else
		echo "fabt needs libfabric: install it with its headers and pkg-config, and put the folder of libfabric.pc in PKG_CONFIG_PATH." >&2
		exit 1
	fi
	echo "pkg-config finds no libfabric, so installing it: $install" >&2
	if [ "$(id -u)" = 0 ]; then
		sh -c "$install" >&2 || true
	elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
		sudo sh -c "$install" >&2 || true
	fi
	if ! found; then
		echo "fabt needs libfabric: run that command as root, or put the folder of your own libfabric.pc in PKG_CONFIG_PATH." >&2
		exit 1
	fi
fi

# Go's build cache does not notice when pkg-config's answer changes, but it does notice these.
CGO_CFLAGS="${CGO_CFLAGS:--O2 -g} -DFABT_BUILT_WITH=$(pkg-config --modversion libfabric) $(pkg-config --cflags libfabric)"
libdir=$(pkg-config --variable=libdir libfabric)
case $libdir in
/lib | /lib64 | /usr/lib | /usr/lib64 | /lib/*-linux-* | /usr/lib/*-linux-*) ;;
# RUNPATH, not RPATH, so that --libfabric can still load another library.
*) CGO_LDFLAGS="${CGO_LDFLAGS:-} '-Wl,--enable-new-dtags,-rpath,$libdir'" && export CGO_LDFLAGS ;;
esac
CGO_ENABLED=1
export CGO_CFLAGS CGO_ENABLED
exec "$@"
