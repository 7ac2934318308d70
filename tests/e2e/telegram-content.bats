load lib/common
load lib/telegram
load lib/intake

setup() {
	common_setup
	start_telegram
	configure '.channels.telegram.groups = ["-5"]'
}

@test "a photo comes in its largest size, with its caption and its true type" {
	steer file "{file_id: \"big\", encoded: \"$PNG\"}"
	steer say '{caption: "look", photo: [{file_id: "big", width: 800}, {file_id: "small", width: 90}]}'
	receive
	got 'map([.message, .progress, .fetch, (.files[] | .type, .width, .height, .size)])' \
		'[["look",true,null,"image/png",3,2,33]]'
	same "$(base64 <"$(jq -r '.files[0].path' records)")" "$PNG"
}

@test "files keep their bytes and stay in queue/files, whatever their names" {
	document a.txt
	document a.txt
	document ../../x
	document a.png '{}' '{text: "<html>"}'
	document "$(printf 'é%.0s' {1..200}).pdf"
	receive
	got 'map(.files[0] | [.name[-5:], .type] | join(" "))' \
		'["a.txt text/plain","a.txt text/plain","x text/plain","a.png text/plain","é.pdf text/plain"]'
	same "$(find "$QUEUE/files" -mindepth 2 -maxdepth 2 -type f | wc -l)" 5
	same "$(cat "$(jq -rs '.[2].files[0].path' records)")" 'bytes of ../../x'
}

@test "an animation, which is a document too, comes once" {
	steer file '{file_id: "cat", text: "bytes"}'
	steer say '{animation: {file_id: "unasked"}, document: {file_id: "cat", file_name: "cat.mp4"}}'
	receive
	got 'map([.files[].name])' '[["cat.mp4"]]'
}

@test "a file over the limit is reported, and its caption and the next message go on" {
	document big_1.zip '{caption: "summarise"}' '{size: 25000000}'
	steer say '{document: {file_id: "unasked", file_size: 2500000000}}'
	say next
	receive
	got 'map(.kind)' '["notice",null,"notice",null]'
	same "$(jq -rs '.[0].message' records)" \
		'The file "big\_1.zip" was not received: it is too large: the limit is 20 MB.'
	got '[(.[1].message | test("^summarise\n\n\\[.*too large")), .[3].message]' '[true,"next"]'
	same "$(calls getFile | jq length)" 1
	no_files_left
	all_confirmed
}

@test "a download that breaks is tried again, and one that cannot work is reported" {
	steer fault '{method: "getFile", status: 502}'
	steer fault '{method: "download", reset: "before"}'
	document flaky
	receive
	got 'map(.files[0].size)' '[14]'
	steer say '{document: {file_id: "unknown"}}'
	got '.[1] | [.kind, (.message | test("invalid file"))]' '["notice",true]'
	nowhere "$TOKEN" records "$CLAW_HOME/logs" "$QUEUE"
}

@test "a stranger's file is never fetched, and a stranger's press never answered" {
	document theirs '{sender: 666}'
	steer say '{sender: 666, sticker: {}}'
	steer press '{data: "/delete", sender: 666}'
	steer press '{data: "/resume 3"}'
	receive
	got 'map([.kind, .message, .senderId])' '[["button","/resume 3","1001"]]'
	same "$(calls answerCallbackQuery 1 | jq -c 'map(.status)')" '[200]'
	same "$(calls getFile)" '[]'
}

