#!/bin/sh
# Runs a command with one more device, veth0, for providers that ignore loopback.
# Its other end is in the same namespace, so nothing leaves. Needs root and iproute2.
#   veth.sh CMD...
exec "$(dirname "$0")/../lab/loopback.sh" sh -c '
	ip link add veth0 type veth peer name veth1 && ip address add 192.0.2.1/24 dev veth0 &&
		ip link set veth0 up && ip link set veth1 up && mount -t sysfs sys /sys && "$@"' sh "$@"
