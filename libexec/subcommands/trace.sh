#!/bin/sh
# usage: claw trace [--json] [ID]
# Say what became of a message, by default the last
# Group: Service
#
# ID is from `claw queue list` or a log. Times are in UTC. It reaches back as far as the logs do.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

json=
[ "${1:-}" != --json ] || { json=yes && shift; }
[ $# -le 1 ] || misuse "unexpected argument '$2'"
cd "$CLAW_HOME/logs" 2>/dev/null || die 66 'no message has come yet'

# A line about a message is: TIME LEVEL PROGRAM: ID: EVENT
lines_with() {
	cat ./*.log.1 ./*.log 2>/dev/null | LC_ALL=C grep -a "$@" | LC_ALL=C sort -s -k 1,1
}

id=${1:-$(lines_with -E '^[^ ]* [a-z]* [^ ]* [^ ]*: (received|refused|running)' |
	awk '!seen[$4]++ { id = $4 } END { print substr(id, 1, length(id) - 1) }')}
[ -n "$id" ] || die 66 'no message has come yet'

# Prints the events of one id, and follows a retry or a steer to its new id.
print_events() {
	lines=$(lines_with -F ": $1: ")
	[ -z "$lines" ] || printf '%s\n' "$lines" | sed 's/ [a-z]* [^ ]* [^ ]* /  /'
	next=$(printf '%s\n' "$lines" | sed -n 's/^[^ ]* [a-z]* [^ ]* [^ ]* queued as //p' | tail -n 1)
	[ -z "$next" ] || [ "$next" = "$1" ] || { print_events "$next" && return; }
	case $lines in
	*' failed: '*) ;;
	*': sent') return ;; # it is in no queue, so skip the slow listing
	esac
	claw-queue list | ID=$1 awk '$3 == ENVIRON["ID"] { print "now  " $1 " in queue/" $2 }'
}

events=$(print_events "$id")
[ -n "$events" ] || die 66 "nothing is known of $id"
if [ -n "$json" ]; then
	printf '%s\n' "$events" | jq -Rc --arg id "$id" '{$id} + capture("^(?<at>[^ ]*)  (?<event>.*)")'
else
	printf '%s\n%s\n' "$id" "$events"
fi
