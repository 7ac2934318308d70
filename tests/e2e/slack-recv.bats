# claw-slack-recv on its own, against the fake.
load lib/common
load lib/slack
load lib/intake

setup() {
	common_setup
	start_slack
	configure --arg id "$SL_CHANNEL" '.channels.slack.groups = [$id]'
	ROOM="{chat: \"$SL_CHANNEL\"}"
}

listen() {
	receive claw-slack-recv
	slack connected "{count: $((++CONNECTIONS))}"
}

# The next receiver prints its records again, as no stage has taken them.
stop_listening() {
	kill "${PID[recv]}"
	wait "${PID[recv]}"
}

all_acknowledged() {
	same "$(slack unacknowledged)" 0
}

@test "Slack's own clients work with the fake" {
	spawn client /dev/null /dev/null "$TOOLS/node/bin/node" "$TESTS/clients/slack.mjs" "$SLACK" "$SL_BOT_TOKEN" "$SL_APP_TOKEN"
	slack connected
	ts=$(sl_say hello "{files: [$(slack attach '{name: "a.txt", text: "plum"}')]}")
	same "$(sl_messages 'heard hello from Ann' | jq '.[0].thread')" "$ts"
	same "$(sl_messages '' | jq -c 'map(.files[0].data)')" '["plum",null]'
	slack answer "{envelope: $(slack press '{label: "Yes"}')}"
	slack disconnect
	slack connected '{count: 2}'
	sl_say long
	sl_messages 'refused with invalid_blocks'
	slack answer "{envelope: $(slack slash '{text: "ping"}')}" | satisfies '.payload.text == "pong"'
	sl_messages 'threads of 2$'
	eventually all_acknowledged
}

@test "a direct message is a record, and all events are acknowledged, a stranger's too" {
	listen
	sl_say 'let me in' "{sender: \"$SL_STRANGER\"}"
	sl_say 'beep' '{bot_id: "B9"}'
	ts=$(sl_say 'a &lt; b &amp;&amp;amp; <http://notes.md|notes.md>')
	got 'map([.id, .chatId, .threadId, .sender, .senderId, .group, .message])' \
		"[[\"sl-$SL_OWNER_CHAT-${ts:1},\"$SL_OWNER_CHAT\",null,\"Ann\",\"$SL_OWNER\",null,\"a < b &&amp; notes.md\"]]"
	eventually all_acknowledged
	same "$(sl_calls users.info | jq -c 'map(.params.user) | unique')" "[\"$SL_OWNER\"]"
}

@test "a message is not acknowledged until it is stored" {
	spawn recv /dev/null /dev/null claw-slack-recv -q
	slack connected
	sl_say first
	eventually holds 1 "$QUEUE/incoming"
	eventually all_acknowledged
	mv "$QUEUE/incoming/new" kept && touch "$QUEUE/incoming/new"
	sl_say second
	eventually logged 'cannot store'
	same "$(slack unacknowledged)" 1
	rm "$QUEUE/incoming/new" && mv kept "$QUEUE/incoming/new"
	eventually all_acknowledged
	holds 2 "$QUEUE/incoming"
}

@test "a mention opens a thread, which then needs no mention; a command stays in the channel" {
	listen
	sl_say 'small talk' "$ROOM"
	ts=$(sl_say "<@$SL_BOT> first" "$ROOM")
	sl_say '<@U0000042> not for the bot' "$ROOM + {thread: $ts}"
	sl_say second "$ROOM + {thread: $ts}"
	sl_say "<@$SL_BOT> /status" "$ROOM"
	got 'map([.message, .threadId, .group, .quote])' \
		"[[\"first\",$ts,true,null],[\"second\",$ts,true,null],[\"/status\",null,true,null]]"
}

@test "in other people's thread only a mention counts, and it quotes what the agent has not seen" {
	listen
	ts=$(sl_say 'the disk is full' "$ROOM + {sender: \"U0000042\"}")
	for text in 'oh dear' "<@$SL_BOT> /status" "<@$SL_BOT> why?" 'we shall see' '@Andy and now?' '@Andy well?'; do
		sl_say "$text" "$ROOM + {thread: $ts}"
	done
	got 'map([.message, .quote.sender])' '[["/status",null],["why?","bo"],["and now?","Ann"],["well?",null]]'
	got 'map(.quote.text // empty | gsub("\n+"; " "))' \
		'["the disk is full [Reply from Ann:] oh dear [Reply from Ann:] @claw /status","we shall see"]'
}

@test "of a long thread the last replies are quoted, and only its start if Slack refuses them" {
	listen
	ts=$(sl_say start "$ROOM")
	slack chatter "{count: 260, thread: $ts} + $ROOM"
	sl_say "<@$SL_BOT> sum up" "$ROOM + {thread: $ts}"
	got '.[0].quote.text | split("\n\n") | .[:4] + .[-1:]' \
		'["start","[210 replies are left out here.]","[Reply from Ann:]","chatter 210","chatter 259"]'
	slack fault '{method: "conversations.replies", status: 200, description: "not_allowed_token_type"}'
	ts=$(sl_say another "$ROOM")
	sl_say "<@$SL_BOT> and this?" "$ROOM + {thread: $ts}"
	got '.[1].quote.text' '"another"'
}

@test "the sender is told if the start of the thread cannot be read" {
	listen
	sl_calls users.conversations 1
	ts=$(sl_say plum '{bot_id: "B9"}')
	slack revoke '{scope: "im:history"}'
	sl_say 'why?' "{thread: $ts}"
	got 'map(.message)' '["I cannot read the first message of this thread.","why?"]'
}

