# A platform that is out of reach only delays replies, alerts and downloads.
load lib/common
load lib/telegram
load lib/intake

setup() {
	common_setup
	start_telegram
}

# break_method METHOD JQ-OBJECT: until the fake is healed.
break_method() {
	steer fault "{method: \"$1\", times: 1000000} + $2"
}

calls_reach() {
	[ "$(telegram calls | jq length)" -ge "$1" ]
}

@test "connections that close unanswered only delay a reply, and it is not sent blindly meanwhile" {
	break_method sendMessage '{reset: "before"}'
	break_method sendChatAction '{reset: "before"}'
	record telegram patient | claw-queue put outgoing
	spawn send /dev/null /dev/null claw-send -q
	eventually calls_reach 8
	kill "${PID[send]}"
	wait "${PID[send]}"
	holds 0 "$QUEUE/failed"
	same "$(calls sendMessage | jq length)" 3
	telegram heal
	claw-send -q --once
	same "$(posted)" patient
}

@test "a reply goes as soon as the platform answers the probe" {
	break_method sendMessage '{status: 502}'
	break_method sendChatAction '{status: 502}'
	spawn send <(record telegram patient) /dev/null claw-send
	calls sendChatAction 1
	telegram heal
	wait "${PID[send]}"
	same "$(posted)" patient
}

@test "an alert that the owner's chat refused is sent once that chat takes a message again" {
	break_method sendMessage '{status: 403, description: "Forbidden: bot was blocked by the user"}'
	run -69 claw-send <<<"$(record telegram doomed)"
	telegram heal
	record telegram back | claw-send
	contains "$(hear 'could not be delivered' 0)" doomed
	record telegram again | claw-send
	same "$(telegram messages | jq length)" 3
	same "$(jq -r .message "$QUEUE"/failed/*)" doomed
}

@test "a queued message for the owner waits while the settings name none" {
	configure 'del(.channels.telegram.owners)'
	record telegram waiting | claw-queue put outgoing
	spawn send /dev/null /dev/null claw-send -q
	eventually logged 'no owner yet'
	configure '.channels.telegram.owners = ["1001"]'
	hear waiting
}

@test "replies to more chats than there are descriptors wait their turn, and keep their files" {
	echo plum >notes.txt
	telegram burst "$(jq -n '{messages: [range(300) | {text: "hi", sender: (5000 + .)}]}')" >/dev/null
	break_method sendDocument '{delay: 0.5}'
	jq -cn --arg path "$PWD/notes.txt" \
		'range(300) | {channel: "telegram", chatId: (5000 + .), message: "here", files: [{$path}]}' |
		claw-queue put outgoing >/dev/null
	(ulimit -n 256 && claw-send -q --once)
	same "$(calls sendDocument | jq length) $(calls sendMessage | jq length)" '300 0'
	not logged 'trying again'
}

@test "a download outlasts an outage, its sender hears of the delay, and other chats go on" {
	configure '.channels.telegram.allow = ["2", "3", "4", "5", "6"]'
	break_method download '{reset: "before", times: 72}'
	for guest in 2 3 4 5; do
		for name in a b c; do
			document $name "{sender: $guest}"
		done
	done
	receive
	got 'map(select(.message | test("has not arrived yet"))) | length' 12
	calls download 72
	document fresh '{sender: 6}'
	got 'map(.files[]?.name)' '["fresh"]'
	kill_receiver
	receive
	got 'map(.files[]?.name) | length >= 12' true
	not grep -q 'was not received' records
}

@test "/abort while a download waits to retry leaves another download whole" {
	configure '.channels.telegram.allow = ["2"]'
	break_method getFile '{status: 502, only: {file_id: "file1"}}'
	document flaky
	receive
	calls getFile 3
	eventually no_files_left
	document slow '{sender: 2}' '{stalled: true}'
	calls download 1
	say /abort
	got 'map(.message | select(test("not arrived yet") | not)[:7])' '["/abort","Stopped"]'
	telegram release
	got 'map(.files[]?.size)' '[13]'
	same "$(calls download | jq length)" 1
}

@test "the marks on many waiting messages do not use up the descriptors" {
	telegram burst "$(jq -n '{messages: [range(300) | {text: "hi", sender: (5000 + .)}]}')" >/dev/null
	break_method setMessageReaction '{delay: 0.3}'
	jq -cn 'range(300) | {channel: "telegram", chatId: (5000 + .), kind: "progress", waiting: true,
		messageId: 1, inReplyTo: "m\(.)", message: ""}' >marks
	mkfifo open
	spawn send open /dev/null bash -c 'ulimit -n 256 && exec claw-send'
	exec 7>open
	cat marks >&7
	calls setMessageReaction 500 >/dev/null
	not grep -m 1 'Too many open files' send.err
}
