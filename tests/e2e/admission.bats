# What claw has accepted is not lost to wrong settings, and whoever it refuses is told.
# shellcheck disable=SC2016 # jq and the agent's shell expand these
load lib/common
load lib/telegram
load lib/schedule

setup() {
	common_setup
	start_telegram
	configure '.models.guest_env = {KEY: "dummy"}'
	cp "$CLAW_HOME/settings.json" whole.json
}

restore_settings() {
	cp whole.json "$CLAW_HOME/settings.json"
}

# accept [VARIABLE=VALUE...]: a receiver queues what has been said, and stops.
accept() {
	spawn recv /dev/null /dev/null env "$@" claw-tg-recv -q
	all_confirmed
	kill "${PID[recv]}"
	wait "${PID[recv]}"
}

# burst JQ-MESSAGES
burst() {
	telegram burst "$(jq -cn "{messages: [$1]}")" >/dev/null
}

# The chats that are sent a notice with these words, once for each notice.
told() {
	queued "select(.kind == \"notice\" and (.message | contains(\"$1\"))) | .chatId"
}

@test "messages wait through a tick that lacks the owner's variable, and then run in order" {
	configure 'del(.channels.telegram.owners)'
	burst 'range(5) | {text: "m\(.)"}'
	accept TELEGRAM_ALLOWED_USER_ID=1001
	claw tick
	holds 5 "$QUEUE/incoming/new"
	logged 'waits, as TELEGRAM_ALLOWED_USER_ID is not set'
	same "$(claw send meanwhile)" 'echo: meanwhile'
	TELEGRAM_ALLOWED_USER_ID=1001 claw tick
	same "$(turns | xargs)" 'meanwhile m0 m1 m2 m3 m4'
}

