#!/bin/sh
# usage: claw queue put|take|list|retry|drop [ARGUMENT...]
# Inspect and repair the queues
# Group: Service
#
# The same as claw-queue(1). With no arguments it lists them.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

[ $# -gt 0 ] || set -- list
exec "$CLAW_PREFIX/bin/claw-queue" "$@"
