#!/bin/sh
# Installs the Debian packages that the lab needs, if any is missing. Needs root.
set -eu
missing=
for package in iproute2 nftables procps bindfs slurmctld slurmd slurm-client munge \
	openssh-server openssh-client openssl mpich; do
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

# The lab starts its own daemons, in its own namespaces. Keep the packages from
# starting theirs on this machine.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
	trap 'rm -f $policy' EXIT
	printf '#!/bin/sh\nexit 101\n' >$policy
	chmod +x $policy
fi
apt-get update -qq
# shellcheck disable=SC2086 # a list of words
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
