# Who gets in, as whom, and to which workspace.
# shellcheck disable=SC2016 # jq and the agent's shell expand these
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
	use_command 'echo "in $CLAW_WORKSPACE: $(cat)"'
	configure '.sandbox.runtime = "bwrap" | .models.guest_env = {GUEST_KEY: "dummy"}'
	mkdir "$CLAW_HOME/commands"
	printf '%s\n' '#!/bin/sh' '# usage: /who' '# Says who' '# Guests may use it.' \
		'echo "$CLAW_ROLE $CLAW_WORKSPACE"' >"$CLAW_HOME/commands/who"
	chmod +x "$CLAW_HOME/commands/who"
}

start() {
	pipeline claw claw-tg-recv claw-run-agent claw-send
}

# judged CHANNEL JQ-OBJECT: the role and workspace that the runner gives such a record, if any.
judged() {
	record "$1" /who "$2" | claw-run-agent --no-keep >judgement || echo "status $?"
	jq -r .message judgement
}

# The messages that the receiver has let through, once it has dealt with all so far.
admitted() {
	all_confirmed
	say "mark $((++MARKS))"
	eventually grep -q "mark $MARKS" recv.out || { echo 'the receiver is stuck' && return 1; }
	jq -r '.message | select(startswith("mark ") | not)' recv.out
}

receive() {
	pipeline recv 'claw-tg-recv --no-keep'
}

@test "direct messages follow dm_policy, and a disabled one binds owners" {
	configure '.channels.telegram.allow = [2002]'
	same "$(judged telegram '{chatId: 1001, senderId: 1001}')" 'owner main'
	same "$(judged telegram '{chatId: 2002, senderId: 2002}')" 'guest guest-telegram-2002'
	same "$(judged telegram '{chatId: 666, senderId: 666}')" ''
	logged '666 is not in channels.telegram.owners or .allow'
	configure '.channels.telegram.dm_policy = "open"'
	same "$(judged telegram '{chatId: 666, senderId: 666}')" 'guest guest-telegram-666'
	configure '.channels.telegram.dm_policy = "disabled"'
	same "$(judged telegram '{chatId: 1001, senderId: 1001}')" ''
	logged 'dm_policy is disabled'
}

@test "a group must be listed, and its speaker allowed unless it is open" {
	configure '.channels.telegram += {allow: [2002], groups: [-5], open_groups: [-6]}'
	same "$(judged telegram '{group: true, chatId: -5, senderId: 1001}')" 'owner group-telegram--5'
	same "$(judged telegram '{group: true, chatId: -5, senderId: 2002}')" 'guest group-telegram--5'
	same "$(judged telegram '{group: true, chatId: -5, senderId: 666}')" ''
	same "$(judged telegram '{group: true, chatId: -6, senderId: 666}')" 'guest group-telegram--6'
	same "$(judged telegram '{group: true, chatId: -7, senderId: 1001}')" ''
	logged '-7 is not in channels.telegram.groups'
	configure '.channels.telegram.group_policy = "open"'
	same "$(judged telegram '{group: true, chatId: -7, senderId: 1001}')" 'owner group-telegram--7'
	same "$(judged telegram '{group: true, chatId: -7, senderId: 666}')" ''
	configure '.channels.telegram.group_policy = "disabled"'
	same "$(judged telegram '{group: true, chatId: -5, senderId: 1001}')" ''
}

@test "a thread is allowed by its parent, and shares its workspace" {
	configure '.channels.discord = {owners: [1], groups: [50]}'
	same "$(judged discord '{group: true, chatId: 51, parentId: "50", senderId: 1}')" 'owner group-discord-50'
	same "$(judged discord '{chatId: 61, parentId: "60", senderId: 1}')" ''
}

@test "a phone number matches as people type it, by any alias, and never a LID's digits" {
	for typed in '"+1 555 0100"' '["001 (555) 01-00"]' '[15550100]' '["15550100@c.us"]' '["\u202a+1 555\u20110100\u202c"]'; do
		configure ".channels.whatsapp.owners = $typed"
		same "$(judged whatsapp '{senderId: "15550100:3@s.whatsapp.net"}')" 'owner main'
	done
	same "$(judged whatsapp '{senderId: "42:7@lid", senderAliases: ["15550100@s.whatsapp.net"]}')" 'owner main'
	same "$(judged whatsapp '{senderId: "15550100:1@lid"}')" ''
	logged '15550100@lid is not in'
	claw pair revoke '+1 (555) 0100'
	same "$(judged whatsapp '{senderId: "15550100@s.whatsapp.net"}')" ''
	mkdir -p "$CLAW_HOME/state/channels/whatsapp"
	echo 15550199@s.whatsapp.net >"$CLAW_HOME/state/channels/whatsapp/account"
	run -78 claw pair revoke +15550199
	contains "$output" 'linked account'
}

@test "a filter that drops fields never makes a guest an owner" {
	same "$(judged telegram '{chatId: 77}')" 'owner main'
	configure '.channels.telegram += {allow: [2002], groups: [-5]} | .channels.discord = {owners: [1], allow: [2]}'
	same "$(judged telegram '{}')" 'owner main'
	same "$(judged telegram '{chatId: 1001}')" 'owner main'
	same "$(judged telegram '{chatId: 2002}')" 'guest guest-telegram-2002'
	same "$(judged telegram '{chatId: -5}')" 'guest group-telegram--5'
	same "$(judged telegram '{chatId: -5, senderId: 1001}')" 'owner group-telegram--5'
	same "$(judged discord '{chatId: 92}')" ''
	judged discord '{chatId: 91, senderId: 1}'
	judged discord '{chatId: 92, senderId: 2}'
	same "$(judged discord '{chatId: 91}')" 'owner main'
	same "$(judged discord '{chatId: 92}')" 'guest guest-discord-2'
	claw pair revoke 2
	same "$(judged discord '{chatId: 92}')" ''
}

