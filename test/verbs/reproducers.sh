#!/bin/bash
# Runs inside the guest: rxm's bugs over verbs, without fabt. A shared receive queue avoids them.
cp reproduce /tmp
# The default makes a completion queue that is too large for Soft-RoCE. Freed memory is spoilt at once.
export FI_UNIVERSE_SIZE=16 MALLOC_PERTURB_=165 PATIENCE=60
# These libraries would turn a crash into status 1.
export IPATH_NO_BACKTRACE=1 HFI_NO_BACKTRACE=1
status=0
# ends STATUS NAME
ends() {
	/tmp/reproduce 'verbs;ofi_rxm' "$2"
	local got=$?
	echo "$2 with FI_OFI_RXM_USE_SRX=$FI_OFI_RXM_USE_SRX: status $got, expected $1"
	[ "$got" = "$1" ] || status=1
}
for name in close_with_message_unread peer_leaves_message_unread; do
	FI_OFI_RXM_USE_SRX=0 ends 139 $name
	FI_OFI_RXM_USE_SRX=1 ends 0 $name
done
exit $status