@test "messages wait through empty settings, and run as soon as those are mended" {
	say one && say two
	accept
	: >"$CLAW_HOME/settings.json"
	claw tick
	holds 2 "$QUEUE/incoming/new"
	rm "$CLAW_HOME"/logs/*
	spawn runner /dev/null /dev/null claw-run-agent -q
	eventually logged 'no channel has an owner'
	restore_settings
	eventually ran two
	same "$(turns | xargs)" 'one two'
}

@test "messages that are in line when the owners vanish wait too, and so does a held one" {
	say "fake:until $PWD/go" && say one && say two
	accept
	spawn runner /dev/null /dev/null claw-run-agent -q
	eventually ran fake:until
	configure 'del(.channels.telegram.owners)'
	mkdir -p "$QUEUE/held/telegram/new"
	record telegram held '{id: "h", bundle: "h", chatId: 1001, senderId: 1001}' >"$QUEUE/held/telegram/new/h.json"
	spawn recv /dev/null /dev/null claw-tg-recv -q
	touch go
	eventually eval '[ "$(cat "$CLAW_HOME"/logs/*.log | grep -c "waits, as")" -ge 3 ]'
	restore_settings
	eventually ran held
	same "$(turns | tail -n +2 | xargs)" 'one two held'
}

@test "an injected prompt and a notice wait for the settings, and then reach the chat" {
	say hello
	accept
	mkdir -p "$CLAW_HOME/inject"
	echo injected >"$CLAW_HOME/inject/a.txt"
	echo '{}' >"$CLAW_HOME/settings.json"
	claw notify noted || true
	claw tick
	same "$(turns)" ''
	holds 0 "$QUEUE/outgoing/cli"
	restore_settings
	claw tick
	same "$(posted | sort)" $'echo: hello\necho: injected\nnoted'
}

@test "with the channels turned off on purpose, an injected prompt runs" {
	say hello
	accept
	configure '.channels = {enabled: []}'
	claw inject injected
	claw tick
	ran injected
}

@test "a pipeline that lacks the settings leaves its message for the next one" {
	: >"$CLAW_HOME/settings.json"
	run -78 claw-run-agent < <(record telegram kept '{chatId: 1001, senderId: 1001}')
	restore_settings
	same "$(claw-run-agent </dev/null | jq -r .message)" 'echo: kept'
}

@test "a missing variable makes no guest of an owner, and no stranger of a guest" {
	configure '.channels.telegram += {owners: [3003], allow: [1001]}'
	say mine && say theirs '{sender: 2002}'
	accept TELEGRAM_ALLOWED_USER_ID=1001 TELEGRAM_DM_POLICY=open
	claw-run-agent -q --once
	same "$(queued | xargs)" 'mine theirs'
}

@test "a message whose sender is no longer listed is kept, and the owner is told once" {
	configure '.channels.telegram.allow = [2002]'
	say /help '{sender: 2002}' && say /last '{sender: 2002}'
	accept
	restore_settings
	claw tick
	contains "$(posted)" '2002 is not in channels.telegram'
	same "$(calls sendMessage | jq length)" 1
	holds 2 "$QUEUE/failed"
	configure '.channels.telegram.allow = [2002]'
	jq -r .id "$QUEUE"/failed/* | xargs claw queue retry
	claw tick
	hear Commands:
}

@test "claw pair revoke drops what waits from that person, and nothing else" {
	configure '.channels.telegram += {allow: [2002, 3003], groups: [-5]}'
	say direct '{sender: 2002}' && say '@Andy grouped' '{sender: 2002, chat: -5}'
	say other '{sender: 3003}' && say mine
	accept
	contains "$(claw pair revoke 2002)" 'Dropped 2 waiting messages'
	same "$(queued | xargs)" 'other mine'
	holds 0 "$QUEUE/failed"
}

@test "someone whose pairing failed is told so" {
	code=$(claw pair | sed -n 1p)
	say "$code" '{sender: 3003}'
	accept TELEGRAM_ALLOWED_USER_ID=1001
	claw tick
	contains "$(posted)" 'pairing failed'
}

@test "tasks are neither paused nor sent astray by a tick with empty settings" {
	use_command cat
	configure '.channels.telegram.allow = [2002] | .sandbox.runtime = "bwrap"'
	cp "$CLAW_HOME/settings.json" whole.json
	mkdir -p "$CLAW_HOME/workspaces/guest-telegram-2002"
	local theirs='{workspace: "guest-telegram-2002", route: {channel: "telegram", chatId: 2002, senderId: 2002}}'
	due_task queued "$theirs"
	claw-tick -q
	due_task theirs "$theirs"
	due_task mine '{route: {channel: "telegram", chatId: 1001, senderId: 1001}}'
	: >"$CLAW_HOME/settings.json"
	claw tick
	same "$(replies .message)" ''
	restore_settings
	claw tick
	same "$(outcomes queued) $(outcomes theirs) $(outcomes mine)" 'ok ok ok'
	hear 'do (queued|theirs|mine)' 3
}

@test "a task's answer waits for the chat when a tick lacks the channel's variables" {
	configure 'del(.channels.telegram | .owners, .bot_token)'
	local variables=("TELEGRAM_BOT_TOKEN=$TOKEN" TELEGRAM_ALLOWED_USER_ID=1001)
	say /help
	accept "${variables[@]}"
	nowhere "$TOKEN" "$CLAW_HOME"
	due_task water
	claw tick
	env "${variables[@]}" claw tick
	contains "$(posted)" 'do water'
}

@test "a backlog is no flood: the rate goes by when messages were written" {
	configure '.channels.telegram.dm_policy = "open"'
	burst '(now | floor) as $now | (range(48) | {text: "slow", sender: 2002, date: ($now - 30000 + 600 * .)}),
		(range(320) | {text: "slow", sender: (7000 + . % 80), date: ($now - 1000 + .)})'
	accept
	same "$(queued | sort | uniq -c | xargs)" '368 slow'
}

@test "past the channel's rate, each guest who is refused is told, and once" {
	configure '.channels.telegram.dm_policy = "open"'
	burst 'range(480) | {text: "fast", sender: (7000 + . % 80), date: 1700000000}'
	accept
	same "$(queued | grep -cx fast)" 300
	same "$(told 'Too many' | sort | xargs)" "$(seq 7000 7079 | xargs)"
}

@test "behind a very deep queue, each guest is still told once" {
	configure '.channels.telegram.dm_policy = "open"'
	mkdir -p "$QUEUE/outgoing/telegram/new"
	touch "$QUEUE"/outgoing/telegram/new/{1..1000}.json
	burst 'range(9) | {text: "more", sender: (7000 + . % 3)}'
	accept
	same "$(told 'are waiting' | xargs)" '7000 7001 7002'
}

@test "a hundred guests' commands at once are all answered, with few descriptors" {
	configure '.channels.telegram.dm_policy = "open"'
	mkdir "$CLAW_HOME/commands"
	printf '%s\n' '#!/bin/sh' '# Guests may use it.' 'sleep 0.1; echo fine' >"$CLAW_HOME/commands/check"
	chmod +x "$CLAW_HOME/commands/check"
	jq -cn 'range(7000; 7100) | {channel: "telegram", chatId: ., senderId: ., message: "/check"}' |
		claw-queue put >/dev/null
	(ulimit -n 100 && claw-run-agent -q --once)
	same "$(jq -r .message "$QUEUE"/outgoing/telegram/new/* | sort | uniq -c | xargs)" '100 fine'
}

# An agent that takes this many seconds to list its one model.
use_lister() {
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/lister" <<-EOF
		#!/bin/sh
		[ "\$1" != --models ] || { sleep $1 && exec jq -cn '{id: "big"}'; }
		exec jq -c --unbuffered '{type: "done", text: "\(.model) \(.command): \(.text)"}'
	EOF
	chmod +x "$CLAW_HOME/drivers/lister"
	configure '.models.provider = "lister"'
}

answers_to() {
	for text; do record irc "$text"; done >input
	claw-run-agent <input | jq -r .message
}

@test "words that only look like a model command reach the agent, in their place" {
	use_lister 0
	same "$(answers_to first 'Model 3 high' 'model status low' last)" \
		"$(printf 'null null: %s\n' first 'Model 3 high' 'model status low' last)"
}

@test "a message waits for the change of model before it, however slow the agent's list" {
	use_lister 3.5
	same "$(answers_to 'model big high' after)" $'lister: big, high effort\nbig null: after'
}

@test "such words, cut short by a stop, run at the next start" {
	use_lister 30
	record irc 'Model 3 high' | claw-queue put >/dev/null
	spawn runner /dev/null /dev/null claw-run-agent -q
	eventually eval 'descendants "${PID[runner]}" | xargs ps -o comm= -p | grep -x sleep'
	kill "${PID[runner]}"
	wait "${PID[runner]}"
	same "$(queued)" 'Model 3 high'
}

@test "/retry passes over the kept message of someone who has lost access" {
	configure '.channels.telegram.groups = [-5]'
	mkdir -p "$QUEUE/failed"
	local kept='group: true, chatId: "-5", failure: {queue: "incoming"}'
	record telegram /help "{$kept, senderId: \"1001\"}" >"$QUEUE/failed/1.json"
	record telegram theirs "{$kept, senderId: \"2002\"}" >"$QUEUE/failed/2.json"
	contains "$(record telegram /retry '{group: true, chatId: -5, senderId: 1001}' | claw-run-agent)" Commands:
}

@test "an answer that the disk refuses is asked for again, and its question stays open" {
	claw start
	spawn ask /dev/null answer claw ask 'Deploy?' yes no
	asked Deploy
	contains "$(record telegram yes '{chatId: 1001, senderId: 1001}' |
		(trap '' XFSZ && ulimit -f 0 && claw-run-agent --no-keep))" 'cannot be saved'
	say yes
	wait "${PID[ask]}"
	same "$(cat answer)" yes
}

@test "a request that the host cannot open is answered" {
	local requests=$CLAW_HOME/state/workspaces/main/requests
	mkdir -p "$requests"/{new,waiting/one}
	ln -s nowhere "$requests/new/one"
	"$BUILD/libexec/claw/serve-requests" main
	same "$(cat "$requests"/waiting/one/{status,stderr})" $'65\nclaw: the host cannot open the request'
}
