# claw-wa-recv and the sender, against a fake of the bridge.
load lib/common
load lib/whatsapp

setup() {
	common_setup
	start_whatsapp
}

receive() {
	spawn recv /dev/null records claw-wa-recv
}

received() {
	same "$(jq -r .message records | paste -sd ' ')" "$1"
}

# to_self TEXT
to_self() {
	wa_say "$1" "{sender: \"$WA_ACCOUNT\"}"
}

@test "a message is confirmed only once it is on disk, and a repeat is known" {
	wa_say one '{id: "3A1"}'
	wa_say one '{id: "3A1"}'
	wa_say two
	mkdir -p "$QUEUE"
	touch "$QUEUE/incoming"
	spawn recv /dev/null /dev/null claw-wa-recv -q
	eventually status_is '.channels.whatsapp.detail | test("cannot store")'
	same "$(whatsapp pending)" 3
	rm "$QUEUE/incoming"
	wa_all_confirmed
	holds 2 "$QUEUE/incoming"
}

@test "the owner is known by phone or by LID, and a LID's digits are no phone number" {
	receive
	wa_say one "{sender: \"4200000000001:1@lid\", sender_aliases: [\"$WA_OWNER\"], chat_aliases: [\"$WA_OWNER\"]}"
	wa_say impostor '{sender: "15550100@lid"}'
	wa_say two "{sender: \"4200000000001:7@lid\", sender_aliases: [\"$WA_OWNER\"]}"
	eventually received 'one two'
	same "$(jq -c '[.senderId, .senderAliases[]]' records | uniq)" "[\"$WA_OWNER\",\"4200000000001@lid\"]"
	logged '15550100@lid is not in'
}

@test "the account's own chat is the owner's, and its echoes are not answered" {
	configure 'del(.channels.whatsapp.owners)'
	whatsapp echo '{"forms": [{"same_id": true, "text": "reworded"}, {"text": " *{}*"}, {}]}'
	claw start
	to_self hi
	same "$(wa_hear hi)" '❖ echo: hi'
	to_self bye
	wa_hear bye
	wa_all_confirmed
	same "$(turns)" $'hi\nbye'
	record whatsapp '> a quote' | claw-queue put outgoing
	same "$(wa_heard 'a quote' | jq -r '.[0] | .chat, .text[:2]')" "$WA_ACCOUNT"$'\n❖'
}

@test "an answer that the owner forwards to their own chat is no echo" {
	configure 'del(.channels.whatsapp.owners)'
	together="{sender: \"$WA_ACCOUNT\", timestamp: \"$(date +%s)\"}"
	wa_say '❖ said' "$together + {forwarded: true}"
	wa_say next "$together"
	receive
	eventually grep -q '❖ said.*next' records
}

@test "an echo that loses both its id and its mark is stopped by the cap, which a burst is not" {
	configure 'del(.channels.whatsapp.owners)'
	for n in {1..25}; do
		to_self "burst $n"
	done
	spawn recv /dev/null /dev/null claw-wa-recv -q
	wa_all_confirmed # before any answer, or the next message would count as an exchange
	spawn run /dev/null /dev/null claw-run-agent -q
	spawn send /dev/null /dev/null claw-send -q
	wa_hear burst 25
	whatsapp echo '{"forms": [{"text": "again"}]}'
	to_self again
	wa_hear 'may be answering myself'
	eventually holds 2 "$QUEUE/failed"
	same "$(turns | grep -c again)" 20
}

@test "what the owner types to others is no prompt, and contacts get nothing" {
	configure 'del(.channels.whatsapp.owners)'
	for n in {10..29}; do
		wa_say '/start' "{sender: \"155502$n\"}"
	done
	wa_say 'to a friend' "{sender: \"$WA_ACCOUNT\", chat: \"15550210\"}"
	to_self mine
	claw start
	wa_hear mine
	same "$(turns)" mine
	same "$(whatsapp calls | jq -c '[.[].params.jid // empty] | unique')" "[\"$WA_ACCOUNT\"]"
}

