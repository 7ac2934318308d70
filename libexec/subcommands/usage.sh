#!/bin/sh
# usage: claw usage [-n DAYS] [--json]
# Show turns, tokens and cost by day and source
# Group: Service
#
# The default is the last 30 days. Tokens and cost are as the agent reports them.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

exec "$LIBEXEC/usage" "$@"
