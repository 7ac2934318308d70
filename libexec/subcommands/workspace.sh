#!/bin/sh
# usage: claw workspace [list [--json]]
#        claw workspace add [--shared] NAME
#        claw workspace add [--shared] NAME --project DIR [--in-place] [--with PATH]... [--allow]
#        claw workspace rm NAME
# List, make or remove workspaces
#
# Each has its own files, memory, sandbox and conversation. Send /workspace NAME in a chat or a
# topic to use one there. A shared one can serve a group, and never gets your agent login.
#
# With --project the agent works on the Git repository DIR, in a checkout of its own. --with copies
# in a file or folder that Git ignores, such as .env. --in-place lets the agent write DIR itself,
# and works for any directory. DIR is checked as a mount is, and --allow is that of claw mount.
#
# rm moves a workspace to $CLAW_HOME/removed, and unbinds its chats.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

case " $* " in " add "*" --project "* | " add --project "*) shift && exec "$LIBEXEC/project-add" "$@" ;; esac
case $#:${1:-list}:${2:-}:${3:-} in
[01]:list:: | 2:list:--json:) exec "$LIBEXEC/workspace" list ${2:+"$2"} ;;
3:add:--shared:*) exec "$LIBEXEC/workspace" add "$3" --shared ;;
3:add:*:--shared | 2:add:* | 2:rm:*) exec "$LIBEXEC/workspace" "$@" ;;
*) misuse 'give list, or add or rm and a name' ;;
esac
