#!/bin/sh
# usage: claw notify [--file PATH]... [TEXT...]
# Send the owner a message or a file, with no model call
# Group: Automation
#
# TEXT is Markdown. With no arguments, or in the place of a "-", it is read from stdin. A file is
# copied at once. claw need not be running: status 0 means that the message is safely queued.
# In a sandbox it goes to the workspace's chat, and a file must be in the workspace, its project or
# a mount.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

[ $# -gt 0 ] || [ ! -t 0 ] || misuse 'give a message, as arguments or on stdin'

# each file|text COMMAND ARGUMENT...: runs COMMAND on those ARGUMENTs that are of that kind.
each() {
	wanted=$1 command=$2 next=any
	shift 2
	for word; do
		shift
		kind=text
		case $next:$word in
		file:*) kind=file next=any ;;
		any:--) kind='' next=text ;;
		any:-f | any:--file) kind='' next=file ;;
		any:--file=*) kind=file word=${word#*=} ;;
		any:*' '*) ;;
		any:--[a-z]*) misuse "unknown option $word" ;;
		esac
		[ "$kind" != "$wanted" ] || set -- "$@" "$word"
	done
	[ $next != file ] || misuse '--file needs a path'
	"$command" "$@"
}

caption() {
	[ $# -eq 0 ] || text_from "$@"
}

queue() {
	"$LIBEXEC/notify" -- "$@"
}

[ $# -gt 0 ] || set -- -
each none : "$@" # only checks, so that a mistake is reported once and before stdin is read
each text caption "$@" | each file queue "$@"

# This exits at once if a sender is running. Its errors may name other chats, so a sandbox sees none.
[ -z "${CLAW_CONFINED:-}" ] || exec 2>/dev/null
claw-send -q --once </dev/null || :
