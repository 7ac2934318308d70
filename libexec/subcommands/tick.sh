#!/bin/sh
# usage: claw tick
# Run the tasks that are due, for a crontab
# Group: Automation
#
# It takes the files in the inject directory too. claw need not be running.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

status=0
claw-inject -q --once || status=$?
# The pipe carries no data. Turns start at once, and the runner stays until claw-tick exits.
claw-tick -q | "$LIBEXEC/drain" --stay || status=$?
exit "$status"
