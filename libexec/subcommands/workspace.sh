#!/bin/sh
# usage: claw workspace [list [--json]]
#        claw workspace add [--shared] NAME
#        claw workspace add [--shared] NAME --project DIR [--in-place] [--with PATH]... [--allow]
#        claw workspace rm [--force] NAME
# List, make or remove workspaces
# Group: Workspaces
#
# Each has its own files, memory, sandbox and conversation. Send /workspace NAME in a chat or a
# topic to use one there. A shared one can serve a group, and never gets your agent login.
#
# With --project the agent works on the Git repository DIR, in a checkout of its own. --with copies
# in a file or folder that Git ignores, such as .env. --in-place lets the agent write DIR itself,
# and works for any directory. DIR is checked as a mount is, and --allow works as in claw mount.
#
# rm moves a workspace to $CLAW_HOME/removed, and unbinds its chats. If its checkout holds work
# that is neither applied nor pushed, rm needs --force.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

require_nothing_unapplied() {
	workspace=$(lower "$1")
	[ -e "$CLAW_HOME/state/workspaces/$workspace/project.json" ] || return 0
	work=$("$LIBEXEC/project-unapplied" "$workspace") || work='(it could not be examined)'
	[ -z "$work" ] || die 65 "$workspace has work that is only in its checkout:
$work
Take it with 'claw apply -w $workspace' or 'claw push -w $workspace', or add --force.
Both take only the branch that is checked out: have the agent merge or check out any other work first."
}

case " $* " in " add "*" --project "* | " add --project "*) shift && exec "$LIBEXEC/project-add" "$@" ;; esac
case $#:${1:-list}:${2:-}:${3:-} in
[01]:list:: | 2:list:--json:) exec "$LIBEXEC/workspace" list ${2:+"$2"} ;;
3:add:--shared:*) exec "$LIBEXEC/workspace" add "$3" --shared ;;
3:add:*:--shared | 2:add:*) exec "$LIBEXEC/workspace" "$@" ;;
3:rm:--force:*) exec "$LIBEXEC/workspace" rm "$3" ;;
3:rm:*:--force) exec "$LIBEXEC/workspace" rm "$2" ;;
2:rm:*)
	require_nothing_unapplied "$2"
	exec "$LIBEXEC/workspace" "$@"
	;;
*) misuse 'give list, or add or rm and a name' ;;
esac
