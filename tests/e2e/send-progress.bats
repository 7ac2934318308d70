load lib/common
load lib/schedule
load lib/telegram

GROUP='{chatId: -100, group: true}'

setup() {
	common_setup
	start_telegram
	say hi
	say hi '{chat: -100}'
	spawn send /dev/null /dev/null claw-send -q
	ROUTE='{chatId: 1001}'
}

# progress TEXT [JQ-OBJECT]: as the runner leaves it in the queue.
progress() {
	record telegram "$1" "$ROUTE + {kind: \"progress\", inReplyTo: \"m1\", messageId: 1} + ${2:-{\}}" >draft
	mkdir -p "$QUEUE/outgoing/telegram/new"
	mv draft "$QUEUE/outgoing/telegram/new/progress-$RANDOM.json"
}

answer() {
	record telegram "$1" "$ROUTE + {id: \"re-1\", inReplyTo: \"m1\", messageId: 1}" |
		claw-queue put outgoing
}

# stream_until COMMAND...: a turn whose answer grows all the while.
stream_until() {
	local deadline=$((SECONDS + 40))
	until "$@" >/dev/null 2>&1; do
		[ $SECONDS -lt $deadline ]
		WORDS+='word '
		progress "$WORDS"
		sleep 0.2
	done
}

called() {
	[ "$(calls "$1" | jq length)" -ge "$2" ]
}

methods() {
	telegram calls | jq -r 'map(.method) | unique | join(" ")'
}

# on_screen: the progress messages too.
on_screen() {
	telegram messages '{"progress": true}'
}

forgotten() {
	same "$(ls "$CLAW_HOME/state/previews")" ''
}

shows() {
	same "$(on_screen | jq -r '.[].text | split("\n")[0]')" "$1"
}

@test "a fast turn shows typing and no preview, even if its progress comes late" {
	kill "${PID[send]}"
	mkfifo input
	spawn piped input /dev/null claw-send
	exec 7>input
	late=$(record telegram early '{chatId: 1001, kind: "progress", inReplyTo: "m1"}')
	final=$(record telegram final '{chatId: 1001, id: "re-1", inReplyTo: "m1"}')
	printf '%s\n' "$late" "$final" "$late" >turn
	cat turn >&7 # in one write
	hear final
	record telegram slow '{chatId: 1001, kind: "progress", inReplyTo: "m2"}' >&7
	same "$(calls sendProgress 1 | jq -r '.[0].params.text')" $'slow\n\nWorking for 0 s'
	called sendChatAction 1
}

@test "a private chat's one message keeps its button through edits, and typing lasts" {
	telegram budgets
	progress 'So **far**' '{activity: "Bash: ls *.c *.h", threadId: 7, buttons: [{label: "Stop", data: "/abort 1"}]}'
	same "$(calls sendProgress 1 | jq -c '.[0].params | [.text, .message_thread_id]')" \
		'["So far\n\n· Bash: ls *.c *.h\nWorking for 0 s",7]'
	stream_until called sendChatAction 3
	on_screen | satisfies 'length == 1 and (.[0] | (.text | startswith("word")) and .buttons[0].text == "Stop")'
	answer final
	eventually shows final
	telegram calls | satisfies 'all(.status == 200)'
}

@test "a long to-do list is shown around the work in hand" {
	progress '' '{elapsed: 200000, steps: ["a", "b"], todo: [range(20) |
		{text: "\(.)", status: (if . < 5 then "completed" elif . == 5 then "in_progress" else "pending" end)}]}'
	same "$(calls sendProgress 1 | jq -r '.[0].params.text' | paste -sd '|')" \
		'✓ 4 more|✓ 4|→ 5|○ 6|○ 7|○ 8|○ 9|○ 10|… 9 more||· a|· b|Working for 3 min'
}

@test "a message that cannot be deleted says that its turn has ended" {
	telegram fault '{"method": "deleteMessage", "status": 400}'
	progress partial '{buttons: [{label: "Stop", data: "/abort 1"}]}'
	calls sendProgress 1
	answer final
	eventually shows $'This turn has ended.\nfinal'
	on_screen | satisfies 'all(.buttons == [])'
}

