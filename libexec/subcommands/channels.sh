#!/bin/sh
# usage: claw channels login whatsapp [--code PHONE]
#        claw channels reset whatsapp|discord|telegram
# Link WhatsApp, or start a channel afresh
#
# login enables WhatsApp and draws a QR code to scan. With --code it prints a code to type instead.
# reset forgets WhatsApp's link. Conversations and queued replies stay. The others have no link, so
# for them it says how to change the token.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

login() {
	enabled=$(setting channels.enabled)
	case " $enabled " in
	*' whatsapp '*) exec claw-wa-recv --login "$@" ;;
	esac
	claw-wa-recv --login "$@"
	"$LIBEXEC/settings" set channels.enabled "$(echo "${enabled:+$enabled }whatsapp" | tr ' ' ,)"
	echo "WhatsApp is now enabled: run 'claw restart'."
}

forget_link() {
	[ -d "$state" ] || return 0
	cd "$state" || exit
	umask 077
	exec 8>>lock 9>>bridge.lock
	flock -n 8 || die 75 "the WhatsApp receiver is running: run 'claw stop' first"
	flock -w 5 9 || die 75 'a login is under way: end it first'
	rm -rf keys/creds.json keys account timers sent told listing.json health.json
}

reset() {
	case $channel in
	whatsapp)
		forget_link
		if [ -n "$(setting channels.whatsapp.bridge_url)" ]; then
			echo 'The link belongs to your own bridge: log out there.'
		else
			echo 'The link is forgotten. Remove it on the phone too, under Settings > Linked devices.'
		fi
		echo "To link again, run 'claw channels login whatsapp'."
		;;
	discord)
		echo 'Discord has no link, only a token. For a new one, press Reset Token on the Bot page at'
		echo 'https://discord.com/developers/applications, and put it in channels.discord.bot_token.'
		;;
	telegram)
		echo 'Telegram has no link, only a token. For a new one, send /revoke to @BotFather, and put it'
		echo 'in channels.telegram.bot_token.'
		;;
	*) misuse "there is no channel '$channel'" ;;
	esac
}

[ $# -ge 2 ] || misuse 'say login or reset, and a channel'
verb=$1 channel=$(lower "$2")
state=$CLAW_HOME/state/channels/$channel
shift 2
case $verb/$channel/$#/${1:-} in
login/whatsapp/0/ | login/whatsapp/2/--code | login/whatsapp/1/--code=*) login "$@" ;;
login/whatsapp/*) misuse 'login takes only --code PHONE' ;;
login/*) misuse "only whatsapp has a login; the others have a bot_token in the settings" ;;
reset/*) no_arguments "$@" && reset ;;
*) misuse "cannot $verb a channel" ;;
esac
