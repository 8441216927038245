#!/bin/bash
# Runs `go test -v` with a -run or -bench pattern, and fails unless something passed.
# Left alone, go test passes when the pattern matches nothing.
#   must-run.sh go test -v -run TestName ./package
set -euo pipefail
log=$(mktemp)
trap 'rm -f "$log"' EXIT
"$@" | tee "$log"
if grep -q 'no tests to run' "$log" || ! grep -Eq '^--- PASS|^Benchmark[^ ]*[[:space:]]+[0-9]+[[:space:]]' "$log"; then
	echo "no test or benchmark ran: $*" >&2
	exit 1
fi