@test "a group hears only its trigger, which is optional and stripped in a direct message" {
	configure '.channels.telegram.groups = [-5]'
	receive
	for text in chatter '@Andyman no' 'me@andy.example' '@andy, one' 'two @Andy?'; do
		say "$text" '{chat: -5}'
	done
	say '@Andy forwarded' '{chat: -5, date: 9, forward_origin: {type: "hidden_user", sender_user_name: "X", date: 1}}'
	say '@Andy three'
	say 'price is $(echo 5) "ok"'
	same "$(admitted)" $'one\ntwo @Andy?\nthree\nprice is $(echo 5) "ok"'
	not logged refused
}

@test "a code pairs its first sender, with no restart, until they are revoked" {
	start
	eventually test -s "$CLAW_HOME/state/channels/telegram/account.json"
	claw pair >offer
	code=$(head -n 1 offer)
	grep -qx "https://t.me/.*?start=$code" offer
	grep -q █ offer
	contains "$(claw pair list)" "$code"
	say "/start $code" '{sender: 3003}'
	hear 'now an owner'
	say "$code" '{sender: 666}'
	say hello '{sender: 3003}'
	hear 'in main: hello'
	same "$(claw pair list --json | jq -r .id | xargs)" '1001 3003'
	not logged "$code"

	code=$(claw pair --guest | sed -n 1p)
	say " ${code,,} " '{sender: 2002}'
	hear 'now a guest'
	say hi '{sender: 2002}'
	hear 'in guest-telegram-2002: hi'
	claw pair revoke 2002
	say again '{sender: 2002}'
	eventually logged '2002 is not in'
	same "$(posted | wc -l)" 4
	run -65 claw pair revoke 2002
}

@test "a code fails when old, cancelled, sent to a group, or after five wrong guesses" {
	configure '.channels.telegram.open_groups = [-6]'
	receive
	old=$(claw pair | sed -n 1p)
	jq '.codes[0].expires = 1' "$CLAW_HOME/state/pairing.json" >aged
	mv aged "$CLAW_HOME/state/pairing.json"
	cancelled=$(claw pair | sed -n 1p)
	claw pair revoke "$cancelled"
	code=$(claw pair | sed -n 1p)
	say "@Andy $code" '{sender: 667, chat: -6}'
	for guess in "$old" "$cancelled" AAAAAAAA BBBBBBBB CCCCCCCC "$code"; do
		say "$guess" '{sender: 666}'
	done
	say "$code" '{sender: 3003}'
	contains "$(admitted)" Paired
	same "$(jq -c .channels.telegram.owners "$CLAW_HOME/settings.json")" '["1001","3003"]'
}

@test "a code is refused under the allowlist policy" {
	code=$(claw pair | sed -n 1p)
	configure '.channels.telegram.dm_policy = "allowlist"'
	run -78 claw pair
	contains "$output" 'dm_policy is allowlist'
	receive
	say "$code" '{sender: 666}'
	same "$(admitted)" ''
}

@test "owners from a variable, even the receiver's alone, make pairing and revoking say so" {
	TELEGRAM_ALLOWED_USER_ID=1001 run -78 claw pair
	pipeline recv 'env TELEGRAM_ALLOWED_USER_ID=1001 claw-tg-recv --no-keep'
	admitted
	run -78 claw pair
	contains "$output" TELEGRAM_ALLOWED_USER_ID
	run -78 claw pair revoke 1001
	contains "$output" TELEGRAM_ALLOWED_USER_ID
	claw pair --guest
}

@test "a guest is told once to slow down, an owner never, and strangers cannot fill the log" {
	configure '.channels.telegram.allow = [2002]'
	telegram burst "$(jq -cn '{messages: [range(40) | {text: "guest", sender: 2002}, {text: "owner"},
		{text: "x", sender: 666}]}')" >/dev/null
	telegram burst "$(jq -cn '{messages: [range(300) | {text: "x", sender: (7000 + .)}]}')" >/dev/null
	receive
	admitted >messages
	same "$(grep -c guest messages) $(grep -c owner messages) $(grep -c 'Too many' messages)" '30 40 1'
	same "$(grep -c '666 is not' "$CLAW_HOME/logs/telegram.log")" 6
	[ "$(grep -c 'is not in' "$CLAW_HOME/logs/telegram.log")" -le 102 ]
}

@test "a group that becomes a supergroup keeps its access and its workspace" {
	configure '.channels.telegram.groups = [-5]'
	start
	telegram say '{"chat": -5, "migrate_to_chat_id": -1005}'
	telegram say '{"chat": -7, "migrate_to_chat_id": -1007}'
	say '@Andy other' '{chat: -1007}'
	say '@Andy moved' '{chat: -1005}'
	same "$(hear '^in ')" 'in group-telegram--5: moved'
	claw pair revoke -1005
	same "$(judged telegram '{chatId: -1005, senderId: 1001}')" ''
}
