#!/bin/sh
# usage: claw chat
# Talk with the agent in the terminal
#
# Each line is a message or a /command. Ctrl-C aborts the turn, and Ctrl-D leaves.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"

exec "$LIBEXEC/chat"
