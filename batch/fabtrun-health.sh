#!/bin/bash
# Checks this node's adapters, and has Slurm drain it with the reason if one is bad.
# In slurm.conf:
#
#   Prolog=/etc/slurm/fabtrun-health.sh
#   HealthCheckProgram=/etc/slurm/fabtrun-health.sh
#   HealthCheckInterval=600
#   HealthCheckNodeState=IDLE
#
# Slurm passes no arguments and hardly any variables, so settings go in
# fabtrun-health.conf beside this script, which the shell reads:
#
#   export PATH=/opt/fabt/bin:/opt/slurm/bin:$PATH
#   export SLURM_CONF=/opt/slurm/etc/slurm.conf
#   FLAGS=(--iface mlx5_0,mlx5_1 --min-bandwidth 10GB --output /var/lib/node_exporter/fabt.prom)
#
# With --no-drain, as for NHC, it only prints the reason and exits 1.

export PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
FLAGS=()
settings=$(dirname "$0")/fabtrun-health.conf
# shellcheck source=/dev/null
[ ! -e "$settings" ] || . "$settings"

case $* in
'' | --no-drain) ;;
*) echo "usage: $0 [--no-drain]" >&2 && exit 2 ;;
esac

say() {
	echo "$1" >&2
	logger -t fabtrun-health -- "$1" 2>/dev/null
}

# fabtrun would keep the directory of each failed run.
work=$(mktemp -d) || exit 0
trap 'rm -rf "$work"' EXIT

# Slurm kills a HealthCheckProgram after 60 s.
fabtrun --suite health --dir "$work/run" --output "$work/report.txt" --stall-timeout 5s --timeout 45s "${FLAGS[@]}" >/dev/null 2>"$work/errors"
status=$?
if [ $status != 1 ] || [ ! -s "$work/report.txt" ]; then
	# A mistyped flag or a missing program is no fault of this node, and would drain every one.
	[ $status = 0 ] || say "the node was not checked: $(tail -n 1 "$work/errors")"
	exit 0
fi

# The first suspect with its first evidence, or else the headline. The run is deleted, so it cannot be resumed.
reason=$(awk '
	/^ +evidence: / && !why { sub(/^ +evidence: +/, ""); sub(/^ +/, "", last); why = last ": " $0 }
	/^FAIL: / && !headline { headline = substr($0, 7); getline; if (sub(/^ +/, "") && !/^unfinished: /) headline = headline " " $0 }
	{ last = $0 }
	END { print "fabt: " substr(why ? why : headline, 1, 250) }' "$work/report.txt")
say "$reason"

# Slurm drains a node whose prolog fails, but gives only "Prolog error" as the reason.
if [ $# = 0 ]; then
	timeout 10 scontrol update NodeName="${SLURMD_NODENAME:-$(hostname -s)}" State=DRAIN Reason="$reason" ||
		say "scontrol could not drain the node; set PATH and SLURM_CONF in $settings"
fi
exit 1
