#!/bin/sh
# usage: claw pair [--guest]
#        claw pair list [--json]
#        claw pair revoke [CHANNEL] ID|CODE
# Let someone in, see who is, or shut someone out
# Group: Setup
#
# Whoever sends the code to the bot in a direct message becomes an owner, or with --guest a guest,
# who gets a workspace of their own. It works once, within 15 minutes. Nothing needs a restart.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

case $#:${1:-}:${2:-} in
1:list: | 2:list:--json) exec "$LIBEXEC/pair" list ${2:+"$2"} ;;
[23]:revoke:*) exec "$LIBEXEC/pair" "$@" ;;
0:: | 1:--guest:) ;;
*) misuse 'give --guest, list, or revoke and an id' ;;
esac

offer=$("$LIBEXEC/pair" invite "$@")
printf '%s\n' "$offer"
link=$(printf '%s\n' "$offer" | sed -n 2p)
if [ -n "$link" ] && command -v qrencode >/dev/null; then
	if [ -t 1 ]; then style=ANSIUTF8; else style=UTF8; fi
	printf '%s' "$link" | qrencode -t $style -m 2
fi