@test "a group gets one quiet message, which is edited, and deleted after the answer" {
	ROUTE=$GROUP
	telegram budgets
	stream_until called editMessageText 1
	on_screen | satisfies 'length == 1 and .[0].quiet'
	answer final
	eventually shows final
	telegram calls | satisfies 'all(.status == 200) and
		(map(.method) - ["sendChatAction"])[-1] == "deleteMessage"'
	eventually forgotten
}

@test "a rate limit on a preview silences the chat for its time, and the answer arrives once" {
	telegram fault '{"method": "editMessageText", "status": 429, "retry_after": 5}'
	stream_until called editMessageText 1
	eventually logged 'Too Many Requests'
	progress more
	answer 'the **whole** answer'
	hear whole
	telegram calls | satisfies '(map(.status) | index(429)) as $i |
		(.[$i + 1:] | map(select(.method != "sendChatAction"))) as $later |
		($later | map(select(.method == "sendMessage")) | length == 1) and $later[0].at - .[$i].at >= 5'
}

@test "a rate limit on typing or a reaction holds up only more of the same" {
	telegram fault '{"method": "sendChatAction", "status": 429, "retry_after": 600}'
	telegram fault '{"method": "setMessageReaction", "status": 429, "retry_after": 600}'
	progress '' '{waiting: true, inReplyTo: "m0"}'
	eventually logged 'm0: cannot show progress'
	progress working
	eventually logged 'm1: cannot show progress'
	progress '' '{waiting: true, inReplyTo: "m2"}'
	progress other '{inReplyTo: "m3"}'
	calls sendProgress 2
	answer final
	hear final
	same "$(telegram calls | jq -c 'map(select(.method | test("ction")).status)')" '[429,429]'
}

@test "the topics of a chat share its allowance of typing" {
	telegram budgets
	eventually test -d "$QUEUE/outgoing/telegram/new"
	kill -STOP "${PID[send]}" # or the first topics could spend one allowance before the last come
	for topic in {2..25}; do
		progress working "{threadId: $topic, inReplyTo: \"m$topic\"}"
	done
	kill -CONT "${PID[send]}"
	calls sendProgress 2
	telegram calls | satisfies 'all(.status == 200)'
	calls sendChatAction 4
	telegram calls | satisfies 'map(.method) | .[:indices("sendProgress")[1]] | indices("sendChatAction") | length <= 4'
}

@test "a preview that is slow to post holds up no answer, and is still deleted" {
	ROUTE=$GROUP
	telegram fault '{"method": "sendProgress", "stall": true}'
	stream_until called sendProgress 1
	answer final
	hear final
	telegram heal
	same "$(calls deleteMessage 1 | jq '.[0].params.message_id')" 4
	eventually shows final
}

@test "a turn that ends in silence leaves no preview, and then the sender sleeps" {
	ROUTE=$GROUP
	progress partial
	eventually shows partial
	calls deleteMessage 1
	eventually shows ''
	[ -r "/proc/${PID[send]}/status" ] || return 0
	eventually forgotten
	eventually stays_asleep "${PID[send]}" 5 # longer than any timer of a preview
}

@test "a sender that is stopped deletes its preview, and one that is killed leaves that to the next" {
	ROUTE=$GROUP
	progress first
	eventually shows first
	kill "${PID[send]}"
	wait "${PID[send]}"
	shows ''

	spawn send /dev/null /dev/null claw-send -q
	progress second
	eventually grep -rq preview "$CLAW_HOME/state/previews"
	claw-send </dev/null
	shows second
	kill -9 "${PID[send]}"
	eventually gone "${PID[send]}"
	claw-send -q --once
	shows ''
}

@test "a message that has to wait gets a reaction and nothing else, until it is answered" {
	progress '' '{waiting: true}'
	calls setMessageReaction 1 | satisfies '.[0].params.message_id == 1'
	answer final
	hear final
	same "$(calls setMessageReaction 2 | jq -c 'map(.params.reaction | length)')" '[1,0]'
	same "$(methods)" 'sendMessage setMessageReaction'
	telegram calls | satisfies 'all(.status == 200)'
}

@test "the end of a long answer is previewed rightly, though it begins inside a code block" {
	progress $'x = 1\n```\n\nAll **done**' '{offset: 12000}'
	same "$(calls sendProgress 1 | jq -c '.[0].params | [.text, .entities[].type]')" \
		'["x = 1\n\nAll done\n\nWorking for 0 s","pre","bold","italic"]'
}
