#!/bin/sh
# usage: claw workspace [list [--json]]
#        claw workspace add [--shared] NAME
#        claw workspace rm NAME
# List, make or remove workspaces
#
# Each has its own files, memory, sandbox and conversation. Send /workspace NAME in a chat or a
# topic to use one there. A shared one can serve a group, and never gets your agent login.
# rm moves a workspace to $CLAW_HOME/removed, and unbinds its chats.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

case $#:${1:-list}:${2:-}:${3:-} in
[01]:list:: | 2:list:--json:) exec "$LIBEXEC/workspace" list ${2:+"$2"} ;;
3:add:--shared:*) exec "$LIBEXEC/workspace" add "$3" --shared ;;
3:add:*:--shared | 2:add:* | 2:rm:*) exec "$LIBEXEC/workspace" "$@" ;;
*) misuse 'give list, or add or rm and a name' ;;
esac
