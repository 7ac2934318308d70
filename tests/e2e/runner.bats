load lib/common
load lib/telegram

start_runner() {
	spawn "${1:-runner}" /dev/null /dev/null claw-run-agent -q
}

ask() {
	record irc "$1" | claw-queue put
}

answer() {
	timeout 30 claw-queue take -w outgoing/irc | jq -r .message
}

@test "the agent stays warm, ends when idle, and is resumed by id" {
	configure '.models.idle_timeout = 2'
	ask one && ask two
	start_runner
	answer
	answer
	same "$(jq -s 'map(.pid) | unique | length' "$LEDGER")" 1
	eventually gone "$(jq -s '.[0].pid' "$LEDGER")"
	ask three
	same "$(answer)" 'echo: three'
	same "$(jq -sc '[map(.session), map(.pid)] | map(unique | length)' "$LEDGER")" '[1,2]'
}

@test "a command gets the message exactly, on stdin, and no token" {
	use_command 'cat >got; env'
	text=$'price is $(echo 5) "ok" `id` \\n\n-second line'
	run -0 env TELEGRAM_BOT_TOKEN=1:never-in-the-agent OTHER_SECRET=x claw send "$text"
	same "$(cat "$CLAW_HOME/workspaces/main/got" && echo .)" "$text."
	not contains "$output" TELEGRAM
	not contains "$output" OTHER_SECRET
	contains "$output" FAKE_LEDGER=
}

@test "a failed command says why" {
	use_command 'echo out of cheese >&2; exit 3'
	run -1 claw send hello
	contains "$output" 'exit status 3: out of cheese'
}

@test "a command that never stops printing is ended at the limit" {
	use_command yes
	run -1 claw send hello
	contains "$output" 'limit of 8 MiB'
}

@test "a missing program or interpreter is named" {
	configure 'del(.models.anthropic.path)'
	run -1 claw send hello
	contains "$output" 'cannot find the program claude'
	printf '#!/usr/bin/env no-such-runtime\n' >agent && chmod +x agent
	configure --arg path "$PWD/agent" '.models.anthropic.path = $path'
	run -1 claw send hello
	contains "$output" no-such-runtime
}

@test "a turn has a deadline" {
	configure '.models.turn_timeout = 1'
	run -1 claw send "fake:until $PWD/never"
	contains "$output" 'stopped after 1 s'
	gone "$(jq .pid "$LEDGER")"
}

@test "/abort ends an agent that ignores TERM, and its child, before it confirms" {
	start_runner
	ask "fake:stubborn $PWD/child"
	eventually test -s child
	ask /abort
	same "$(answer)" Stopped.
	gone "$(cat child)"
	gone "$(jq .pid "$LEDGER")"
}

@test "an unknown session is tried once more as a new one, and the refusal's id is not kept" {
	mkdir -p "$CLAW_HOME/state/workspaces/main/sessions"
	echo unknown-1 >"$CLAW_HOME/state/workspaces/main/sessions/anthropic"
	run -0 claw send hello
	contains "$output" 'could not be resumed'
	contains "$output" 'echo: hello'
	same "$(cat "$CLAW_HOME/state/workspaces/main/sessions/anthropic")" "$(jq -r .session "$LEDGER")"
}

@test "a script's usage limit is a failure that shows the reset time and keeps the message" {
	run -75 claw send "fake:error You've hit your limit · resets 5pm"
	contains "$output" 'has reached a limit'
	contains "$output" 'resets 5pm'
	holds 1 "$QUEUE/failed"
}

@test "a huge event and a flood on stderr do not end the turn" {
	same "$(claw send fake:huge 20)" 'echo: fake:huge 20'
	same "$(claw send fake:stderr 200000)" 'echo: fake:stderr 200000'
}

@test "what is said before a tool call is part of the answer" {
	same "$(claw send fake:preamble Here.)" $'Here.\n\necho: fake:preamble Here.'
}

@test "a turn ends on its own result, not on a background task's" {
	same "$(claw send fake:background)" 'echo: fake:background'
}

@test "an agent that crashes is reported and replaced" {
	start_runner
	ask 'fake:die 9' && ask again
	contains "$(answer)" 'exit status 9: the fake has crashed'
	same "$(answer)" 'echo: again'
}

@test "one of two workers works; when it is killed the other reports its turn and does the rest" {
	mkdir -p "$QUEUE/incoming/new"
	record irc "fake:until $PWD/go" >"$QUEUE/incoming/new/1.json"
	echo '{broken' >"$QUEUE/incoming/new/2.json"
	for n in 3 4 5; do record irc "m$n" >"$QUEUE/incoming/new/$n.json"; done
	start_runner first
	eventually ran fake:until
	start_runner second
	eventually grep -q 'standing by' second.err
	kill -9 "${PID[first]}"
	record irc m6 >6.json && mv 6.json "$QUEUE/incoming/new"
	notice=$(answer)
	contains "$notice" interrupted
	contains "$notice" "fake:until $PWD/go"
	for n in 3 4 5 6; do same "$(answer)" "echo: m$n"; done
	same "$(turns | grep -c until)" 1
	same "$(cat "$QUEUE"/failed/*.raw)" '{broken'

	touch go
	ask /retry
	same "$(answer)" "echo: fake:until $PWD/go"
	ask /retry
	same "$(answer)" 'There is nothing to retry.'
}

@test "the owner hears of a broken record" {
	start_telegram
	claw start
	echo '{"channel": 5}' >bad && mv bad "$QUEUE/incoming/new"
	hear 'broken record was set aside'
}

@test "a turn waits for a script that holds the workspace's lock" {
	mkdir -p "$CLAW_HOME/state/workspaces/main"
	exec 7>>"$CLAW_HOME/state/workspaces/main/lock"
	flock 7
	start_runner
	ask patient && ask /abort
	same "$(answer)" 'Nothing is running. 1 message waits: see /queue.'
	same "$(turns)" ''
	exec 7>&-
	same "$(answer)" 'echo: patient'
}

@test "a record cannot speak for a stranger, or name its own workspace" {
	start_telegram
	{
		record telegram stranger '{chatId: "666", senderId: "666"}'
		record telegram /help '{chatId: "666", senderId: "666"}'
		record irc local '{workspace: "other", role: "guest"}'
	} | claw-run-agent >replies
	same "$(turns)" local
	same "$(jq -r 'select(.kind != "alert") | .channel' replies)" irc
	not grep -q '"chatId":"666"' replies
	same "$(ls "$CLAW_HOME/workspaces")" main
}

@test "/abort and /abort_bash reach what came just before them" {
	{
		record irc "fake:until $PWD/never" && record irc /abort
	} >input
	same "$(timeout 20 claw-run-agent <input | jq -r .message)" Stopped.
	{
		record irc '!sleep 1000' && record irc /abort_bash
	} >input
	contains "$(timeout 20 claw-run-agent <input | jq -r .message)" 'Ending it.'
}
