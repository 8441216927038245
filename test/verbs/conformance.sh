#!/bin/bash
# Runs inside the guest: the conformance suite on verbs;ofi_rxm, against the known bugs.
#   conformance.sh [FLAG...]    such as --only 'cancel/*'
cp -r bin /tmp/bin
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
# Collecting garbage is dear under emulation.
export GOGC=800
/tmp/bin/fabtrun --suite conformance --provider 'verbs;ofi_rxm' --iface dummy0 --stall-timeout 4 --expect known --dir /tmp/runs/conformance "$@" 2>&1 | cat
status=${PIPESTATUS[0]}
cp -r /tmp/runs .
exit "$status"
