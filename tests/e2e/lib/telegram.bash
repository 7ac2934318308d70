# A fake Telegram, and settings that point at it. The owner is 1001.
TOKEN=4242:first-token-for-the-fake

start_telegram() {
	serve telegram python3 -m telegram "$@"
	TELEGRAM=$ADDRESS
	configure --arg url "$TELEGRAM" --arg token "$TOKEN" \
		'.channels.telegram += {bot_token: $token, api_url: $url, owners: ["1001"]}'
}

telegram() {
	control "$TELEGRAM" "$@"
}

# say TEXT [JQ-OBJECT]
say() {
	telegram say "$(jq -cn --arg text "$1" "{\$text} + ${2:-{\}}")" >/dev/null
}

# in_topic ID TEXT
in_topic() {
	say "$2" "{message_thread_id: $1, is_topic_message: true}"
}

# hear PATTERN [COUNT]: waits for the bot to post that, and prints each text that matches.
hear() {
	local heard
	heard=$(telegram messages "$(jq -cn --arg match "$1" "{\$match, count: ${2:-1}}")") ||
		{ echo "never heard $1: $heard" >&2 && return 1; }
	jq -r '.[].text' <<<"$heard"
}

# asked PATTERN [COUNT]: likewise, and waits until that question can be answered in words.
asked() {
	hear "$@" && eventually questions_sent
}

# All that the bot has posted so far.
posted() {
	hear '' 0
}

# calls METHOD [COUNT]: waits for that many, and prints them as JSON.
calls() {
	telegram calls "{\"method\": \"$1\", \"count\": ${2:-0}}"
}

all_confirmed() {
	same "$(telegram pending '{"at_most": 0}')" 0
}
