#!/bin/bash
# Runs inside the guest: every mode and operation on verbs;ofi_rxm, then the classic suite.
set -uo pipefail
cp -r bin /tmp/bin
cd /tmp || exit
export PATH=/tmp/bin:$PATH
# The default makes a completion queue that is too large for Soft-RoCE.
export FI_UNIVERSE_SIZE=16
provider='verbs;ofi_rxm'
failures=0

verdict() {
	if [ "$1" = 0 ]; then echo "ok    $2"; else echo "FAIL  $2" && cat get.log put.log && failures=$((failures + 1)); fi
}

# start 'FABTGET FLAGS' 'FABTPUT FLAGS' starts both, and leaves their ids in $get and $put.
# shellcheck disable=SC2086 # the flags are split on purpose
start() {
	local line
	rm -f address events ./*.json
	mkfifo address events
	fabtget --provider "$provider" --stall-timeout 30 --join-timeout 60 --json get.json $1 >address 2>get.log &
	get=$!
	read -r line <address
	fabtput --provider "$provider" --stall-timeout 30 --json put.json --events 3 $2 "$line" 3>events 2>put.log &
	put=$!
	exec 4<events
}

# both PATTERN waits for both sides, whose results must match the pattern.
both() {
	wait "$put" "$get"
	[ "$(grep -lE "$1" get.json put.json | wc -l)" = 2 ]
}

passed="\"result\":\"ok\".*\"provider\":\"$provider\".*\"released\":true"

# moves BYTES 'FABTGET FLAGS' 'FABTPUT FLAGS'
moves() {
	start "$2" "$3"
	both "$passed" && both "\"bytes\":$1,"
	verdict $? "fabtget $2 | fabtput $3"
}

for op in write read send tagged; do
	moves 20001 '' "--op $op --bytes 20001"
	if [ $op = write ] || [ $op = read ]; then
		grep -q 'scatter was not exercised' put.json
		verdict $? 'the missing scatter is reported'
	fi
	# A cancel, or a peer that ends first, leaves messages unread. On those rxm crashes, unless its receive queue is shared (peer_leaves_message_unread).
	case $op in send | tagged) shared=1 ;; *) shared=0 ;; esac
	FI_OFI_RXM_USE_SRX=$shared moves 600002 '' "--op $op --bytes 300001 --size 20k --bidirectional"
	moves 10001 '-r' "--op $op --bytes 10001 --depth 16 -r -g"
	moves 3000001 '-w' "--op $op --bytes 3000001 --size 256k -w"
	moves 600002 '-n 2 -r' "--op $op --bytes 300001 --size 5000 -n 2 -r"
	moves 1600 '' "--op $op --bytes 1600 --latency"

	FI_OFI_RXM_USE_SRX=$shared start -c "--op $op -c --size 4k --depth 8"
	grep -q -m 1 flowing <&4 && kill -INT "$put" "$get"
	both "$passed.*\"cancelled\":1"
	verdict $? "fabtget -c | fabtput --op $op -c"
done
moves 64000 '' '--bytes 64000 --size 64 -g'

# Without CAP_IPC_LOCK, the locked-memory limit binds even root.
(ulimit -l 1024 && setpriv --bounding-set -ipc_lock fabtput --provider "$provider" --size 1M 00 2>put.log)
grep -q '^fabtput: limit: .*ulimit -l' put.log
verdict $? 'the locked-memory limit is named'

fabtrun --provider "$provider" --bytes 10000 --cancel-after 0.2 --stall-timeout 30 --strict
verdict $? 'the classic suite'
exit $((failures > 0))
