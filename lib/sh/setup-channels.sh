# shellcheck shell=sh
# The part of `claw setup` that is about chats.

where_to_get() {
	case $1 in
	telegram) echo 'Send /newbot to https://t.me/BotFather, which answers with a token.' ;;
	discord) echo 'At https://discord.com/developers/applications, make an application, and press Reset Token on its Bot page.' ;;
	esac
}

# probe_token CHANNEL TOKEN: before it is saved. The variable overrides the settings.
probe_token() {
	case $1 in
	telegram) found=$(TELEGRAM_BOT_TOKEN=$2 "$LIBEXEC/probe" telegram) ;;
	discord) found=$(DISCORD_BOT_TOKEN=$2 "$LIBEXEC/probe" discord) ;;
	esac || return
	printf '%s\n' "$found" | {
		read -r name
		read -r link || true
		echo "$1 knows the bot as @$name."
		[ "$1" != discord ] || echo "Invite it to a server of yours, or it cannot write to you: $link"
	}
}

# choose_token CHANNEL FILE
choose_token() {
	token=$(setting "channels.$1.bot_token")
	[ -z "$2" ] || token=$(cat -- "$2")
	[ -n "$token" ] || where_to_get "$1"
	while :; do
		if [ -z "$2" ]; then
			ask_secret "Token for $1${token:+, or nothing to keep it}"
			token=${reply:-$token}
		fi
		status=0
		probe_token "$1" "$token" || status=$?
		case $status in
		0) break ;;
		75) ! agree 'Keep the token unchecked?' y || break ;;
		esac
		{ interactive && [ -z "$2" ]; } || exit $status
		token=
	done
	save "channels.$1.bot_token" "$token"
}

# choose_channels LIST TOKEN-FILES: the second has a line of CHANNEL=FILE for each.
choose_channels() {
	wanted=$(lower "$1" | tr , ' ')
	if [ -z "$wanted" ]; then
		enabled=$(setting channels.enabled)
		for channel in telegram discord whatsapp; do
			case "$enabled $2" in *$channel*) usual=y ;; *) usual=n ;; esac
			! agree "Use $channel?" $usual || wanted="$wanted $channel"
		done
	fi
	[ "$wanted" != none ] || wanted=
	for channel in $(printf '%s\n' "$2" | sed 's/=.*//'); do
		case " $wanted " in *" $channel "*) ;; *) misuse "there is a token for $channel, which is not to be used" ;; esac
	done
	for channel in $wanted; do
		case $channel in
		telegram | discord) choose_token "$channel" "$(printf '%s\n' "$2" | sed -n "s/^$channel=//p")" ;;
		whatsapp) echo 'WhatsApp links by a QR code, which comes when claw starts.' ;;
		*) misuse "there is no channel '$channel'" ;;
		esac
	done
	# While the key is unset, a token that is added later enables its channel.
	[ -n "$wanted$(setting channels.enabled)" ] || return 0
	save channels.enabled "$(echo "$wanted" | jq -R 'split(" ") - [""]')"
}

lacks_owner() {
	"$LIBEXEC/status" --json | jq -e --arg name "$1" '.channels[$name].advice' >/dev/null
}

pair_owner() {
	channels=$(setting channels.enabled)
	for channel in $channels; do
		lacks_owner "$channel" || continue
		printf '\nNow become the owner on %s.\n' "$channel"
		claw pair
		interactive || return 0
		echo 'Waiting for the code to arrive. Ctrl-C leaves that for later.'
		while lacks_owner "$channel"; do sleep 1; done
	done
	if [ -n "$channels" ]; then
		claw notify 'Hello! claw is ready. Write to me, or send /help.'
		echo 'A greeting is on its way.'
	else
		echo "Try 'claw chat'."
	fi
}
