# Quotes, forwards, edits and names, from the chat to the agent's prompt.
load lib/common
load lib/channels
load lib/intake

teardown() {
	touch "$BATS_TEST_TMPDIR/go"
	common_teardown
}

# An agent that waits for the file "go" if its prompt says "hold", and keeps each prompt whole.
start() {
	mkdir prompts
	use_command "p=\$(cat); case \$p in *hold*) touch '$PWD/holding'; until [ -e '$PWD/go' ]; do sleep .02; done ;; esac
		printf %s \"\$p\" >'$PWD/prompts/'\$(ls '$PWD/prompts' | wc -l); echo done"
	claw start
	[ -z "${CHANNEL:-}" ] || act ready
}

# prompt N: waits for that turn, counted from 0, and prints its prompt.
prompt() {
	eventually test -s "prompts/$1" && cat "prompts/$1"
}

hold_agent() {
	utter hold
	eventually test -e holding
}

# CHANNEL_forward TEXT: prints such a message as a jq object.
telegram_forward() {
	echo "{text: \"$1\", forward_origin: {type: \"user\", sender_user: {first_name: \"Bo\", last_name: \"Ek\"}}}"
}

discord_forward() {
	echo "{message_snapshots: [{message: {content: \"$1\"}}]}"
}

whatsapp_forward() {
	echo "{text: \"$1\", forwarded: true}"
}

# CHANNEL_time_of MESSAGE: prints the fields that date another message to the same instant.
telegram_time_of() {
	jq -c '{date}' <<<"$1"
}

discord_time_of() {
	echo "{id: \"$(($(jq -r .id <<<"$1") + 1))\"}"
}

whatsapp_time_of() {
	jq -c '{timestamp}' <<<"$1"
}

# CHANNEL_edit MESSAGE TEXT
telegram_edit() {
	fake edit '{$message, $text}' --argjson message "$1" --arg text "$2"
}

discord_edit() {
	telegram_edit "$@"
}

whatsapp_edit() {
	utter "$2" "{edits: $1.id}"
}

edits_replace_what_waits() {
	use "$1"
	start
	hold_agent
	waiting=$(fake say '{text: "order ten"}')
	act edit "$waiting" 'order two'
	act edit "$waiting" 'order three'
	eventually amendments 2
	touch go
	contains "$(prompt 1)" 'order three'
	not grep 'order t[ew]' prompts/1
	act edit "$waiting" 'order four'
	answer 'edit came too late'
	same "$(ls prompts)" $'0\n1'
}

amendments() {
	same "$(cat "$CLAW_HOME"/logs/*.log | grep -c ': amends ')" "$1"
}

forwards_join_their_comment() {
	use "$1"
	start
	hold_agent
	comment=$(fake say '{text: "is this true?"}')
	eventually grep -rq 'is this true' "$QUEUE/incoming/new"
	fake say "$(act forward 'the moon is cheese') + $(act time_of "$comment")"
	eventually amendments 1
	touch go
	[[ $(prompt 1) == *'is this true?'*'[Forwarded'*$'```\nthe moon is cheese\n```' ]]
}

comments_join_their_forwards() {
	use "$1"
	start
	# A forward waits only a second for its comment, so claw gets all three in one batch.
	claw stop
	fake burst "{messages: [$(act forward /new), $(act forward second), {text: \"what now?\"}]}"
	claw start
	[[ $(prompt 0) == *'[Forwarded'*/new*'[Forwarded'*second*$'```\n\nwhat now?' ]]
}

real_names_reach_the_agent() {
	use "$1"
	start
	act attach .env.example KEY= look
	contains "$(prompt 0)" '/env.example (text/plain), sent as ".env.example"]'
}

@test "telegram: an edit replaces a message that waits, or is too late" { edits_replace_what_waits telegram; }
@test "discord: an edit replaces a message that waits, or is too late" { edits_replace_what_waits discord; }
@test "whatsapp: an edit replaces a message that waits, or is too late" { edits_replace_what_waits whatsapp; }

