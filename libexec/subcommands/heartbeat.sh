#!/bin/sh
# usage: claw heartbeat
# Send heartbeat.md to the agent now, for a crontab
# Group: Automation
#
# It does nothing if the file asks for nothing, outside monitoring.active_hours, while the heartbeat
# is paused, or while a beat waits. claw need not be running.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

claw-tick -q --heartbeat
exec "$LIBEXEC/drain" </dev/null
