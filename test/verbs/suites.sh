#!/bin/bash
# Runs inside the guest: the suites that move data, on verbs;ofi_rxm. Emulation
# is slow, so the streams are short and the time limits long.
cp -r bin /tmp/bin
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
status=0
suite() {
	/tmp/bin/fabtrun --provider 'verbs;ofi_rxm' --iface dummy0 --stall-timeout 30 --expect known --strict --dir "/tmp/$1" --suite "$@" </dev/null 2>&1 | cat
	[ "${PIPESTATUS[0]}" = 0 ] || status=1
}
suite faults
suite perf --repeat 1
suite sessions --bytes 5000
suite classic --bytes 10000 --cancel-after 0.2
exit $status
