load lib/common
load lib/telegram

send() {
	jq -cRs '{channel: "telegram", message: .}' | claw-send
}

@test "grammY finds that the fake takes and refuses what Telegram does" {
	start_telegram
	say hi '{chat: -100}'
	run -0 node "$TESTS/clients/grammy-sending.mjs" "$TELEGRAM" "$TOKEN"
	same "$(grep ': ok$' <<<"$output" | cut -d: -f1 | paste -sd ' ')" \
		'entity topic button eyes edit delete document'
	same "$(grep -c 'Bad Request' <<<"$output")" 11
}

@test "claw-format prints the parts that claw-send sends, and Telegram takes them" {
	start_telegram
	configure '.channels.telegram.chunk_limit = 500'
	for n in {1..12}; do
		printf '## Step %s 😀\n\n- **Run `make`** as in [the *guide*](https://example.org/%s)\n' "$n" "$n"
		printf '  > See [main](src/main.c), Vec<String>\n\n```sh\nmake -j2\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n'
	done >answer.md
	send <answer.md
	same "$(telegram messages | jq -c '.[] | {text, entities}')" \
		"$(claw-format --channel telegram <answer.md | jq -c '{text, entities}')"
	calls sendMessage | satisfies 'length > 2 and all(.status == 200 and (.params.text | length) <= 500)'
}

@test "refused markup goes as plain text with its addresses, but a rate limit changes nothing" {
	start_telegram
	telegram fault '{"method": "sendMessage", "status": 400, "description": "ENTITIES_TOO_LONG"}'
	send <<<'**See** [this](https://example.org/a).'
	telegram fault '{"method": "sendMessage", "status": 429}'
	send <<<'**Bold**'
	same "$(telegram messages | jq -c 'map([.text, .entities[].type])')" \
		'[["See this (https://example.org/a)."],["Bold","bold"]]'
}

@test "a megabyte of brackets holds up no other chat" {
	start_telegram
	say hi '{sender: 2002}'
	python3 -c 'print("[ (](*a **a > " * 75000)' >answer.md
	{
		jq -cRs '{channel: "telegram", message: .}' answer.md
		record telegram quick '{chatId: 2002}'
	} >replies
	claw-send <replies
	telegram messages | satisfies 'length == 3 and .[-1].file.name == "answer.md"'
	same "$(claw-format <answer.md | jq -j .text | tr -d ' ' | cksum)" "$(tr -d ' \n' <answer.md | cksum)"
}

@test "a reply that two senders died with goes without being parsed" {
	start_telegram
	record telegram '**raw**' '{id: "a", delivery: {suspect: true}}' | claw-send
	same "$(posted)" '**raw**'
}

@test "claw-format reads files as people save them, and names a mistake" {
	same "$(printf '\xef\xbb\xbf# Hi\r\n\r\na\xffb\r\n' | claw-format -c Discord)" '{"text":"**Hi**\n\na�b"}'
	same "$(echo '*a*' | claw-format --literal -c discord)" '{"text":"\\*a\\*"}'
	same "$(claw-format </dev/null)" ''
	run -64 claw-format --channel irc </dev/null
	contains "$output" 'telegram discord whatsapp'
	run -65 claw-format < <(head -c 9000000 /dev/zero)
	contains "$output" '8 MiB'
}