@test "hidden addresses, places, contacts, quotes and forwards are marked as what they are" {
	link='[{type: "text_link", offset: 8, length: 4, url: "https://claw.test/a"}]'
	say '😀 read this now' "{entities: $link}"
	document f "{caption: \"😀 read this\", caption_entities: $link}"
	steer say '{location: {latitude: 48.85, longitude: -2.5}, venue: {title: "Café", address: "1 Rue"}}'
	steer say '{contact: {first_name: "Bo", phone_number: "+15550100"}}'
	say why '{reply_to_message: {from: {first_name: "Bo"}, caption: "old", photo: []}}'
	say this '{reply_to_message: {text: "a long text"}, quote: {text: "long"}}'
	say '/new@claw_bot' '{forward_origin: {type: "hidden_user"}, date: 1}'
	receive
	got length 7
	same "$(jq -r .message records | head -4)" '😀 read this [https://claw.test/a] now
😀 read this [https://claw.test/a]
[Location: 48.850000, -2.500000; Café, 1 Rue]
[contact: {"first_name":"Bo","phone_number":"+15550100"}]'
	got '.[4:] | map(.quote // .forwarded)' '[{"text":"old","sender":"Bo"},{"text":"long"},true]'
}

@test "an unknown kind gets a short reply, and a service message none" {
	steer say '{pinned_message: {text: "x"}}'
	steer say '{forum_topic_created: {name: "x"}}'
	steer say '{hologram: {}}'
	steer say '{hologram: {}, chat: -5}'
	say hi
	receive
	got 'map([.kind, .message[:13]])' '[["notice","I cannot read"],[null,"hi"]]'
}

@test "in a group a mention, a reply or a command addresses the bot, in its topic" {
	topic='chat: -5, message_thread_id: 7, is_topic_message: true'
	say 'small talk' "{$topic, reply_to_message: {from: {id: 4242}, forum_topic_created: {}}}"
	say '@claw_bot2 no' '{chat: -5, entities: [{type: "mention", offset: 0, length: 10}]}'
	say '/status@other_bot' '{chat: -5}'
	say '@Claw_Bot, hello' "{$topic, entities: [{type: \"mention\", offset: 0, length: 9}]}"
	say 'and you' '{chat: -5, message_thread_id: 3, reply_to_message: {from: {id: 4242}, text: "hi"}}'
	say '/model@CLAW_bot opus' '{chat: -5}'
	mkdir "$CLAW_HOME/commands"
	install /dev/null "$CLAW_HOME/commands/ours"
	say /theirs '{chat: -5}'
	say /ours '{chat: -5}'
	receive
	got 'map([.message, .threadId, .group and .addressed])' \
		'[["hello","7",true],["and you",null,true],["/model opus",null,true],["/ours",null,true]]'
}

@test "a group that becomes a supergroup is followed" {
	steer say '{chat: -5, migrate_to_chat_id: -1005}'
	steer say '{chat: -1005, migrate_from_chat_id: -5, sender_chat: {id: -1005}}'
	say '/status@claw_bot' '{chat: -1005}'
	receive
	got 'map(.chatId)' '["-1005"]'
}

@test "speech is transcribed on the host, shown, and is the message" {
	configure '.transcribe = "printf \"%s \" \"${1##*/}\" \"${TELEGRAM_BOT_TOKEN:-}*hi*\"; head -c 4 \"$1\""'
	voice
	TELEGRAM_BOT_TOKEN=$TOKEN receive
	got 'map([.kind, .message, .files])' \
		'[["notice","🎤 voice.ogg \\*hi\\* OggS",null],[null,"voice.ogg *hi* OggS",null]]'
	no_files_left
}

@test "a transcriber that names no path is given it, and what it hears is never a command" {
	configure '.transcribe = "echo /delete; wc -c <"'
	odd="$PWD/it's \$(a) home"
	mv home/.claw "$odd"
	voice
	CLAW_HOME=$odd receive
	got '.[1] | [.kind, .message]' '["prompt","/delete\n36"]'
}

@test "a transcript is no shell command either" {
	configure '.transcribe = "echo !date; :"'
	voice
	receive
	got '.[1] | [.kind, .message]' '["prompt","!date"]'
}

@test "with no transcript the sender hears why, and the agent gets the file" {
	receive
	voice
	got '[(.[0].message | test("names no command")), .[1].files[0].type]' '[true,"audio/ogg"]'
	configure '.transcribe = "echo a-private-key >&2; false"'
	voice
	got '[(.[2].message | test("command failed")), .[3].files[0].type]' '[true,"audio/ogg"]'
	not grep a-private-key records
	logged a-private-key
	configure '.transcribe = "sleep 600; echo" | .transcribe_timeout = 1'
	voice
	got '[(.[4].message | test("outlasted")), .[5].files[0].type]' '[true,"audio/ogg"]'
}

@test "the menu holds only what Telegram accepts, and the bot's name is kept" {
	mkdir "$CLAW_HOME/commands"
	for name in deploy not-valid; do
		printf '#!/bin/sh\n# usage: /%s\n# %0300d\n' $name 0 >"$CLAW_HOME/commands/$name"
	done
	chmod +x "$CLAW_HOME"/commands/*
	receive
	calls setMyCommands 1 | satisfies '.[0] | .status == 200 and any(.params.commands[]; .command == "deploy")'
	same "$(jq -r .username "$CLAW_HOME/state/channels/telegram/account.json")" claw_bot
}

@test "a menu that hangs or is refused holds up no message" {
	steer fault '{method: "setMyCommands", hang: true}'
	receive
	calls setMyCommands 1
	say one
	WITHIN=20 got 'map(.message)' '["one"]'
	kill_receiver
	steer fault '{method: "setMyCommands", status: 400, description: "BOT_COMMANDS_TOO_MUCH"}'
	receive
	eventually logged BOT_COMMANDS_TOO_MUCH
	say two
	got 'last.message' '"two"'
}

@test "a press arrives although an earlier client asked for messages only" {
	curl -sf "$TELEGRAM/bot$TOKEN/getUpdates" -d '{"allowed_updates": ["message"]}'
	receive
	calls getUpdates 2
	steer press '{data: "/status"}'
	got 'map(.message)' '["/status"]'
}

@test "files, speech and refusals go all the way through the runner" {
	use_command 'cat; find . -name "*notes.txt" -exec cat {} +'
	configure '.transcribe = "echo spoken_words #"'
	claw start
	voice
	hear '^🎤 spoken_words$'
	hear '^spoken_words$'
	document big '{}' '{size: 25000000}'
	hear '^The file "big" was not received: it is too large'
	document notes.txt '{caption: "read it"}'
	hear 'read it.*bytes of notes.txt'
	eventually no_files_left
}
