load lib/common
load lib/clock
load lib/telegram

setup() {
	common_setup
	start_telegram
}

to() {
	record telegram "$2" "{chatId: \"$1\"}"
}

three_parts() {
	python3 -c 'print("\n\n".join(letter * 3000 for letter in "abc"))'
}

initials() {
	telegram messages | jq -j '.[].text[:1]'
}

@test "a record with no chat goes to the owner" {
	echo '{"channel":"telegram","message":"hello","sender":"x","timestamp":1}' | claw-send
	same "$(telegram messages | jq -c 'map([.chat, .text])')" '[["1001","hello"]]'
}

@test "a chat's replies keep their order through faults" {
	telegram fault '{"method": "sendMessage", "status": 500, "skip": 3}'
	telegram fault '{"method": "sendMessage", "status": 502, "skip": 5}'
	telegram fault '{"method": "sendMessage", "reset": "before", "skip": 7}'
	seq 30 | jq -c '{channel: "telegram", chatId: 1001, message: "n\(.)"}' | claw-send
	same "$(posted)" "$(seq -f n%g 30)"
}

@test "a long answer is split in Telegram's units, and nothing is cut off" {
	for start in '' a; do
		text=$start$(python3 -c 'print("\U0001F600" * 5000)')
		to 1001 "$text" | claw-send
		all+=$text
	done
	same "$(telegram messages | jq -j '.[].text')" "$all"
	telegram messages | satisfies 'all(.text | length <= 2049)'
}

@test "a part whose fate is unknown is sent again alone" {
	telegram fault '{"method": "sendMessage", "reset": "after", "skip": 1}'
	to 1001 "$(three_parts)" | claw-send
	same "$(initials)" abbc
	logged 'may have arrived'
}

@test "a text whose answers are all lost is posted four times, and the chat goes on" {
	telegram fault '{"method": "sendMessage", "reset": "after", "times": 4}'
	run -69 claw-send < <(to 1001 first && to 1001 second)
	same "$(posted | grep -x 'first\|second' | head -n 5 | xargs)" 'first first first first second'
}

@test "a sender killed between parts goes on from there" {
	telegram fault '{"method": "sendMessage", "hang": true, "skip": 2}'
	to 1001 "$(three_parts)" | claw-queue put outgoing
	spawn send /dev/null /dev/null claw-send -q
	calls sendMessage 3
	kill -9 "${PID[send]}"
	wait "${PID[send]}" || true
	claw-send -q --once
	same "$(initials)" abc
}

@test "retry_after is obeyed, even across a restart, and holds up no other chat" {
	say hi '{sender: 2002}'
	telegram fault '{"method": "sendMessage", "only": {"chat_id": "1001"}, "status": 429, "retry_after": 600}'
	{ to 1001 slow && to 2002 quick; } | claw-queue put outgoing
	spawn send /dev/null /dev/null claw-send -q
	hear quick
	eventually grep -rq notBefore "$QUEUE/outgoing/telegram/cur"
	eventually holds 1 "$QUEUE/outgoing"
	kill -9 "${PID[send]}"
	set_clock 596
	spawn send /dev/null /dev/null claw-send -q
	hear slow
	calls sendMessage | satisfies 'map(select(.params.chat_id == "1001")) |
		map(.status) == [429, 200] and .[1].at - .[0].at > 3.9'
	same "$(posted | paste -sd ' ')" 'quick slow'
}

@test "what can never be sent is set aside, and the owner hears of it once" {
	say hi '{sender: 2002}'
	telegram block '{"chat": 2002}'
	{ to 2002 doomed && to 1001 fine; } >input
	run -69 claw-send <input
	contains "$(jq -r .failure.reason "$QUEUE"/failed/*)" 'bot was blocked'
	contains "$(hear 'could not be delivered')" doomed
	claw-send </dev/null
	same "$(telegram messages | jq length)" 2
}

@test "an alert that cannot be sent raises no other" {
	telegram block '{"chat": 1001}'
	run -69 claw-send <<<"$(to 1001 doomed)"
	same "$(calls sendMessage | jq length)" 2
}