@test "telegram: a forward joins its waiting comment" { forwards_join_their_comment telegram; }
@test "discord: a forward joins its waiting comment" { forwards_join_their_comment discord; }
@test "whatsapp: a forward joins its waiting comment" { forwards_join_their_comment whatsapp; }

@test "telegram: a comment joins the forwards before it" { comments_join_their_forwards telegram; }
@test "discord: a comment joins the forwards before it" { comments_join_their_forwards discord; }
@test "whatsapp: a comment joins the forwards before it" { comments_join_their_forwards whatsapp; }

@test "telegram: the agent is told a file's real name" { real_names_reach_the_agent telegram; }
@test "discord: the agent is told a file's real name" { real_names_reach_the_agent discord; }
@test "whatsapp: the agent is told a file's real name" { real_names_reach_the_agent whatsapp; }

@test "a comment and forwards in one poll are one record, which names each author" {
	use telegram
	configure '.channels.telegram.groups = ["-5"]'
	steer file '{file_id: "p"}'
	steer burst '{messages: [{text: "@Andy true?"},
		{text: "one", forward_origin: {sender_user: {first_name: "Bo", last_name: "Ek"}}},
		{photo: [{file_id: "p"}], forward_origin: {chat: {title: "News"}, author_signature: "Cy"}},
		{text: "!rm x", forward_origin: {sender_user_name: "Di"}}] | map(.chat = -5)}'
	receive
	got 'map([.forwarded, (.files | length), (.message | .[:5], [scan("by \"(.*)\"")[]])])' \
		'[[null,1,"true?",["Bo Ek","News (Cy)","Di"]]]'
}

@test "a forward joins no command and no old message, and in a group a comment claims it" {
	use telegram
	configure '.channels.telegram.groups = ["-5"]'
	steer burst '{messages: [{text: "old", date: 9}, {text: "a", forward_origin: {}, date: 20},
		{text: "!ls", date: 30}, {text: "b", forward_origin: {}, date: 30},
		{text: "c", forward_origin: {}, chat: -5, date: 9}, {text: "d", forward_origin: {}, chat: -5},
		{text: "@Andy e", chat: -5}]}'
	receive
	got 'map(select(.group | not) | [.message, .amends])' '[["old",null],["a",null],["!ls",null],["b",null]]'
	got 'map(select(.group).message | [scan("(?m)^.$")])' '[["d","e"]]'
}

@test "the agent is told when an old message was written" {
	use telegram
	printf '#!/bin/sh\ntee -a "%s" | "%s" "$@"\n' "$PWD/input" "$FAKES/claude.py" >agent
	chmod +x agent
	configure --arg agent "$PWD/agent" '.models.anthropic.path = $agent'
	utter 'in 20 minutes' '{date: (now - 9 * 3600 - 60 | floor)}'
	utter fresh
	claw start
	answer 'echo: fresh'
	contains "$(grep 'in 20 minutes' input)" 'written 9 h ago, on '
	same "$(grep -c 'was written' input)" 1
}

@test "a reply to a photo brings the photo, once for an album, and a command stays one" {
	use telegram
	steer file "{file_id: \"p\", encoded: \"$PNG\"}"
	photo='reply_to_message: {photo: [{file_id: "p"}], from: {first_name: "Bo"}}'
	start
	utter /abort "{$photo}"
	answer 'Nothing is running'
	same "$(calls getFile)" '[]'
	steer burst "{messages: [range(2) | {caption: \"same?\", media_group_id: \"G\", photo: [{file_id: \"p\"}], $photo}]}"
	contains "$(prompt 0)" 'In reply to this, from "Bo"'
	same "$(grep -c 'Attached to the quoted message: .*image/png' prompts/0) $(grep -c Attached: prompts/0)" '1 2'
}

@test "a typed reply answers a question that has a file" {
	use telegram
	configure '.approvals = "ask"'
	steer file '{file_id: "plan"}'
	claw start
	utter 'fake:ask make'
	asked=$(question make)
	utter 1 "{reply_to_message: ($asked | {message_id: .id, text, from: {id: 4242}, document: {file_id: \"plan\"}})}"
	answer '^allow'
}

