#!/bin/bash
# Runs inside the guest: the suites that move data, on verbs;ofi_rxm. Emulation
# is slow, so the streams are short.
#   suites.sh [SUITE [FLAG...]]    by default, all four
cp -r bin /tmp/bin
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
declare -A flags=([faults]='--stall-timeout 4' [perf]='--repeat 1' [sessions]='--bytes 5000' [classic]='--bytes 10000 --cancel-after 0.2')
status=0
for suite in ${1:-faults perf sessions classic}; do
	# shellcheck disable=SC2086 # the flags are split on purpose
	/tmp/bin/fabtrun --provider 'verbs;ofi_rxm' --iface dummy0 --expect known --strict --dir "/tmp/runs/$suite" \
		--suite "$suite" ${flags[$suite]} "${@:2}" 2>&1 | cat
	[ "${PIPESTATUS[0]}" = 0 ] || status=1
done
cp -r /tmp/runs .
exit $status
