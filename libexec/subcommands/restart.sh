#!/bin/sh
# usage: claw restart [--when-idle]
# Stop claw, and start it again
# Group: Service
#
# A turn that is under way is ended, and reported to its chat.
#
#   --when-idle  let running turns and commands finish first. Meanwhile messages wait, but commands
#                and answers are heard. If anything is running, this returns at once, and claw
#                restarts by itself. A command of yours that restarts claw always does it this way.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

# Whether a stage or an agent of this home started us, so that stopping claw would end us too.
inside_claw() {
	home=$(CDPATH='' cd -P -- "$CLAW_HOME" && pwd)
	case ${CLAW_RUNNING_IN:-${CLAW_REQUESTS:-}} in
	"$home" | "$home"/state/*) ;;
	*) false ;;
	esac
}

restart_when_idle() {
	# Our variables would then be claw's own or an agent's, and not the owner's.
	inside_claw || "$LIBEXEC/keep-environment"
	: >"$CLAW_HOME/state/restart"
	if inside_claw || "$LIBEXEC/status" --json | jq -e '.queue.running > 0' >/dev/null; then
		echo 'claw will restart once the running turns and commands have ended.'
		return
	fi
	"$LIBEXEC/status" --settled || die 69 "it did not stay up; 'claw run' shows why"
}

case $* in
'' | --when-idle) ;;
*) misuse "unexpected argument '$*'" ;;
esac
check_settings

if [ "$("$LIBEXEC/status" --mode)" = supervised ] && { [ $# -gt 0 ] || inside_claw; }; then
	restart_when_idle
else
	claw stop
	exec claw start
fi
