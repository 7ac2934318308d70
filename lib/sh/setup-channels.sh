# shellcheck shell=sh
# The part of `claw setup` that is about chats.

# manifest_entry KEY WORD: the rest of $channel's manifest line that starts with these two.
manifest_entry() {
	manifest channels "$channel" "$1" | sed -n "s/^$2[[:space:]]\{1,\}//p"
}

# probe_token KEY TOKEN: the token is not saved yet, so it goes in the variable that overrides KEY.
probe_token() {
	variable=$(manifest_entry override "$1")
	found=$(export "$variable=$2" && "$LIBEXEC/channels/$channel/probe" "$1") || return
	echo "$channel knows the bot as @$(printf '%s\n' "$found" | sed -n 1p)."
	hook_token_accepted "$(printf '%s\n' "$found" | sed -n 2p)"
}

# choose_token KEY FILE: asks for it if FILE is empty.
choose_token() {
	token=$(setting "channels.$channel.$1")
	[ -z "$2" ] || token=$(cat -- "$2")
	[ -n "$token" ] || manifest_entry token "$1"
	case $1 in bot_token) label=Token ;; *) label=$1 ;; esac
	while :; do
		if [ -z "$2" ]; then
			ask_secret "$label for $channel${token:+, or nothing to keep it}"
			token=${reply:-$token}
			if [ -z "$token" ] && interactive; then
				echo 'Paste the token, or press Ctrl-C to leave.' >&2
				continue
			fi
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
	save "channels.$channel.$1" "$token"
}

# choose_channels LIST TOKEN-FILES: the second has a line of CHANNEL=FILE for each token.
choose_channels() {
	wanted=$(lower "$1" | tr , ' ')
	if [ -z "$wanted" ]; then
		enabled=$(setting channels.enabled)
		for channel in $(manifest_names channels); do
			case "$enabled $2" in *$channel*) default=y ;; *) default=n ;; esac
			! agree "Use $channel?" $default || wanted="$wanted $channel"
		done
	fi
	[ "$wanted" != none ] || wanted=
	for channel in $(printf '%s\n' "$2" | sed 's/=.*//'); do
		case " $wanted " in *" $channel "*) ;; *) misuse "there is a token for $channel, which is not to be used" ;; esac
	done
	for name in $wanted; do
		use_channel "$name"
		hook_setup
		files=$(printf '%s\n' "$2" | sed -n "s/^$channel=//p")
		for key in $(token_keys); do
			choose_token "$key" "$(printf '%s\n' "$files" | sed -n 1p)"
			files=$(printf '%s\n' "$files" | sed 1d)
		done
	done
	# While the key is unset, a token that is added later enables its channel.
	[ -n "$wanted$(setting channels.enabled)" ] || return 0
	save channels.enabled "$(echo "$wanted" | jq -R 'split(" ") - [""]')"
}

lacks_owner() {
	"$LIBEXEC/status" --json | jq -e --arg name "$1" '.channels[$name].advice' >/dev/null
}

pair_owner() {
	channels=$(setting channels.enabled) paired=false
	for channel in $channels; do
		lacks_owner "$channel" || continue
		printf '\nNow become the owner on %s.\n' "$channel"
		claw pair
		interactive || return 0
		echo 'Waiting for the code to arrive. Ctrl-C leaves that for later.'
		while lacks_owner "$channel"; do sleep 1; done
		paired=true
	done
	if $paired; then # the bot has greeted its new owner already
		echo 'Paired. Now write to the bot.'
	elif [ -n "$channels" ]; then
		claw notify 'Hello! claw is ready. Write to me, or send /help.'
		echo 'A greeting is on its way.'
	else
		echo "Try 'claw chat'."
	fi
}
