#!/bin/sh
# usage: claw channels login whatsapp [--code PHONE]
#        claw channels reset @CHANNELS@
# Link WhatsApp, or start a channel afresh
# Group: Setup
#
# login enables WhatsApp and draws a QR code to scan. With --code it prints a code to type instead.
# reset forgets WhatsApp's link. Conversations and queued replies stay. The others have no link, so
# for them it says how to change the token.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/channel.sh
. "$CLAW_PREFIX/lib/claw/channel.sh"

[ $# -ge 2 ] || misuse 'say login or reset, and a channel'
verb=$1
use_channel "$(lower "$2")"
shift 2
case $verb in
login) hook_login "$@" ;;
reset) no_arguments "$@" && hook_reset ;;
*) misuse "cannot $verb a channel" ;;
esac
