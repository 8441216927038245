#!/bin/bash
# Runs a script in an emulated machine that has a Soft-RoCE device and no network card.
#   guest.sh build VMDIR [MODULE...]  unpack Debian's kernel there, and make an initramfs
#   guest.sh run VMDIR WORK SCRIPT    run WORK/SCRIPT with bash, and exit with its status
# The guest sees the host's /usr read-only and WORK at /job. Its device is rxe0, on dummy0.
# It has two processors. MEMORY is its megabytes, and LIMIT the seconds after which it is stopped.
# STEADY=1 gives it one processor, and a clock that counts its instructions. A busy host then
# trips no timeout, and the guest's timers do not eat the little time that it gets.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
vm=$(realpath -m "${2:?usage: guest.sh build|run VMDIR ...}")

fetch_kernel() {
	local package
	# Old lists would name a kernel that is not served any more.
	[ "$(id -u)" != 0 ] || apt-get update -qq
	package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
	rm -rf kernel.part linux-image-*.deb
	apt-get download -qq "$package"
	dpkg -x linux-image-*.deb kernel.part
	rm linux-image-*.deb
	mv kernel.part kernel
}

build() {
	mkdir -p "$vm"
	cd "$vm"
	[ -d kernel ] || fetch_kernel
	local release module
	release=$(ls kernel/lib/modules)
	[ -e "kernel/lib/modules/$release/modules.dep" ] || depmod -b kernel "$release"
	cp "kernel/boot/vmlinuz-$release" vmlinuz

	rm -rf root
	mkdir -p root/{modules,etc,usr,proc,sys,dev,tmp,run,job}
	cp /bin/busybox "$here/init" root/
	# libfabric reaches libpsm through an alternative.
	cp -a /etc/libibverbs.d /etc/ld.so.cache /etc/alternatives root/etc/
	for folder in bin sbin lib lib64; do ln -s "usr/$folder" "root/$folder"; done
	echo '127.0.0.1 localhost' >root/etc/hosts
	echo 'hosts: files' >root/etc/nsswitch.conf
	echo 'root:x:0:0::/:/bin/bash' >root/etc/passwd
	# rxe asks for crc32 at run time, which modules.dep does not show.
	modprobe -d kernel -S "$release" -a --show-depends virtio_pci 9pnet_virtio 9p dummy veth sch_netem crc32_generic rdma_rxe rdma_ucm "$@" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		cp "$module" root/modules/
		basename "$module"
	done >root/order
	(cd root && find . | cpio -o -H newc --quiet) >initrd
}

run() {
	local work
	work=$(realpath "${1:?which folder?}")
	rm -f "$work/.status"
	local machine=(-cpu max -smp 2) kernel=mitigations=off
	if [ -n "${STEADY:-}" ]; then
		machine=(-cpu Nehalem -smp 1 -icount shift=1)
		# An emulator is slow at vector and string instructions and at setting timers, and
		# translates a library again for each address at which it is loaded.
		kernel+=' norandmaps init_on_alloc=0 clearcpuid=rep_good tsc=reliable highres=off'
	fi
	timeout --foreground "${LIMIT:-600}" qemu-system-x86_64 -accel tcg "${machine[@]}" -m "${MEMORY:-2048}" \
		-nodefaults -nic none -display none -serial stdio -no-reboot \
		-kernel "$vm/vmlinuz" -initrd "$vm/initrd" \
		-append "console=ttyS0 quiet panic=-1 $kernel script=${2:?which script?}" \
		-virtfs local,path=/usr,mount_tag=usr,security_model=none,readonly=on \
		-virtfs "local,path=${work//,/,,},mount_tag=job,security_model=none" </dev/null
	exit "$(cat "$work/.status" 2>/dev/null || echo 125)"
}

PATH=$PATH:/usr/sbin:/sbin
case $1 in
build) build "${@:3}" ;;
run) run "${@:3}" ;;
*) echo "guest.sh: $1 is neither build nor run" >&2 && exit 2 ;;
esac
