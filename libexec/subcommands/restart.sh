#!/bin/sh
# usage: claw restart
# Stop claw, and start it again
# Group: Service
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

check_settings
claw stop
exec claw start
