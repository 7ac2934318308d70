#!/bin/sh
# usage: claw reset
# Start a new conversation, as `claw new` does
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

exec "$LIBEXEC/commands/new"
