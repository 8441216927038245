#!/bin/sh
# Prints the site's own libfabric on three lines: its headers' folder, its library's
# folder, and what led to it. Prints nothing if the system's is to be used.
# LIBFABRIC_PREFIX names one outright. SITE_OPT stands for /opt, in tests.
set -eu
opt=${SITE_OPT:-/opt}

is_system() {
	case $1 in
	/lib | /lib64 | /usr/lib | /usr/lib64 | /lib/*-linux-* | /usr/lib/*-linux-*) ;;
	*) return 1 ;;
	esac
}

# offer INCLUDEDIR LIBDIR WHY ends the search if they hold a libfabric that is not the system's.
offer() {
	[ -e "$1/rdma/fabric.h" ] && [ -e "$2/libfabric.so" ] || return 0
	libdir=$(cd "$2" && pwd)
	if is_system "$(realpath "$libdir")"; then return 0; fi
	printf '%s\n' "$(cd "$1" && pwd)" "$libdir" "$3"
	exit 0
}

# prefix FOLDER WHY
prefix() {
	for lib in "$1/lib64" "$1/lib" "$1"/lib/*-linux-*; do offer "$1/include" "$lib" "$2"; done
}

# folders VARIABLE tries each folder of a search path as a prefix, or as a folder of one.
folders() {
	rest=$(printenv "$1" || true):
	while [ -n "$rest" ]; do
		folder=${rest%%:*} rest=${rest#*:}
		folder=${folder%/}
		[ -n "$folder" ] || continue
		case $folder in
		*/lib | */lib64 | */include) prefix "${folder%/*}" "from $1" ;;
		*/lib/*-linux-*) prefix "${folder%/lib/*}" "from $1" ;;
		esac
		prefix "$folder" "from $1"
	done
}

# pkg_config WHY [NAME=VALUE]
pkg_config() {
	why=$1 && shift
	offer "$(env "$@" pkg-config --variable=includedir libfabric 2>/dev/null)" \
		"$(env "$@" pkg-config --variable=libdir libfabric 2>/dev/null)" "$why"
}

if [ -n "${LIBFABRIC_PREFIX:-}" ]; then
	[ "${LIBFABRIC_PREFIX%/}" != /usr ] || exit 0
	prefix "$LIBFABRIC_PREFIX" "from LIBFABRIC_PREFIX"
	echo "LIBFABRIC_PREFIX=$LIBFABRIC_PREFIX must hold include/rdma/fabric.h, and libfabric.so in lib or lib64." >&2
	exit 1
fi

# What the user has loaded comes before what merely lies on the machine.
[ -z "${PKG_CONFIG_PATH:-}" ] || pkg_config "from PKG_CONFIG_PATH" PKG_CONFIG_LIBDIR=/nonexistent
for variable in LIBFABRIC_ROOT LIBFABRIC_DIR LIBFABRIC_HOME EBROOTLIBFABRIC OFI_ROOT OFI_DIR OFI_HOME \
	LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CMAKE_PREFIX_PATH; do
	folders $variable
done
if fi_info=$(command -v fi_info); then
	prefix "$(dirname "$(dirname "$(realpath "$fi_info")")")" "beside fi_info"
fi
while read -r version; do
	prefix "$version" "the newest of Cray's"
done <<END
$(printf '%s\n' "$opt"/cray/libfabric/[0-9]* | sort -rV)
END
prefix "$opt/amazon/efa" "Amazon's"
pkg_config "from pkg-config"
