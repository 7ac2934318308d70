#!/bin/sh
# usage: claw send [-w WORKSPACE] [--] [TEXT...]
# Ask the agent, and print its answer
# Group: Turns
#
# With no TEXT, or in the place of a "-", the message is read from stdin. It is never a command.
# claw need not be running. If the turn fails, the reason goes to stderr and the status is 1.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

workspace=
case ${1:-} in -w | --workspace) workspace_option "$@" && shift 2 ;; esac
no_option "$@"
[ "${1:-}" != -- ] || shift
[ $# -gt 0 ] || [ ! -t 0 ] || misuse 'give a message, as arguments or on stdin'
trap : INT # the C part aborts the turn, and then says so
text_from "$@" | "$LIBEXEC/send" ${workspace:+"$workspace"}
