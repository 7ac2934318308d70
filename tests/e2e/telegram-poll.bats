load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
}

receive() {
	spawn recv /dev/null records claw-tg-recv
}

received() {
	same "$(jq -r .message records | paste -sd ' ')" "$1"
}

@test "grammY works against the fake, which refuses what Telegram refuses" {
	spawn grammy /dev/null /dev/null node "$TESTS/clients/grammy.mjs" "$TELEGRAM" "$TOKEN"
	say hello
	hear '^grammY heard hello$'
	say /long
	hear 'message is too long'
}

@test "a message becomes a record, with every id a string" {
	configure '.channels.telegram.owners += [4503599627370495]'
	say 'price is $(echo 5) "ok"' '{sender: "4503599627370495"}'
	receive
	eventually received 'price is $(echo 5) "ok"'
	same "$(jq -c '[.channel, .chatId, .messageId, .sender, .senderId]' records)" \
		'["telegram","4503599627370495","1","Ann","4503599627370495"]'
}

@test "what was sent while it was down comes in order, over kept connections" {
	say one && say two
	receive
	eventually received 'one two'
	say three
	eventually received 'one two three'
	all_confirmed
	# The menu may borrow the first.
	calls getUpdates 3 | satisfies '[.[].port] | unique | length <= 2'
	calls getUpdates | satisfies 'all(.params.allowed_updates | index("callback_query"))'
}

@test "a stranger gets nothing and starts nothing" {
	claw start
	say hello '{sender: 666}'
	say /abort '{sender: 666}'
	say /retry '{sender: 666}'
	say 'as the group' '{chat: -5, sender_chat: {id: -5}}'
	say mine
	hear 'echo: mine'
	same "$(posted)" 'echo: mine'
	same "$(turns)" mine
	telegram calls | satisfies 'all(.params.chat_id | tostring != "666")'
	contains "$(claw logs telegram)" 666
}

@test "a channel with no owner says how to get one" {
	configure 'del(.channels.telegram.owners)'
	contains "$(claw status)" 'no owner yet'
}

@test "a poll that hangs is given up, and status shows the age of the last good one" {
	configure '.channels.telegram.poll_timeout = 1'
	receive
	eventually status_is '.channels.telegram.state == "ok"'
	telegram fault '{"method": "getUpdates", "hang": true, "times": -1}'
	eventually status_is '.channels.telegram | .running and .pollAge > 2'
	telegram heal
	say through
	eventually received through
	eventually status_is '.channels.telegram | .state == "ok" and .pollAge < 2'
}

@test "a second poller fails the lock, and harms nothing" {
	receive
	calls getUpdates 2
	run -75 claw-tg-recv
	contains "$output" 'already running'
	say still
	eventually received still
}

@test "a 409, a 500 and a page of HTML are outlasted" {
	telegram fault '{"method": "getMe", "status": 502}'
	telegram fault '{"method": "getUpdates", "status": 409, "description": "Conflict"}'
	telegram fault '{"method": "getUpdates", "status": 500}'
	telegram fault '{"method": "getUpdates", "reset": "after"}'
	say patient
	receive
	eventually received patient
}

@test "a lasting 409 shows in status" {
	telegram fault '{"method": "getUpdates", "status": 409, "description": "Conflict", "times": -1}'
	receive
	eventually status_is '.channels.telegram.state == "trouble"'
	contains "$(claw status)" 'another poller or a webhook holds the token'
}

@test "update ids that fall are still heard" {
	say high
	receive
	eventually received high
	all_confirmed
	telegram renumber '{"next_id": 7}'
	say low
	eventually received 'high low'
	say next
	eventually received 'high low next'
}

@test "a new token is picked up, although its bot numbers messages from 1 again" {
	claw start
	say 'old bot'
	hear 'old bot'
	all_confirmed # by a poll that stays open, so that no call meets a refusal
	asked_before=$(calls getMe | jq length)
	telegram token '{"token": "777:second-token-for-the-fake"}'
	configure '.channels.telegram.bot_token = "777:second-token-for-the-fake"'
	calls getMe $((asked_before + 1))
	say 'new bot'
	hear 'new bot'
}

@test "a refused token is exit 78, and appears in no log" {
	configure '.channels.telegram.bot_token = "1:a-wrong-but-secret-token"'
	run -78 claw-tg-recv
	contains "$output" 'refuses the token'
	nowhere secret-token "$CLAW_HOME/logs" "$CLAW_HOME/state" "$QUEUE"
}

@test "a token pasted into a message reaches no file and no agent" {
	claw start
	say "my token is $TOKEN"
	hear 'my token is'
	nowhere "$TOKEN" "$CLAW_HOME/logs" "$QUEUE" "$LEDGER"
}

@test "a stranger's backlog of the largest messages blocks nothing" {
	jq -n '{messages: [range(50) | {sender: 666, rich_message: {markdown: ("😀" * 32768)}}]}' |
		curl -sSf --data-binary @- "$TELEGRAM/_/burst" >/dev/null
	say after
	receive
	eventually received after
}

@test "a lone surrogate or a NUL blocks nothing" {
	telegram say '{"text": "half \ud83d an \u0000 emoji"}'
	say after
	receive
	eventually received 'half � an � emoji after'
}

@test "a message that is delivered again after its answer does not run again" {
	claw start
	message=$(telegram say '{"text": "once"}')
	hear 'echo: once'
	claw restart
	telegram update "{\"message\": $message}"
	say later
	hear 'echo: later'
	same "$(turns | paste -sd ' ')" 'once later'
}

@test "a full disk acknowledges nothing, and loses nothing once there is room" {
	mkdir "$QUEUE"
	mount -t tmpfs -o size=256k tmpfs "$QUEUE" || skip 'cannot mount a small disk'
	not cp /dev/zero "$QUEUE/ballast"
	say precious
	pipeline claw claw-tg-recv claw-run-agent claw-send
	eventually logged 'cannot store a message'
	calls getUpdates 3
	same "$(telegram pending)" 1
	rm "$QUEUE/ballast"
	hear 'echo: precious'
	all_confirmed
	umount -l "$QUEUE"
}
