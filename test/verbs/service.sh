#!/bin/bash
# Runs inside the guest: the service suite on verbs;ofi_rxm.
set -euo pipefail
cp -r bin /tmp/bin
cd /tmp
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
# Without a shared receive queue, 32 clients reserve all of that one, and verbs then sends nothing.
# Its default length, in each of 256 clients, would outgrow the guest's memory.
export FI_OFI_RXM_USE_SRX=1 FI_OFI_RXM_MSG_RX_SIZE=512
/tmp/bin/fabtrun --provider 'verbs;ofi_rxm' --suite service --stall-timeout 60 --step-timeout 10m