@test "a failed reply can be retried" {
	run -69 claw-send <<<"$(to 2002 'knock knock')"
	say hi '{sender: 2002}'
	claw-queue retry "$(claw-queue list --json failed | jq -r .record.id)"
	claw-send -q --once
	same "$(telegram messages '{"chat": "2002"}' | jq -r '.[].text')" 'knock knock'
	holds 0 "$QUEUE/failed"
}

@test "with the network dead a pipeline gives up for now, and the next one delivers" {
	configure '.channels.telegram.api_url = "http://127.0.0.1:1"'
	run -75 claw-send <<<"$(to 1001 delayed)"
	configure --arg url "$TELEGRAM" '.channels.telegram.api_url = $url'
	claw-send </dev/null
	same "$(posted)" delayed
}

@test "a reply for the terminal is printed, and one for another channel is queued for it" {
	same "$({ record cli shown && record irc queued; } | claw-send)" shown
	same "$(claw-queue take outgoing/irc | jq -r .message)" queued
}

@test "a reply goes to its message and its topic, but General is not named" {
	say hi '{chat: -100}'
	{
		record telegram "$(three_parts)" '{chatId: -100, threadId: 7, messageId: 1}'
		record telegram general '{chatId: -100, threadId: 1, messageId: 999}'
		record telegram custom '{chatId: -100, messageId: "not-a-number"}'
	} | claw-send
	same "$(telegram messages | jq -c 'map([.thread, .reply_to])')" \
		'[[7,1],[7,null],[7,null],[null,999],[null,null]]'
}

@test "a reply follows a group that has become a supergroup, and so does its access" {
	configure '.channels.telegram.groups = ["-100"]'
	telegram move '{"chat": -100, "to": -1009999999999}'
	to -100 moved | claw-send
	same "$(telegram messages | jq -r '.[].chat')" -1009999999999
	logged 'group -100 is now -1009999999999'
}

@test "buttons go under the last part" {
	record telegram "$(three_parts)" \
		'{buttons: [{"label": "Yes", data: "/a 1"}, {"label": "No", data: "/a 2"}]}' | claw-send
	same "$(telegram messages | jq -c 'map([.buttons[] | .text, .callback_data])')" \
		'[[],[],["Yes","/a 1","No","/a 2"]]'
}

@test "buttons that cannot be shown are listed, and a question's are numbered" {
	long=/$(printf 'x%.0s' {1..64})
	buttons="buttons: [{\"label\": \"*a*\", data: \"/a\"}, {\"label\": \"b\", data: \"$long\"}]"
	{ record telegram Pick "{$buttons}" && record telegram Well "{$buttons, question: true}"; } | claw-send
	same "$(posted)" "Pick

*a*: /a
b: $long
Well

1. *a*
2. b"
}

@test "two chats on two channels are never confused" {
	say hi '{sender: 5550001}'
	{ to 5550001 mine && record irc theirs '{chatId: 5550001}' && to 5550001 again; } | claw-send
	same "$(posted | paste -sd ' ')" 'mine again'
}

@test "a burst is delivered whole and in order within Telegram's budgets" {
	telegram budgets
	telegram fault '{"method": "sendMessage", "status": 429, "skip": 3}' # for a sender too slow to spend them
	seq 7 | jq -c '{channel: "telegram", message: "n\(.)"}' | claw-send
	same "$(posted)" "$(seq -f n%g 7)"
	calls sendMessage | satisfies 'any(.status == 429) and length < 12'
}

@test "over TLS with HTTP/2 on offer, and only with a certificate that is trusted" {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=fake -days 2 \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out trusted.pem 2>/dev/null
	cat key.pem trusted.pem >server.pem
	start_telegram --certificate server.pem
	record telegram secret "{files: [{path: \"$PWD/trusted.pem\"}]}" | claw-queue put outgoing
	spawn send /dev/null /dev/null claw-send -q
	eventually logged certificate
	kill "${PID[send]}"
	wait "${PID[send]}"
	same "$(posted)" ''
	to 1001 second | SSL_CERT_FILE=trusted.pem claw-send
	same "$(posted | paste -sd ' ')" 'secret second'
}
