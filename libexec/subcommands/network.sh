#!/bin/sh
# usage: claw network [-w WORKSPACE] allow|deny HOST[:PORT] | list [--json]
#        claw network [-w WORKSPACE] open PORT [LOCAL-PORT]
#        claw network [-w WORKSPACE] mode public|allowlist|host|default
# Choose what the agent can reach, or reach its servers
# Group: Workspaces
#
# A sandbox reaches public addresses, but not this machine or its network. allow lets it reach
# one more host, and deny takes that back or blocks a public one. Both act at once. With a PORT,
# as in localhost:5432, plain TCP works too, at that same address. *.NAME covers all public hosts
# below NAME.
#
# open lets you reach a server inside at localhost:PORT, until Ctrl-C. mode sets sandbox.network
# for one workspace. See claw-network(1).
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

workspace=${CLAW_WORKSPACE:-main} after=''
for word; do
	shift
	case $after:$word in
	-w:*) workspace=$word after= ;;
	:-w | :--workspace) after=-w ;;
	*) set -- "$@" "$word" ;;
	esac
done
[ -z "$after" ] || misuse '-w needs a value'
find_workspace "$workspace"

case ${1:-list}:$#:${2:-} in
list:[01]: | list:2:--json) exec "$LIBEXEC/network" "$workspace" list ${2:+"$2"} ;;
allow:2:* | deny:2:* | mode:2:* | open:[23]:*) exec "$LIBEXEC/network" "$workspace" "$@" ;;
*) misuse 'say allow HOST, deny HOST, list, open PORT or mode MODE' ;;
esac
