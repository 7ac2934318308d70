#!/bin/sh
# usage: claw cron install|remove
# Add or remove a crontab line that runs 'claw tick' each minute
# Group: Automation
#
# Then tasks, the heartbeat and injected files work with nothing left running. Only this home's own
# line in the crontab is touched. This shell's variables are kept for it, as by `claw start`.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/launcher.sh
. "$CLAW_PREFIX/lib/claw/launcher.sh"

case $* in
install | remove) ;;
*) misuse 'say install or remove' ;;
esac
need crontab
check_settings
launcher=$(CDPATH='' cd -P -- "$CLAW_HOME" && pwd)/state/cron

if [ "$1" = install ]; then
	"$LIBEXEC/keep-environment"
	write_launcher "$launcher" tick
	edit_crontab "$launcher" tick '* * * * *'
else
	edit_crontab "$launcher" tick
	rm -f "$launcher"
fi
