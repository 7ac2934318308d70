#!/bin/sh
# usage: claw task add|edit|list|show|pause|resume|cancel|run|log|next [ARGUMENT...]
# Schedule prompts, once or again and again
# Group: Automation
#
#   claw task add --at 5pm 'Remind me to call mom'
#   claw task add --cron '0 9 * * mon-fri' --name brief 'What is on today?'
#   claw task add --every 10m --gate 'new-mail' --isolated --model haiku 'Triage this'
#   claw task next --cron EXPR [--tz ZONE] [--from TIME] [-n COUNT]
#
# 'claw task add --help' lists the options. list, show and log take --json.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

[ "${1:-}" = run ] || exec "$LIBEXEC/task" "$@"
"$LIBEXEC/task" "$@"
exec "$LIBEXEC/drain" </dev/null
