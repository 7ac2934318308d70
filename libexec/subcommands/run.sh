#!/bin/sh
# usage: claw run
# Run claw in the foreground
# Group: Service
#
# Starts a receiver for each enabled channel, claw-inject, claw-tick, the runner and the sender,
# wired through the queues.
# The programs filters/incoming and filters/outgoing in claw's home, if there are any, get each
# record on its way to the agent or to a chat: see claw(7).
# A stage that dies is started again, unless its settings are at fault.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/channel.sh
. "$CLAW_PREFIX/lib/claw/channel.sh"
no_arguments "$@"

# An /apply that was killed has left the owner's checkout half changed.
for mark in "$CLAW_HOME"/state/workspaces/*/review/applying; do
	name=${mark%/review/applying}
	[ ! -e "$mark" ] || ("$LIBEXEC/project-finish" "${name##*/}" &)
done

channels=$(setting channels.enabled)
for name in $channels; do
	use_channel "$name"
	receiver=$(hook_receiver)
	set -- "$@" "$receiver -q"
done
set -- "$@" 'claw-inject -q' 'claw-tick -q --watch' 'claw-run-agent -q'
[ -z "$channels" ] || set -- "$@" 'claw-send -q'
exec "$LIBEXEC/supervise" "$@"
