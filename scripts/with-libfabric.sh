#!/bin/sh
# Runs a command with cgo set up for the site's libfabric, or else the system's, and says
# which. If there is neither, this installs the system's first.
#   with-libfabric.sh COMMAND...
set -eu

found() { pkg-config --exists libfabric 2>/dev/null; }

install_system() {
	if command -v apt-get >/dev/null; then
		install='apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq libfabric-dev pkg-config'
	elif command -v dnf >/dev/null; then
		install='dnf install -y libfabric-devel pkgconf-pkg-config'
	elif command -v zypper >/dev/null; then
		install='zypper --non-interactive install libfabric-devel pkg-config'
	else
		echo "fabt needs libfabric with its headers: load its module, or set LIBFABRIC_PREFIX." >&2
		exit 1
	fi
	echo "Found no libfabric with headers, so installing the system's: $install" >&2
	if [ "$(id -u)" = 0 ]; then
		sh -c "$install" >&2 || true
	elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
		sudo sh -c "$install" >&2 || true
	fi
	if ! found; then
		echo "fabt needs libfabric: run that command as root, load your site's module, or set LIBFABRIC_PREFIX." >&2
		exit 1
	fi
}

site=$("$(dirname "$0")/find-libfabric.sh")
if [ -n "$site" ]; then
	{ read -r includedir && read -r libdir && read -r why; } <<-END
		$site
	END
	version=$(sed -En 's/^#define[[:space:]]+FI_(MAJOR|MINOR|REVISION)_VERSION[[:space:]]+([0-9]+).*/\2/p' "$includedir/rdma/fabric.h" | paste -sd. -)
	cflags="'-I$includedir'"
	# RUNPATH, not RPATH, so that --libfabric can still load another library.
	export CGO_LDFLAGS="${CGO_LDFLAGS:-} '-L$libdir' -lfabric '-Wl,--enable-new-dtags,-rpath,$libdir'"
	# Go is not to ask pkg-config: a site's libfabric.pc may be missing, or need others that are.
	export PKG_CONFIG=true PKG_CONFIG_PATH="$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
else
	[ -z "${LIBFABRIC_PREFIX:-}" ] || unset PKG_CONFIG_PATH
	found || install_system
	version=$(pkg-config --modversion libfabric)
	cflags=$(pkg-config --cflags libfabric)
	libdir=$(pkg-config --variable=libdir libfabric)
	why="the system's"
fi
echo "Using libfabric $version in $libdir ($why)." >&2

# Go's build cache does not notice when the headers change, but it does notice these.
export CGO_ENABLED=1 CGO_CFLAGS="${CGO_CFLAGS:--O2 -g} -DFABT_BUILT_WITH=$version $cflags"
exec "$@"
