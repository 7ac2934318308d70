#!/bin/sh
# usage: claw start
# Run claw in the background
# Group: Service
#
# Does `claw run` in tmux, on a socket of its own. Starting twice is harmless. After
# `claw service install` it starts that service instead. With no settings yet, on a terminal, it
# runs `claw setup` first.
# This shell's tokens, model keys, proxy and PATH are kept for later starts: see claw-settings(5).
# If the sandbox does not work, it says how to mend that, and the status is 78.
# If WhatsApp is enabled and not linked, it then draws the QR code.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/channel.sh
. "$CLAW_PREFIX/lib/claw/channel.sh"
# shellcheck source=lib/sh/service.sh
. "$CLAW_PREFIX/lib/claw/service.sh"
no_arguments "$@"

if [ -t 0 ] && [ -t 1 ] && [ ! -e "$CLAW_HOME/settings.json" ] && [ -z "$(setting channels.enabled)" ]; then
	exec claw setup
fi

mode=$("$LIBEXEC/status" --mode)
case $mode in
supervised)
	warn 'already running'
	exec "$LIBEXEC/status"
	;;
pipeline) warn 'a pipeline is running too; when it ends, claw takes over without its filters' ;;
esac

[ -d "$CLAW_HOME/state" ] || mkdir -m 700 "$CLAW_HOME/state"
"$LIBEXEC/keep-environment"
# Close inherited descriptors: the tmux server outlives us, and would hold our caller's locks.
exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
# claw starts even so: at boot, a container engine may come up later than claw does.
claw-sandbox --check >/dev/null </dev/null && sandbox=works || sandbox=fails
if ! start_service; then
	need tmux
	own_tmux new-session -d -s claw "$CLAW_PREFIX/bin/claw" run || own_tmux has-session -t claw
fi
{ "$LIBEXEC/settings" check && env_file_advice; } | sed 's/^/claw: /' >&2
"$LIBEXEC/status" --settled || die 69 "it did not stay up; 'claw run' shows why"
[ "$sandbox" = works ] || die 78 "no turn can run until the sandbox is mended; 'claw doctor' checks again"
run_started_hooks
