#!/bin/sh
# usage: claw tick
# Run the tasks that are due, for a crontab
#
# It takes the files in the inject directory too. claw need not be running.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

status=0
claw-inject -q --once || status=$?
# Nothing flows in this pipe: the turns begin at once, and the runner stays for the slowest gate.
claw-tick -q | "$LIBEXEC/drain" --stay || status=$?
exit "$status"
