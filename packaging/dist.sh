#!/bin/sh
# Packs what `make dist` has installed under dist/root as a tarball, a .deb and an .rpm.
#   dist.sh NFPM
set -eu
bin=dist/root/usr/bin

# newest PREFIX: the newest version of a library's symbols that the programs need.
newest() { objdump -p $bin/fabtget $bin/fabtput | sed -n "s/.* $1_\([0-9.]*\)$/\1/p" | sort -V | tail -n 1; }

if objdump -p $bin/fabtget | grep -qE 'RUNPATH|RPATH'; then
	echo "Packages depend on the system's libfabric, but this build names a folder of libraries. Check CC and CGO_LDFLAGS." >&2
	exit 1
fi
VERSION=$($bin/fabtrun --version | cut -d' ' -f2)
ARCH=$(go env GOARCH)
LIBFABRIC=$(PKG_CONFIG_PATH='' pkg-config --modversion libfabric)
GLIBC=$(newest GLIBC)
FABRIC_ABI=$(newest FABRIC)
export VERSION ARCH LIBFABRIC GLIBC FABRIC_ABI

name=fabt-$VERSION-linux-$ARCH
tar -C dist/root -czf "dist/$name.tar.gz" --owner=0 --group=0 --transform "s/^usr/$name/" usr
for packager in deb rpm; do
	"$1" package --config packaging/nfpm.yaml --packager $packager --target dist/
done
rm -r dist/root
