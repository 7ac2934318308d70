# Delivery to Slack, and its set-up, against the fake.
load lib/common
load lib/slack

setup() {
	common_setup
	start_slack
}

# deliver MESSAGE [JQ-OBJECT]
deliver() {
	record slack "$@" | claw-send
}

@test "Markdown is Slack's rich text" {
	deliver $'**a _b_** [c](https://c.example) (https://d.example/x).\n\n> `e`\n\n```sh\nf *g*\n```\n\nh'
	same "$(sl_messages '' | jq -c '.[0].blocks[0].elements[] | [.type[10:], .language // empty,
		(.elements[] | [.text // empty, .url // empty, (.style // {} | keys[])] | join("|"))]')" \
		'["section","a |bold","b|bold|italic"," ","c|https://c.example"," (","https://d.example/x",").\n\n"]
["quote","e|code"]
["section","\n"]
["preformatted","sh","f *g*"]
["section","\nh"]'
}

@test "the model's text rings nobody, and is whole if Slack refuses its styles" {
	text='<!channel> <@U0000042> <!subteam^S1> @here &amp;lt;'
	deliver "$text"
	slack fault '{method: "chat.postMessage", status: 200, description: "invalid_blocks"}'
	deliver "$text [x](https://x.example)"
	same "$(sl_messages '' | jq -c 'map(.rings[])')" '[]'
	same "$(sl_messages '' | jq -r '.[].text')" "$text"$'\n'"$text x"$'\nhttps://x.example'
}

@test "an answer thick with styles and links stays within Slack's limit on blocks" {
	deliver "$(for n in $(seq 100); do printf '**_~~`%s`~~_** [%s](https://x.example/%0100d)\n\n' "$n" "$n" 0; done)"
	sl_messages '' | satisfies 'all(.blocks != []) and (map(.text) | join("\n\n")) == ([range(1; 101) | "\(.) \(.)"] | join("\n\n"))'
}

@test "text, buttons and a file go to their thread" {
	ts=$(sl_say hello "{chat: \"$SL_CHANNEL\"}")
	printf pear >'a b.txt'
	deliver 'Pick' "{chatId: \"$SL_CHANNEL\", threadId: $ts, files: [{path: \"$PWD/a b.txt\"}],
		buttons: [{label: (\"x\" * 90), data: \"/new\"}, {label: \"Again\", data: \"/new\"}]}"
	same "$(sl_messages '' | jq -c 'map([.thread, (.buttons | length), .files[0].name, .files[0].data])')" \
		"[[$ts,2,null,null],[$ts,0,\"a b.txt\",\"pear\"]]"
	same "$(sl_calls upload | jq -r '.[].params.token')" ''
}

@test "an upload that is cut off is begun again, and an empty file gets a notice" {
	printf pear >full && : >empty
	slack fault '{method: "upload", reset: "after"}'
	deliver '' "{files: [{path: \"$PWD/full\"}, {path: \"$PWD/empty\"}]}"
	same "$(sl_messages '' | jq -c 'map(.files[0].data // .text)')" \
		'["pear","The file empty could not be sent: Slack takes no empty file."]'
}

@test "a rate limit is waited out, a passing fault is retried, and a refusal with HTTP 200 is a failure" {
	slack fault '{method: "chat.postMessage", status: 429, retry_after: 1}'
	slack fault '{method: "chat.postMessage", status: 200, description: "service_unavailable", times: 3}'
	deliver hello
	sl_calls chat.postMessage | satisfies 'length == 5 and .[1].at - .[0].at >= 1'
	run -69 deliver lost '{chatId: "C0000404"}'
	grep -rq channel_not_found "$QUEUE/failed"
}

@test "a fork's topic is a new thread" {
	record slack '' "{chatId: \"$SL_CHANNEL\", threadId: \"1.000001\"}" |
		"$BUILD/libexec/claw/channels/slack/new-topic" spike >topic
	same "$(jq .threadId topic)" "$(sl_messages spike | jq '.[0].id')"
}

@test "setup gives a link that holds the app's manifest, and takes two tokens" {
	configure 'del(.channels.slack.bot_token, .channels.slack.app_token)'
	echo "$SL_BOT_TOKEN" >bot && echo "$SL_APP_TOKEN" >app
	run -78 claw setup --channels slack --token-file slack=app --token-file slack=bot --no-start
	contains "$output" 'must be the app'"'"'s Bot User OAuth Token'
	run -0 claw setup --channels slack --token-file slack=bot --token-file slack=app --no-start
	contains "$output" 'slack knows the bot as @claw'
	not contains "$output" lacks
	sed -n 's/.*manifest_json=//p' <<<"$output" |
		python3 -c 'import urllib.parse; print(urllib.parse.unquote(input()))' | satisfies .settings.socket_mode_enabled
	same "$(claw config get channels.slack.app_token)" "$SL_APP_TOKEN"

	slack revoke '{scope: "files:write"}'
	run -1 claw doctor
	contains "$output" 'the Slack app lacks files:write'
}

@test "an id may be typed in lower case, and a name in its place is refused" {
	claw config set channels.slack.owners "${SL_OWNER,,}"
	deliver hello
	same "$(sl_messages hello | jq -r '.[0].chat')" "$SL_OWNER_CHAT"
	run ! claw config set channels.slack.groups general
	contains "$output" "is not a channel's id"
}

@test "doctor has a line of its own for each of the two tokens" {
	run claw doctor
	same "$(grep '^ok  *slack' <<<"$output")" $'ok    slack knows the bot as @claw\nok    slack accepts the app_token'
}
