#!/bin/sh
# usage: claw send [-w WORKSPACE] [OPTION...] [--] [TEXT...]
# Ask the agent, and print its answer
# Group: Turns
#
#   --provider NAME, --model NAME  use these for this message alone
#   --new                          use a session of its own
#   --file PATH                    attach a file; it may be given several times
#   --json                         print the answer, usage, session and changed files as JSON
#   --wait                         at a usage limit, wait for the reset and do not exit 75
#   -n                             leave stdin alone, as in a `while read` loop
#
# stdin is added after TEXT, if it starts to arrive within 3 seconds. With no TEXT, or with a "-" to
# mark its place, claw waits for stdin however long that takes. The message never runs as a command.
# claw need not be running. If the turn fails, the reason goes to stderr and the status is 1.
exec "$CLAW_PREFIX/libexec/claw/send" "$@"
