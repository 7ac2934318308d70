#!/bin/sh
# usage: claw stop
# Stop claw
# Group: Service
#
# A turn that is under way is ended and reported to its chat. What waits stays queued.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

"$LIBEXEC/supervise" --stop
own_tmux kill-server 2>/dev/null || true
[ "$("$LIBEXEC/status" --mode 2>/dev/null)" != pipeline ] ||
	warn 'a pipeline is still running; end it where it was started'
