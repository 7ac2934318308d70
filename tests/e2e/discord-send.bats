load lib/common
load lib/discord

setup() {
	common_setup
	start_discord
	here="chatId: \"$DC_CHANNEL\""
}

@test "a reply with no chat goes to the owner, and its text pings nobody" {
	{ record discord "@everyone <@$DC_OWNER>" && record discord again; } | claw-send
	dc_messages '' 2 | satisfies --arg chat "$DC_OWNER_CHAT" 'all(.chat == $chat and (.pings | not))'
	same "$(dc_calls createDM | jq length)" 1
}

@test "a part whose answer was lost is not posted twice" {
	discord fault '{"method": "createMessage", "skip": 1, "reset": "after"}'
	record discord "$(seq -s ' ' 1200)" | claw-send
	same "$(dc_hear '' | xargs)" "$(seq -s ' ' 1200)"
	dc_calls createMessage | satisfies 'length == 4 and .[1].params.nonce == .[2].params.nonce'
}

@test "a long code block keeps its fences in each part" {
	record discord "$(echo '```c' && seq 1000 && echo '```')" | claw-send
	dc_messages '' 2 | satisfies 'all(.text | test("\\A```c\n[0-9\n]+```\\s*\\z"))'
}

@test "the headers' budget is kept, so no call is refused" {
	discord budget '{"method": "createMessage", "calls": 2, "seconds": 0.5}'
	for n in 1 2 3 4 5; do record discord $n; done | claw-send
	same "$(dc_hear '' | xargs)" '1 2 3 4 5'
	dc_calls createMessage | satisfies 'all(.status == 200)'
}

@test "a 429 is waited out, and a global one in every chat" {
	discord fault '{"method": "createMessage", "status": 429, "retry_after": 1.5, "global": true}'
	spawn send /dev/null /dev/null claw-send -q
	record discord first "{$here}" | claw-queue put outgoing/discord
	eventually logged 'rate limit'
	record discord second | claw-queue put outgoing/discord
	dc_hear '' 2
	discord calls | satisfies '.[1].at - .[0].at >= 1.5'
}

@test "a rate limit on progress does not delay the answer" {
	discord fault '{"method": "typing", "status": 429, "retry_after": 600}'
	mkdir -p "$QUEUE/outgoing/discord/new"
	record discord '' "{$here, kind: \"progress\"}" >"$QUEUE/outgoing/discord/new/progress-1.json"
	spawn send /dev/null /dev/null claw-send -q
	eventually logged 'cannot show progress'
	record discord answer "{$here}" | claw-queue put outgoing/discord
	dc_hear answer
}

@test "where it may not reply to a message, it posts" {
	discord deny_history "{\"chat\": \"$DC_CHANNEL\"}"
	record discord answer "{$here, group: true, messageId: \"5\"}" | claw-send
	dc_hear answer
	dc_calls createMessage | satisfies 'map(.status) == [400, 200]'
}

@test "buttons are laid out as Discord demands" {
	record discord pick '{buttons: [(range(7), 0) | {label: ("x" * 90), data: "/resume \(.)"}]}' |
		claw-send
	dc_messages pick | satisfies '.[0].buttons | length == 7'
}

@test "a chat id that is no number, and a closed chat, fail with their reasons" {
	discord block "{\"chat\": \"$DC_CHANNEL\"}"
	run -69 claw-send <<<"$(record discord one '{chatId: "1/../../users"}' &&
		record discord two "{$here}")"
	contains "$output" 'a Discord id is a number'
	contains "$output" 'Cannot send messages to this user'
}

@test "a file over the limit is explained, and its caption is kept" {
	head -c $((10 * 1024 * 1024 + 1)) /dev/zero >big.bin
	record discord 'the dump' "{files: [{path: \"$PWD/big.bin\"}]}" | claw-send || true
	dc_hear 'the dump'
	dc_hear 'could not be sent: 413'
}

@test "a waiting message is marked, and a preview is quiet, edited within its budget and deleted" {
	discord budget '{"method": "editMessage", "calls": 1, "seconds": 2}'
	use_command "until [ -e $PWD/go ]; do echo @everyone; sleep 0.1; done; echo finished"
	claw start
	dc_connected
	dc_say first && dc_say second
	dc_calls react 1 | satisfies '.[0].status == 204'
	dc_calls editMessage 2 | satisfies 'all(.status == 200)'
	discord messages '{"match": "everyone", "progress": true}' | satisfies '.[0] | .flags == 4100 and (.pings | not)'
	touch go
	dc_hear finished 2
	dc_calls deleteMessage 1 | satisfies '.[0].status == 204'
	dc_calls unreact 1 | satisfies '.[0].status == 204'
	not logged 'budget is spent'
}
