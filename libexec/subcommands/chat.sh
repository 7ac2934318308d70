#!/bin/sh
# usage: claw chat [-w WORKSPACE]
# Talk with the agent in the terminal
# Group: Turns
#
# Each line is a message or a /command. Ctrl-C aborts the turn, and Ctrl-D leaves.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

workspace=
case ${1:-} in -w | --workspace) workspace_option "$@" && shift 2 ;; esac
no_arguments "$@"

exec "$LIBEXEC/chat" ${workspace:+"$workspace"}
