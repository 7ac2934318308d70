#!/bin/sh
# usage: claw attach
# Watch the claw that `claw start` runs
# Group: Service
#
# Ctrl-B and then D leaves it running.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
no_arguments "$@"
need tmux

own_tmux has-session -t claw 2>/dev/null || die 69 "not started; try 'claw start'"
own_tmux attach-session -t claw
