load lib/common
load lib/telegram
load lib/intake

setup() {
	common_setup
	start_telegram
}

# album [JQ-OBJECT for each message]: three files, of which the last two are slow.
album() {
	steer file '{file_id: "a"}'
	steer file '{file_id: "b", stalled: true}'
	steer file '{file_id: "c", stalled: true}'
	telegram burst "$(jq -cn "{messages: [(\"a\", \"b\", \"c\") as \$id |
		{media_group_id: \"G\", document: {file_id: \$id, file_name: \$id}}]} |
		.messages[0].caption = \"these\" | ${1:-.}")" >album.json
}

# What is in queue/incoming becomes the file of records.
queued() {
	eventually queue_gives "$@"
}

queue_gives() {
	cat "$QUEUE"/incoming/new/*.json >records
	records_give "$@"
}

@test "a long paste is one message, and a command in between does not wait" {
	receive
	steer burst '{messages: [{text: ("a" * 4096, "/status", "b" * 4000, "/c\nd", "apart")}]}'
	got 'map(.message | gsub("a{4096}"; "A") | gsub("b{4000}"; "B"))' '["/status","AB\n/c\nd","apart"]'
	got '.[1] | [.messageId, .unfinished]' '["1",null]'
}

@test "a long message with no sequel goes by itself, and an ordinary one is never held" {
	receive
	say short
	got length 1
	[ ! -e "$QUEUE/held" ]
	say "$(printf 'a%.0s' {1..4096})"
	got 'map(.message | length)' '[5,4096]'
	eventually holds 0 "$QUEUE/held"
}

@test "an album is one message; its chat waits in order, and commands and other chats do not" {
	configure '.channels.telegram.owners += ["1002"]'
	album
	receive
	calls download 3
	say after
	say /status
	say elsewhere '{sender: 1002}'
	got 'map(.message)' '["/status","elsewhere"]'
	status_is '.queue.held == 4'
	run -75 claw-queue drop tg-4242-1001-1
	steer release '{}'
	got '.[2:] | map([.message, .files[]?.name])' '[["these","a","b","c"],["after"]]'
	document d '{media_group_id: "G"}'
	got '.[4] | [.message, .files[].name]' '["[This is a late part of the album that came before.]","d"]'
}

@test "in a group the parts follow the one that names the bot, and only from its sender" {
	configure '.channels.telegram.groups = ["-5"]'
	album '.messages[].chat = -5 | .messages[2].sender = 1002 | .messages[0] +=
		{caption: "@claw_bot these", caption_entities: [{type: "mention", offset: 0, length: 9}]}'
	steer release '{}'
	receive
	got 'map([.message, .files[].name])' '[["these","a","b"]]'
}

@test "in a group the parts before the one that names the bot come too" {
	configure '.channels.telegram.groups = ["-5"]'
	document other '{chat: -5, media_group_id: "F"}'
	album '.messages[].chat = -5 | .messages[2] +=
		{caption: "@claw_bot look", caption_entities: [{type: "mention", offset: 0, length: 9}]}'
	steer release '{}'
	receive
	got 'map([.message, .addressed, .files[].name])' '[["these\n\nlook",true,"a","b","c"]]'
}

@test "/abort ends its sender's downloads and transcriptions, and says so" {
	configure --arg line "touch '$PWD/listening'; sleep 600; : \$1" '.transcribe = $line'
	voice
	receive
	eventually test -e listening
	say /abort
	got 'map(.message[:7])' '["/abort","Stopped"]'
	album
	document d '{}' '{stalled: true}'
	document e '{}' '{stalled: true}'
	calls download 5
	say after
	say /abort
	got '.[2:] | map(.message[:7])' '["/abort","Stopped","Stopped","Stopped","after"]'
	no_files_left
}

@test "what was held outlives kill -9, and is not joined to what comes later" {
	album
	receive claw-tg-recv -q
	calls download 3
	all_confirmed
	kill_receiver
	document d '{media_group_id: "G"}'
	steer update "{message: $(jq '.[1]' album.json)}"
	receive claw-tg-recv -q
	eventually holds 4 "$QUEUE/held"
	all_confirmed
	steer release '{}'
	queued 'map([.id, .files[].name])' '[["tg-4242-1001-1","a","b","c"],["tg-4242-1001-4","d"]]'
	steer update "{message: $(jq '.[2]' album.json)}"
	say last
	queued 'map(.messageId)' '["1","4","5"]'
}

@test "parts that a crash left behind after their commit are not fetched or sent again" {
	album
	steer release '{}'
	receive claw-tg-recv -q
	queued length 1
	eventually holds 0 "$QUEUE/held"
	kill_receiver
	for survivors in 1 2 3; do
		for ((n = 1; n <= survivors; n++)); do
			cp "$QUEUE/seen/recv.tg-4242-1001-$n" "$QUEUE/held/telegram/new/$n.json"
		done
		receive claw-tg-recv -q
		eventually holds 0 "$QUEUE/held"
		kill_receiver
	done
	queued length 1
	same "$(calls download | jq length)" 3
}

@test "a chat has three downloads at a time" {
	for n in 1 2 3 4 5; do
		document $n '{}' '{stalled: true}'
	done
	say /status
	receive
	got length 1
	calls download 3
	same "$(calls getFile | jq length)" 3
	steer release '{}'
	got '[.[].files[]?.name] | add' '"12345"'
}

@test "past 1000 held messages the rest stay with Telegram, and none is lost" {
	document slow '{}' '{stalled: true}'
	steer burst '{messages: [range(1010) | {text: tostring}]}'
	receive claw-tg-recv --no-keep
	eventually logged 'stays with Telegram'
	same "$(telegram pending '{"at_most": 11}')" 11
	steer release '{}'
	got '.[1:] | map(.message | tonumber) == [range(1010)]' true
}

@test "old files that no record names are removed" {
	mkdir -p "$QUEUE"/files/{1-named,2-orphan,3-young} "$QUEUE/failed"
	record telegram x "{files: [{path: \"$QUEUE/files/1-named/f\"}]}" >"$QUEUE/failed/1.json"
	touch -t 202001010000 "$QUEUE"/files/{1-named,2-orphan}
	receive
	eventually logged 'which no record names'
	eventually test ! -e "$QUEUE/files/2-orphan"
	same "$(cd "$QUEUE/files" && echo *)" '1-named 3-young'
}
