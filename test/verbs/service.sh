#!/bin/bash
# Runs inside the guest: the service suite on verbs;ofi_rxm, but for its crowd (see docs/service.md).
set -euo pipefail
cp -r bin /tmp/bin
cd /tmp
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
/tmp/bin/fabtrun --provider 'verbs;ofi_rxm' --suite service --only 'service/[rwjd]*' --stall-timeout 60 --step-timeout 10m