@test "telegram: a quote from another chat is read, and a story is reported" {
	use telegram
	steer file '{file_id: "p", text: "bytes"}'
	say why '{quote: {text: "part"}, external_reply: {origin: {chat: {title: "News"}}, photo: [{file_id: "p"}]}}'
	say and '{reply_to_story: {id: 1}}'
	receive
	got '[(.[0] | .quote, .files[0].quoted), (.[1].message | test("stories")), .[2].message]' \
		'[{"text":"part","sender":"News"},true,true,"and"]'
}

@test "telegram: a still sticker is its picture and emoji, and a moving one its thumbnail" {
	use telegram
	steer file '{file_id: "still", text: "a"}'
	steer file '{file_id: "thumb", text: "bb"}'
	steer say '{sticker: {file_id: "still", emoji: "👍", width: 512}}'
	steer say '{sticker: {file_id: "film", is_animated: true, thumbnail: {file_id: "thumb"}}}'
	receive
	got 'map([.message, .files[].size])' '[["[sticker: {\"emoji\":\"👍\"}]",1],["",2]]'
}

@test "telegram: style and previews never change a command or a copied word" {
	use telegram
	say '!echo hi' '{entities: [{type: "code", offset: 6, length: 2}], link_preview_options: {url: "https://a.test"}}'
	say ABCD1234 '{entities: [{type: "code", offset: 0, length: 8}]}'
	receive
	got 'map(.message)' '["!echo hi","ABCD1234"]'
}

@test "telegram: every way of naming the bot in a group addresses it" {
	use telegram
	configure '.channels.telegram.groups = ["-5"]'
	named='type: "text_mention", offset: 0, length: 4'
	say 'Them no' "{chat: -5, entities: [{$named, user: {id: 7}}]}"
	say 'Claw one' "{chat: -5, entities: [{$named, user: {id: 4242}}]}"
	say 'two /help@claw_bot' '{chat: -5, entities: [{type: "bot_command", offset: 4, length: 14}]}'
	steer say '{chat: -5, rich_message: {blocks: [{text: [{type: "mention", text: "@claw_bot"}, " three"]}]}}'
	steer say '{chat: -5, rich_message: {blocks: [{text: "@claw_bot2 no"}]}}'
	steer edit "{message: $(fake say '{text: "four", chat: -5}'), text: \"@Andy four\"}"
	say '@Andy five' '{chat: -5, entities: [{type: "italic", offset: 0, length: 10}]}'
	say '@Andy_2 no, x_@Andy no' '{chat: -5}'
	receive
	got 'map(.kind // .message)' '["one","two /help","@claw_bot three","four","__@Andy five__"]'
}

@test "an update that changes nothing is no edit" {
	use telegram
	steer edit "{message: $(fake say '{text: "same"}')}"
	steer edit "{message: ($(fake say '{location: {latitude: 1}}') | .location.latitude = 2)}"
	steer edit "{message: $(fake say '{text: "old"}'), text: \"/abort\"}"
	receive
	got 'map(.kind)' '[null,null,null,"edit"]'
}

@test "discord: the sender and the agent are told when the quoted message is hidden" {
	use discord
	configure --arg room "$ROOM" '.channels.discord.groups = [$room]'
	receive claw-dc-recv
	dc_connected
	theirs=$(fake say "{text: \"secret\", sender: \"$OTHER\", chat: \"$ROOM\"}")
	act mention 'true?' "{chat: \"$ROOM\", reply_to: $theirs.id}"
	got 'map([.kind, (.quote.text // .message | test("Discord hides"))])' '[["notice",true],[null,true]]'
}

@test "discord: a file has the name that Discord stripped" {
	use discord
	receive claw-dc-recv
	dc_connected
	utter '' '{files: [{name: "3fa2.txt", title: "отчёт", base64: "YQ=="}]}'
	got 'map(.files[].name)' '["отчёт.txt"]'
}

