#!/bin/sh
# usage: claw inject [-w WORKSPACE] [--] [TEXT...]
# Prompt the agent from a script, and answer in the chat
# Group: Automation
#
# With no TEXT, the prompt is read from stdin. A "-" among the words of TEXT is replaced by stdin.
# In both cases, nothing is sent if stdin is blank. If claw is not running, this waits for the turn.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

workspace=
case ${1:-} in -w | --workspace) workspace_option "$@" && shift 2 ;; esac
no_option "$@"
[ "${1:-}" != -- ] || shift
[ $# -gt 0 ] || [ ! -t 0 ] || misuse 'give a prompt, as arguments or on stdin'
input=
for word; do
	[ "$word" = - ] || continue
	input=$(cat)
	case $input in *[![:space:]]*) break ;; *) exit 0 ;; esac
done

status=0
if [ -n "$input" ]; then
	printf '%s\n' "$input" 2>/dev/null | text_from "$@"
else
	text_from "$@"
fi | claw-inject -q --stdin ${workspace:+-w "$workspace"} || status=$?
case $status in
0) exec "$LIBEXEC/drain" </dev/null ;;
1) exit 0 ;;
*) exit "$status" ;;
esac
