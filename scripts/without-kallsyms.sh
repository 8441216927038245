#!/bin/sh
# Runs a command with an empty /proc/kallsyms, where this user may make a mount namespace.
# libfabric 1.17 reads that file twice in every process, which is most of a short test's
# processor time. It only asks whether verbs can register a GPU's memory.
#   without-kallsyms.sh COMMAND...
set -eu
hide='mount --bind /dev/null /proc/kallsyms && exec "$@"'
as_root='' as_user=''
if [ "$(id -u)" != 0 ]; then
	# The user is root only for the mount, so that permissions still bind the command.
	as_root=--map-root-user as_user="unshare --map-user $(id -u) --map-group $(id -g)"
fi
# shellcheck disable=SC2086 # lists of words
if unshare $as_root --mount sh -c "$hide" sh $as_user true 2>/dev/null; then
	exec unshare $as_root --mount sh -c "$hide" sh $as_user "$@"
fi
exec "$@"
