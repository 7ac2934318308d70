#!/bin/sh
# usage: claw run
# Run claw in the foreground
#
# Starts a receiver for each enabled channel, claw-inject, claw-tick, the runner and the sender,
# wired through the queues.
# A stage that dies is started again, unless its settings are at fault.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

channels=$(setting channels.enabled)
for channel in $channels; do
	case $channel in
	telegram)
		receiver=claw-tg-recv
		[ -z "$(setting channels.telegram.webhook_url)" ] || receiver=claw-hook-recv
		command -v $receiver >/dev/null ||
			die 78 'a webhook needs claw-hook-recv: install libmicrohttpd, and then claw again'
		set -- "$@" "$receiver -q"
		;;
	discord) set -- "$@" 'claw-dc-recv -q' ;;
	whatsapp) set -- "$@" 'claw-wa-recv -q' ;;
	esac
done
set -- "$@" 'claw-inject -q' 'claw-tick -q --watch' 'claw-run-agent -q'
[ -z "$channels" ] || set -- "$@" 'claw-send -q'
exec "$LIBEXEC/supervise" "$@"