@test "whatsapp: an HD photo is one message, a forward names its channel, and encrypted edits are read" {
	start_whatsapp_server
	wa_link
	receive claw-wa-recv
	wa_say photo '{id: "3AP", file: {text: "small", kind: "image"}}'
	large=$(whatsapp publish '{"text": "large", "type": "image"}')
	wa_say '' "{content: {associatedChildMessage: {message: {imageMessage: $large}},
		messageContextInfo: {messageAssociation: {associationType: 10, parentMessageKey: {id: \"3AP\"}}}}}"
	wa_say '' '{id: "3AT", content: {conversation: "ten", messageContextInfo: {messageSecret: "c2VjcmV0"}}}'
	whatsapp edit '{"id": "3AT", "text": "two", "secret": "c2VjcmV0"}'
	whatsapp edit '{"id": "3AP", "text": "caption"}'
	got 'map([.kind, .message])' '[[null,"photo"],[null,"ten"],["edit","two"],["edit","caption"]]'
	got '[.[2].amends == .[1].id, .[3].amends == .[0].id]' '[true,true]'
	whatsapp edit '{"id": "3AT", "text": "lost", "secret": "b3RoZXI="}'
	got '.[4] | [.kind, .message[:23]]' '["notice","I cannot read that edit"]'
	wa_say news '{context: {isForwarded: true, forwardedNewsletterMessageInfo: {newsletterName: "Daily"}}}'
	got '.[5].author' '"Daily"'
}

@test "discord: a hidden forward is reported if its comment names the bot, and otherwise ignored" {
	use discord
	configure --arg room "$ROOM" --arg other "$OTHER" '.channels.discord += {groups: [$room], allow: [$other]}'
	receive claw-dc-recv
	dc_connected
	forward="chat: \"$ROOM\", message_reference: {type: 1}, message_snapshots: [{message: {content: \"x\"}}]"
	fake burst "{messages: [{$forward, sender: \"$OTHER\"}, {$forward}, {text: \"<@$DC_BOT> true?\", chat: \"$ROOM\"}]}"
	got 'map([.kind, (.message | test("hides forwards"), endswith("true?"))])' '[["notice",true,false],[null,true,true]]'
}

@test "a forward after a file with no caption is still marked as someone else's" {
	use telegram
	steer file '{file_id: "f"}'
	steer burst '{messages: [{document: {file_id: "f"}}, {text: "theirs", forward_origin: {}}]}'
	receive
	got 'map(.message | test("^.Forwarded.*theirs"; "p"))' '[true]'
}

@test "an edit replaces a waiting file, and is added to a message of several parts" {
	use telegram
	start
	hold_agent
	steer file '{file_id: "a", text: "a"}'
	steer file '{file_id: "b", text: "bb"}'
	single=$(fake say '{document: {file_id: "a", file_name: "old.txt"}}')
	steer edit "{message: ($single | .document = {file_id: \"b\", file_name: \"new.txt\", file_size: 2})}"
	parts=$(fake burst '{messages: [{text: "true?", date: 9}, {text: "theirs", forward_origin: {}, date: 9}]}')
	steer edit "{message: ($parts | first), text: \"false?\"}"
	eventually amendments 2
	touch go
	contains "$(prompt 1)" new.txt
	not grep old.txt prompts/1
	[[ $(prompt 2) == 'true?'*theirs*edited*'false?' ]]
	eventually no_files_left
}

@test "discord: an edit that removes the mention withdraws the message, and others stay unseen" {
	use discord
	configure --arg room "$ROOM" '.channels.discord.groups = [$room]'
	receive claw-dc-recv
	act ready
	act edit "$(fake say "{text: \"chatter\", chat: \"$ROOM\"}")" 'more chatter'
	order=$(fake say "{text: \"<@$DC_BOT> order ten\", chat: \"$ROOM\"}")
	got length 1
	act edit "$order" 'order none'
	got '[length, .[1].kind, .[1].amends == .[0].id, (.[1].message | test("withdrew"))]' '[2,"edit",true,true]'
}
