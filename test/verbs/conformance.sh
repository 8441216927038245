#!/bin/bash
# Runs inside the guest: the whole conformance suite on verbs;ofi_rxm, against the known bugs.
cp -r bin /tmp/bin
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
/tmp/bin/fabtrun --suite conformance --provider 'verbs;ofi_rxm' --iface dummy0 --expect known --dir /tmp/run
