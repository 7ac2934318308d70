# shellcheck shell=sh

whatsapp_state=$CLAW_HOME/state/channels/whatsapp

hook_setup() {
	echo 'WhatsApp links by a QR code, which comes when claw starts.'
}

hook_started() {
	[ -z "$(setting channels.whatsapp.bridge_url)" ] || return 0
	if [ ! -s "$whatsapp_state/account" ] || grep -qs 'logged out' "$whatsapp_state/health.json"; then
		exec claw-wa-recv --login
	fi
}

hook_login() {
	case $#/${1:-} in
	0/ | 2/--code | 1/--code=*) ;;
	*) misuse 'login takes only --code PHONE' ;;
	esac
	enabled=$(setting channels.enabled)
	case " $enabled " in
	*' whatsapp '*) exec claw-wa-recv --login "$@" ;;
	esac
	claw-wa-recv --login "$@"
	"$LIBEXEC/settings" set channels.enabled "$enabled whatsapp"
	echo "WhatsApp is now enabled: run 'claw restart'."
}

forget_link() {
	[ -d "$whatsapp_state" ] || return 0
	cd "$whatsapp_state" || exit
	umask 077
	exec 8>>lock 9>>bridge.lock
	flock -n 8 || die 75 "the WhatsApp receiver is running: run 'claw stop' first"
	flock -w 5 9 || die 75 'a login is under way: end it first'
	rm -rf keys/creds.json keys account timers sent told listing.json health.json
}

hook_reset() {
	forget_link
	if [ -n "$(setting channels.whatsapp.bridge_url)" ]; then
		echo 'The link belongs to your own bridge: log out there.'
	else
		echo 'The link is forgotten. Remove it on the phone too, under Settings > Linked devices.'
	fi
	echo "To link again, run 'claw channels login whatsapp'."
}