@test "in a group on the owner's own account, a mention of the owner is not for claw" {
	configure --arg group "$WA_GROUP" \
		'.channels.whatsapp |= (del(.owners) | .open_groups = [$group])'
	receive
	wa_say '@15550999 lunch?' "{chat: \"$WA_GROUP\", mentions: [\"$WA_ACCOUNT\"]}"
	wa_say 'yes' "{chat: \"$WA_GROUP\", quote: {id: \"3EB0AAAAAAAAAAAAAAAAAA\", content: \"lunch?\"}}"
	wa_say '@Andy where?' "{chat: \"$WA_GROUP\", sender: \"$WA_ACCOUNT\"}"
	eventually received 'where?'
}

@test "in a group, a reply to claw is for claw" {
	configure --arg group "$WA_GROUP" '.channels.whatsapp.groups = [$group]'
	record whatsapp news "{chatId: \"$WA_GROUP\"}" | claw-send
	receive
	wa_say why "{chat: \"$WA_GROUP\", quote: {id: $(wa_heard news | jq '.[0].id'), content: \"news\"}}"
	eventually received why
}

@test "a reply waits while there is no connection, and a repeated part keeps its id" {
	whatsapp status '{"state": "connecting", "detail": "Connection Terminated (428)"}'
	whatsapp fault '{"method": "send", "skip": 1, "reset": "after"}'
	claw start
	record whatsapp news | claw-queue put outgoing
	wa_calls send 2
	eventually sh -c 'claw status | grep "connecting again"'
	whatsapp status '{"state": "connected"}'
	same "$(wa_hear news)" news
	same "$(wa_calls send | jq '[.[].params.id] | unique | length')" 1
	eventually status_is '.channels.whatsapp.state == "ok"'
}

@test "an idle receiver holds one poll open" {
	receive
	wa_calls updates 2
	run -22 whatsapp calls '{"method": "updates", "count": 3, "timeout": 1.5}'
}

@test "a bridge with three endpoints carries text, and its history is not answered" {
	whatsapp basic
	configure 'del(.channels.whatsapp.bridge_url)'
	export WHATSAPP_MCP_URL=$WHATSAPP
	for time in 1700000000 1700000000000 '2023-11-14T22:13:20.5Z' yesterday \
		"$(TZ=UTC-9 date '+%F %T+10:00')"; do
		wa_say old "{timestamp: \"$time\"}"
	done
	claw start
	wa_calls messages 1
	whatsapp echo '{"forms": [{}]}'
	wa_say one "{timestamp: \"$(TZ=UTC+8 date '+%FT%T-08:00')\"}"
	wa_hear 'echo: one'
	claw stop
	rm -r "$QUEUE/seen"
	wa_say 'late history' '{timestamp: "1700000001"}'
	wa_say 'to a friend' '{chat: "15550222"}'
	wa_say two '{timestamp: "just now"}'
	claw start
	wa_hear 'echo: two'
	same "$(turns)" $'one\ntwo'
}

@test "such a bridge is linked by its QR code, and the chat hears why a file cannot come" {
	whatsapp basic
	run -0 claw channels login whatsapp
	contains "$output" "$(printf 2@a-code-to-scan | qrencode -t ANSIUTF8 -m 2)"
	claw start
	echo plum >notes.txt
	claw notify --file notes.txt
	wa_hear 'notes.txt.*carries only text'
}

@test "claw channels refuses what it cannot do, and explains a token" {
	run -64 claw channels login telegram
	run -64 claw channels login whatsapp --code '020 7946 0000'
	contains "$output" 'country code'
	run -64 claw channels reset ../..
	contains "$(claw channels reset telegram)" BotFather
	contains "$(claw channels reset discord)" 'Reset Token'
}
