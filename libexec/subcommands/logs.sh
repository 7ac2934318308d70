#!/bin/sh
# usage: claw logs [-f] [-n LINES] [@CHANNELS@|queue|network|heartbeat|daemon]
# Show the end of one log, or of all of them in order
# Group: Service
#
# -f keeps following. Each log is rotated at 1 MiB, and one older file is kept.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"

all="$(manifest_names channels) queue network heartbeat daemon"
lines=50 follow='' topics=''
while [ $# -gt 0 ]; do
	case $1 in
	-f | --follow) follow=yes ;;
	-n)
		lines=${2:-}
		case $lines in '' | *[!0-9]*) misuse '-n needs a number' ;; esac
		shift
		;;
	*)
		case " $all " in *" $1 "*) ;; *) misuse "there is no log '$1'" ;; esac
		topics="$topics $1"
		;;
	esac
	shift
done

cd "$CLAW_HOME/logs" 2>/dev/null || exit 0
for topic in ${topics:-$all}; do
	set -- "$@" "$topic.log"
done
for log; do
	cat "$log.1" "$log" 2>/dev/null | tail -n "$lines"
done | LC_ALL=C sort -s -k 1,1 | tail -n "$lines"
[ -z "$follow" ] || exec tail -q -n 0 -F "$@" 2>/dev/null