@test "a paste that Slack split is one message, in a channel too" {
	listen
	kill -STOP "${PID[recv]}" # it waits only a moment for the second part
	sl_say "<@$SL_BOT> $(printf '%03900d' 0)" "$ROOM"
	sl_say 'the end' "$ROOM"
	kill -CONT "${PID[recv]}"
	got 'map(.message[-9:])' '["0\nthe end"]'
}

@test "an edit amends its message, and a link's preview does not" {
	listen
	ts=$(sl_say 'teh plum')
	got length 1
	slack edit "{ts: $ts, text: \"the plum\"}"
	slack edit "{ts: $ts, attachments: [{title: \"Plums\"}]}"
	sl_say last
	got 'map([.kind, .message]) | sort' '[[null,"last"],[null,"teh plum"],["edit","the plum"]]'
	got '.[0].id == (.[] | select(.kind).amends)' true
}

@test "/claw is a command, answered where the bot can write, and a stranger's shows nothing" {
	listen
	slack answer "{envelope: $(slack slash "{text: \"status\", sender: \"$SL_STRANGER\"}")}" | satisfies '.payload == null'
	slack answer "{envelope: $(slack slash '{text: "model a&lt;b", chat: "D0COLLEAGUE1"}')}" |
		satisfies '.payload.text == "/model a&lt;b"'
	slack slash "{text: \"\"} + $ROOM"
	got 'map([.chatId, .message])' "[[\"$SL_OWNER_CHAT\",\"/model a<b\"],[\"$SL_CHANNEL\",\"/help\"]]"
}

@test "the token goes only to Slack's own file host, and a login page is not taken for a file" {
	listen
	elsewhere=${SLACK/127.0.0.1/localhost}/files-pri/x
	sl_say one "{files: [$(slack attach "{name: \"a\", url_private: \"$elsewhere\"}")]}"
	got '.[0].message | test("not stored at Slack")' true
	slack revoke '{scope: "files:read"}'
	sl_say two "{files: [$(slack attach '{name: "b", text: "plum"}')]}"
	got '.[2].message | test("missing")' true
	same "$(sl_calls download)" '[]'
}

@test "what was written during a long downtime comes in order, from threads too, and once" {
	sl_say 'before the first start'
	slack expire
	listen
	old=$(sl_say "<@$SL_BOT> old" "$ROOM")
	got length 1
	stop_listening
	slack chatter "{count: 250} + $ROOM"
	sl_say 'in the old thread' "$ROOM + {thread: $old}"
	new=$(sl_say "<@$SL_BOT> new" "$ROOM")
	sl_say 'in the new thread' "$ROOM + {thread: $new, subtype: \"thread_broadcast\"}"
	slack chatter '{count: 210}'
	slack expire
	slack fault '{method: "conversations.history", status: 429, times: 2}'
	listen
	sl_say live
	got 'map(select(.group).message)' '["old","in the old thread","new","in the new thread"]'
	got 'map(select(.group | not).message) == [range(210) | "chatter \(.)"] + ["live"]' true
}

@test "a missed reply is found in a thread that lies pages and hundreds of threads back" {
	listen
	ts=$(sl_say "<@$SL_BOT> old" "$ROOM")
	slack chatter "{count: 201, prefix: \"<@$SL_BOT>\"} + $ROOM"
	got length 202
	eventually all_acknowledged
	stop_listening
	sl_say missed "$ROOM + {thread: $ts}"
	slack expire
	listen
	got '.[202].message' '"missed"'
	same "$(sl_calls conversations.replies | jq -c 'map(.params.ts) | unique')" "[$ts]"
}

@test "a connection that Slack asks to renew serves on, until Slack closes it" {
	listen
	slack disconnect
	slack connected '{count: 2}'
	slack prefer_oldest
	envelope=$(slack slash '{text: "status"}')
	slack answer "{envelope: $envelope}" | satisfies '.socket == 1'
	slack drop '{count: 1}'
	slack answer "{envelope: $(slack slash '{text: "help"}')}" | satisfies '.socket == 2'
	sl_calls apps.connections.open | satisfies 'length == 2'
}

@test "a message that Slack both repeats and has in its history comes once" {
	listen
	stop_listening
	sl_say once
	listen
	sl_say last
	got 'map(.message)' '["once","last"]'
	eventually all_acknowledged
}

@test "it connects again when asked to, after a drop, and with new tokens" {
	listen
	slack disconnect
	slack connected '{count: 2}'
	slack fault '{method: "apps.connections.open", status: 503, times: 2}'
	slack drop
	sl_say one
	slack connected '{count: 3}'
	got 'map(.message)' '["one"]'
	kill -STOP "${PID[recv]}" # a refusal before the settings change would end it
	slack tokens '{bot_token: "xoxb-2-new-token", app_token: "xapp-2-new-token"}'
	configure '.channels.slack += {bot_token: "xoxb-2-new-token", app_token: "xapp-2-new-token"}'
	kill -CONT "${PID[recv]}"
	slack connected '{count: 4}'
	sl_say two
	got 'map(.message)' '["one","two"]'
	nowhere 'xoxb-|xapp-|ticket' recv.err "$CLAW_HOME"/{logs,state}
}

@test "a token that is missing, refused or of the other kind is named" {
	run -78 env SLACK_APP_TOKEN="$SL_BOT_TOKEN" claw-slack-recv
	contains "$output" '(not_allowed_token_type); channels.slack.app_token must be'
	run -78 env SLACK_BOT_TOKEN="$SL_APP_TOKEN" claw-slack-recv
	contains "$output" 'channels.slack.bot_token must be'
	run -78 env SLACK_BOT_TOKEN=xoxb-stale-token claw-slack-recv
	contains "$output" '(invalid_auth); channels.slack.bot_token'
	configure 'del(.channels.slack.app_token)'
	run -78 claw-slack-recv
	contains "$output" 'slack has no app_token'
}
