#!/bin/bash
# Runs inside the guest: a health check of Soft-RoCE, and its counters on a link that loses packets.
set -uo pipefail
cp -r bin /tmp/bin
cd /tmp || exit
export PATH=/tmp/bin:$PATH FI_UNIVERSE_SIZE=16 FABTSUITE_PROVIDER='verbs;ofi_rxm'
failures=0

# says STATUS WANTED PATTERN... holds the last run to an exit status, and its report to the patterns.
says() {
	cat report.txt
	[ "$1" = "$2" ] || { echo "FAIL  the exit status is $1, not $2" && failures=$((failures + 1)); }
	for pattern in "${@:3}"; do
		if grep -qE "$pattern" report.txt; then echo "ok    $pattern"; else echo "FAIL  $pattern" && failures=$((failures + 1)); fi
	done
}

fabtrun --suite health --only health/write --stall-timeout 60 >report.txt
says $? 0 'rxe0 of guest: link up at .*MTU 1500'

# rxe keeps what a device sends to itself off the link, so loss takes two devices.
ip link add veth1 type veth peer name veth2
for i in 1 2; do
	echo 1 >/proc/sys/net/ipv4/conf/veth$i/accept_local
	ip addr add 10.89.0.$i/24 dev veth$i
	ip link set veth$i up
	rdma link add rxe$i type rxe netdev veth$i
done
tc qdisc add dev veth1 root netem loss 2%

fabtrun client --dir run --name b --node-timeout 120 &
fabtrun server --dir run --name a --node-timeout 120 --iface a=rxe1,b=rxe2 --suite health --only health/write \
	--bytes 1MiB --min-bandwidth 1GB --retries 0 --stall-timeout 60 >report.txt
says $? 1 'is below the floor' "adapter: +rxe2 of b: .*address $(cat /sys/class/net/veth2/address)" \
	'counters: .*rcvd_seq_err \+[1-9].* in [0-9]{4,} packets sent' 'counters: .*out_of_seq_request \+[1-9]'
wait
exit $((failures > 0))
