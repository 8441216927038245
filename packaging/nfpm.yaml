# packaging/dist.sh sets the variables.
name: fabt
version: ${VERSION}
arch: ${ARCH}
section: net
maintainer: The fabt authors
license: BSD-3-Clause
description: |
  libfabric RDMA test harness
  fabt moves verified data over libfabric, on one node or across a Slurm or PBS
  job, and reports what works, how fast, and what broke.
contents:
  - {src: dist/root/usr/bin/*, dst: /usr/bin/}
  - {src: dist/root/usr/share/doc/fabt, dst: /usr/share/doc/fabt, type: tree}
  - {src: dist/root/usr/share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: dist/root/usr/share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
  - {src: dist/root/usr/share/fish/vendor_completions.d/*, dst: /usr/share/fish/vendor_completions.d/}
  - {src: dist/root/usr/share/zsh/site-functions/*, dst: /usr/share/zsh/site-functions/, packager: rpm}
  - {src: dist/root/usr/share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
overrides:
  deb:
    depends:
      - libfabric1 (>= ${LIBFABRIC})
      - libc6 (>= ${GLIBC})
  rpm:
    depends:
      - libfabric.so.1(FABRIC_${FABRIC_ABI})(64bit)
      - libc.so.6(GLIBC_${GLIBC})(64bit)
