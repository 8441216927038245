#!/bin/bash
# Runs inside the guest, which serves NFS to its own hosts n1, n2 and n3.
# shellcheck disable=SC2016 # quoted scripts are expanded by the shell that runs them
set -euo pipefail
cp -r bin /tmp/bin
cp etc/* /etc
read -ra versions <versions
cd /tmp
export PATH=/tmp/bin:$PATH

# The real fabtget, behind a gate that holds the run in its last step.
mv bin/fabtget bin/fabtget.real
cat >bin/fabtget <<'END'
#!/busybox sh
case " $* " in *" -w "*) [ ! -p /tmp/gate ] || { echo >/tmp/held; read -r _ </tmp/gate; } ;; esac
exec /tmp/bin/fabtget.real "$@"
END
chmod +x bin/fabtget
mkfifo held
exec 3<>held

fail() {
	echo "FAIL  $*"
	tail -n 40 ./*.log
	exit 1
}
trap 'fail "line $LINENO: $BASH_COMMAND"' ERR

serve() {
	echo '_rpc:x:100:65534::/run/rpcbind:/bin/false' >>/etc/passwd
	mkdir -p /export /var/lib/nfs/v4recovery /run/rpcbind
	ln -s /run /var/run
	touch /var/lib/nfs/{etab,rmtab}
	mount -t tmpfs export /export
	mount -t nfsd nfsd /proc/fs/nfsd
	ip -b - <<-END
		link add br0 type bridge
		addr add 10.77.0.254/24 dev br0
		link set br0 up
	END
	rpcbind
	exportfs -i -o rw,no_root_squash,no_subtree_check,fsid=0 10.77.0.0/24:/export
	rpc.mountd
	# A client returns its idle delegations within two leases, and they are to last.
	rpc.nfsd --grace-time 10 --lease-time 3600 4
}

# Mounts in one network namespace would be one NFS client.
add_host() {
	ip -b - <<-END
		netns add n$1
		link add v$1 type veth peer name eth0 netns n$1
		link set v$1 master br0 up
	END
	ip -n "n$1" -b - <<-END
		link set lo up
		addr add 10.77.0.$1/24 dev eth0
		link set eth0 up
	END
}

# become HOST COMMAND... gives the command process ids of its own too, so that
# fabtrun cannot ask this kernel about its peers. To kill it is to crash the host.
become() {
	exec nsenter "--net=/run/netns/$1" unshare --uts --pid --fork --kill-child --mount-proc \
		/busybox sh -c 'hostname "$0" && "$@"; exit' "$@"
}
on() { (become "$@"); }

# mount_on HOST FOLDER [OPTION,] mounts the export. Without a mount namespace, so that it lasts.
mount_on() {
	local source=/ options=${3:-}vers=$version
	[ "$version" != 3 ] || source=/export options+=,nolock
	mkdir -p "$2"
	nsenter "--net=/run/netns/$1" unshare --uts \
		/busybox sh -c 'hostname "$0" && exec /sbin/mount.nfs "$@"' "$1" "10.77.0.254:$source" "$2" -o "$options"
	grep -q " $2 nfs.*vers=$version," /proc/mounts
}

# says PATTERN HOST ARGUMENT... runs fabtrun, which must succeed and print the pattern.
says() {
	on "$2" fabtrun "${@:3}" >command.log 2>&1 || fail "$2: fabtrun ${*:3} exited $?"
	grep -qE "$1" command.log || fail "$2: fabtrun ${*:3} did not say '$1'"
}

slow=(--node-timeout 5m --stall-timeout 5m --timeout 0)
passed='^2 tests, 2 succeeded, 0 failed'
journal=epoch-0001/journal.jsonl

await() {
	local end=$((SECONDS + 300))
	until "$@"; do
		[ $SECONDS -lt $end ] || fail "waited in vain for $*"
		sleep 0.2
	done
}

# is_delegated FOLDER reads the journal there. With a delegation, no later reader asks the server.
is_delegated() {
	cat "$1/$run/$journal" >/dev/null
	grep -q "DELEG.*:$(stat -c %i "/export/$run/$journal") " /proc/locks
}

start_client() {
	become n2 fabtrun client --dir "$n2/$run" --iface eth0 >client.log 2>&1 &
	client=$!
}

# start_run leaves the run in its second step. The views have cached its journal from before the first.
start_run() {
	local view
	rm -f gate && mkfifo gate
	become n1 fabtrun server --dir "$n1/$run" --iface eth0 "${slow[@]}" --bytes 2k --only get/default --only get/wait >server.log 2>&1 &
	server=$!
	await test -e "/export/$run/$journal"
	for view in "$@"; do
		says '^progress: +0 of 2' "${view%:*}" status "${view#*:}/$run"
		if [ "$version" != 3 ] && [ "${view%:*}" = n1 ]; then await is_delegated "${view#*:}"; fi
	done
	start_client
	read -r -t 600 -u 3 || fail "the run did not reach its second step"
}

# is_stale FOLDER keeps a check from passing because the kernel cached nothing.
is_stale() {
	[ "$(stat -c %s "$1/$run/$journal")" -lt "$(stat -c %s "/export/$run/$journal")" ] || fail "$1 shows no stale size"
}

a_run_passes_and_reports() {
	local view
	start_run "${views[@]}"
	says '^coordinator: +alive' n2 status "$n2/$run"
	grep -qE '^progress: +1 of 2' command.log
	timeout 600 sh -c 'echo >gate'
	wait "$server"
	wait "$client"
	grep -q "$passed" server.log
	for view in "${views[@]}"; do
		is_stale "${view#*:}"
		says "$passed" "${view%:*}" report "${view#*:}/$run"
	done
}

# resume_keeps_results HOST:FOLDER resumes from there after both hosts have crashed.
resume_keeps_results() {
	start_run "$1"
	kill -KILL "$server" "$client"
	wait "$server" "$client" 2>/dev/null || true
	rm gate
	is_stale "${1#*:}"
	# As if the crash had come before the coordinator could announce the journal's new length.
	mv "/export/$run"/epoch-0001/alive-* "/export/$run/epoch-0001/alive-1-$(stat -c %s "${1#*:}/$run/$journal")"
	become "${1%:*}" fabtrun resume "${1#*:}/$run" >server.log 2>&1 &
	server=$!
	start_client
	wait "$server"
	wait "$client"
	grep -q "$passed" server.log
	grep -q 'parameter set wait' server.log
	if grep -q 'parameter set default' server.log; then fail "the finished step ran again"; fi
	says '^state: +finished' n2 status "$n2/$run"
}

check() {
	run=run$((++runs))
	"$@"
	echo "ok    NFS $version: $* (at $SECONDS s)"
}

set -E
serve
add_host 1
add_host 2
add_host 3
runs=0
for version in "${versions[@]}"; do
	n1=/mnt/$version/n1 n2=/mnt/$version/n2
	mount_on n1 "$n1"
	mount_on n2 "$n2"
	# These two believe a size for an hour. The first is the coordinator's own NFS client,
	# whose writes recall no delegation from it.
	views=("n1:/mnt/$version/n1-again" "n3:/mnt/$version/n3")
	for view in "${views[@]}"; do mount_on "${view%:*}" "${view#*:}" nosharecache,nordirplus,actimeo=3600,; done

	check a_run_passes_and_reports
	for view in "${views[@]}"; do check resume_keeps_results "$view"; done
done
