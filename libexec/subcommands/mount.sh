#!/bin/sh
# usage: claw mount [-w WORKSPACE] add [--write] [--allow] PATH | list [--json] | rm PATH
# Let the agent see a directory of yours
# Group: Workspaces
#
# It appears at the same path in the sandbox, from the next turn on, and is read-only without
# --write. Keys and credentials in it stay hidden, unless Git tracks them. If there is a
# mount-allowlist.json in claw's home, PATH must lie below one of its roots. --allow adds PATH
# to that file as a root. See claw-sandbox(1).
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

workspace=${CLAW_WORKSPACE:-main} verb='' path='' write='' allow='' json=''
while [ $# -gt 0 ]; do
	case $1 in
	-w | --workspace)
		[ $# -ge 2 ] || misuse "$1 needs a value"
		workspace=$2
		shift
		;;
	--write | --rw) write=--write ;;
	--allow) allow=$1 ;;
	--json) json=$1 ;;
	-*) misuse "unknown option $1" ;;
	*)
		[ -z "$path" ] || misuse "unexpected argument '$1'"
		if [ -z "$verb" ]; then verb=$1; else path=$1; fi
		;;
	esac
	shift
done
find_workspace "$workspace"

case ${verb:-list}:${path:+path} in
add:path) exec claw-sandbox -w "$workspace" ${write:+"$write"} ${allow:+"$allow"} --mount "$path" ;;
rm:path) exec claw-sandbox -w "$workspace" --unmount "$path" ;;
list:) exec claw-sandbox -w "$workspace" --mounts ${json:+"$json"} ;;
*) misuse 'say add PATH, list or rm PATH' ;;
esac
