#!/bin/sh
# usage: claw ask [--timeout SECONDS] [--multiple] QUESTION [CHOICE...]
# Ask the owner, and print the answer
# Group: Automation
#
# With no choices any reply will do, and a file is printed as [Attached: PATH (TYPE)]. With
# --multiple, several choices may be printed, with commas between. claw must be running to receive
# the answer. If none comes in an hour, or in SECONDS (0 waits for ever), the status is 1 and nothing
# is printed.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

if [ $# -gt 0 ] && [ -z "${CLAW_CONFINED:-}" ] && [ "$("$LIBEXEC/status" --mode 2>/dev/null)" = stopped ]; then
	warn "not running, so no answer from a chat is heard until 'claw start'"
fi
exec "$LIBEXEC/ask" "$@"
