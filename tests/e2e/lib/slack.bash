# A fake Slack, and settings that point at it. It may be loaded beside the other channels.
# shellcheck disable=SC2034 # the tests use these variables
SL_BOT_TOKEN=xoxb-1-token-for-the-fake SL_APP_TOKEN=xapp-1-token-for-the-fake
SL_OWNER=U0001001 SL_OWNER_CHAT=D0001001 SL_STRANGER=U0000666 SL_BOT=U0BOT4242 SL_CHANNEL=C0000005

start_slack() {
	serve slack python3 -m slack "$@"
	SLACK=$ADDRESS
	configure --arg url "$SLACK" --arg bot_token $SL_BOT_TOKEN --arg app_token $SL_APP_TOKEN --arg owner $SL_OWNER \
		'.channels.slack += {$bot_token, $app_token, api_url: "\($url)/api", files_url: $url, owners: [$owner]}'
}

# slack NAME [JQ-OBJECT [JQ-OPTION...]]: steers the fake.
slack() {
	control "$SLACK" "$1" "$(jq -cn "${@:3}" "${2:-{\}}")"
}

# sl_say TEXT [JQ-OBJECT]: prints the message's ts, as JSON.
sl_say() {
	slack say "{\$text} + ${2:-{\}}" --arg text "$1" | jq .ts
}

# sl_messages PATTERN [COUNT]: waits for the bot to post that, and prints the matches as JSON.
sl_messages() {
	local heard
	heard=$(slack messages "{\$match, count: ${2:-1}}" --arg match "$1") ||
		{ echo "never heard $1: $heard" >&2 && return 1; }
	echo "$heard"
}

# sl_calls METHOD [COUNT]: waits for that many, and prints them as JSON.
sl_calls() {
	slack calls "{method: \"$1\", count: ${2:-0}}"
}
