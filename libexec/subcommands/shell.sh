#!/bin/sh
# usage: claw shell [-w WORKSPACE] [COMMAND...]
# Look around inside the agent's sandbox
# Group: Workspaces
#
# Starts a shell, or runs COMMAND, with the files, variables and login that the agent has.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

workspace=${CLAW_WORKSPACE:-main}
case ${1:-} in -w | --workspace) workspace_option "$@" && shift 2 ;; esac
case ${1:-} in
--) shift ;;
-*) misuse "unknown option $1" ;;
esac
find_workspace "$workspace"

# shellcheck disable=SC2016 # for the shell inside
[ $# -gt 0 ] || set -- /bin/sh -c 'PS1="claw:$CLAW_WORKSPACE\$ " exec "$(command -v bash || echo sh)"'
exec claw-sandbox -w "$workspace" -- "$@"
