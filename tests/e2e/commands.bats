# Chat commands that do not depend on which agent runs.
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
	claw start
}

busy() {
	say "fake:until $PWD/go"
	eventually ran fake:until
}

press() {
	telegram update "$(jq -cn --arg data "$1" --argjson from "${2:-1001}" '{callback_query: {
		id: (now | tostring), $data, from: {id: $from, first_name: "Ann"},
		message: {message_id: 1, date: 1, chat: {id: $from, type: "private"}}}}')"
}

# The data of the newest button whose label matches.
button() {
	calls sendMessage | jq -er --arg wanted "$1" \
		'[.. | objects | select(.callback_data? and (.text | test($wanted)))] | last.callback_data'
}

@test "/status and /help answer during a turn, and show what waits" {
	busy
	say 'in line' && say /status && say /START
	status=$(hear 'claw: running for')
	contains "$status" 'turn in main'
	contains "$status" '1 waiting'
	contains "$(hear 'Commands:')" /abort
	not ran 'in line'
}

@test "/status in a group does not quote a private turn" {
	configure '.channels.telegram.groups = ["-5"]'
	busy
	say '/status@claw_bot' '{chat: -5}'
	not contains "$(hear 'claw: running')" fake:until
}

@test "Ctrl-C in claw chat withdraws what waits, and leaves another chat's turn alone" {
	busy
	tmux -f /dev/null -S screen new-session -d claw chat 3>&-
	tmux -S screen send-keys one Enter two Enter
	eventually status_is '.queue.waiting == 2'
	tmux -S screen send-keys C-c
	eventually status_is '.queue.waiting == 0'
	touch go
	hear 'echo: fake:until'
	tmux -S screen kill-server
}

@test "! says when it shows only the end" {
	say '!!seq 7000'
	hear 'only the last 30000 bytes'
}

@test "a message that has to wait is marked" {
	busy
	say 'in line'
	calls setMessageReaction 1
}

@test "/new and its other names start afresh, for what follows in the same burst too" {
	claw stop
	for text in one /new two /clear three /reset four '!reset' five; do say "$text"; done
	claw start
	hear 'echo: five'
	same "$(turns | paste -sd ' ')" 'one two three four five'
	first=$(jq -s '.[0].session' "$LEDGER")
	not test "$(jq -s '.[-1].session' "$LEDGER")" = "$first"
	say /new && say six
	hear 'echo: six'
	same "$(jq -s '.[-1].session == .[-2].session' "$LEDGER")" false
}

@test "nothing that waits vanishes at /new, /resume or /abort" {
	busy
	for text in a b c /new /resume /abort; do say "$text"; done
	hear 'Stopped. 3 waiting'
	same "$(hear '^echo: [abc]$' 3)" $'echo: a\necho: b\necho: c'
}

@test "a session can be named before its first turn, and resumed by name or button" {
	say '/name Evil Plan' && say plot
	hear 'echo: plot'
	say /new && say groceries
	hear 'echo: groceries'
	say '/resume evil plan' && say /last
	hear 'echo: plot' 2
	say /resume
	hear 'Which session'
	press "$(button groceries)"
	hear 'Resumed: groceries'
	say '/resume nonesuch'
	hear 'no session called nonesuch'
	contains "$(claw resume)" 'Evil Plan'
}

@test "an executable in commands/ is a command, and gets its words as text" {
	mkdir "$CLAW_HOME/commands"
	printf '#!/bin/sh\n# usage: /greet\n# Say hello\necho "hello $2 from $CLAW_CHANNEL $(jq -r .sender)"\n' \
		>"$CLAW_HOME/commands/greet"
	chmod +x "$CLAW_HOME/commands/greet"
	say '/greet x $(id)' && say '/help own'
	hear 'hello \$\(id\) from telegram Ann'
	hear '/greet: Say hello'
	contains "$(claw greet a b </dev/null)" 'hello b'
}

@test "other slashes, paths and sentences reach the agent" {
	for text in /review '/etc/hosts is wrong' 'models are hard' 'model trains are fun' '!!!' \
		'model accuracy low' '![logo](https://example.org/a.png) Title'; do
		say "$text"
	done
	hear '^echo' 7
}

@test "forwarded text is never a command" {
	use_command cat
	say /quit '{forward_origin: {type: "hidden_user", sender_user_name: "X", date: 1}}'
	say '!touch proof' '{forward_origin: {type: "hidden_user", sender_user_name: "X", date: 1}}'
	hear 'Forwarded.*!touch proof'
	status_is .running
}

@test "! runs during a turn and shows the exit code, and /abort_bash ends it" {
	busy
	say '!pwd; echo \`\`\`; exit 3'
	contains "$(hear 'exit 3\]')" "$CLAW_HOME/workspaces/main"
	say "!echo begun; touch $PWD/begun; sleep 1000"
	eventually test -e begun
	say /abort_bash
	hear '\n *begun\n.*exit 143\]'
}

@test "a guest gets no owner's command" {
	configure '.channels.telegram.allow = ["2002"]'
	for text in '!id' /quit /status '/model opus' '/answer 1 1' /help; do say "$text" '{sender: 2002}'; done
	hear 'Only the owner' 5
	not contains "$(hear 'Commands:')" /quit
}

@test "/quit stops claw, and being delivered again does not stop it again" {
	message=$(telegram say '{"text": "/quit"}')
	hear Stopping
	eventually status_is '.running == false'
	telegram update "{\"message\": $message}"
	rm "$QUEUE"/seen/recv.* # as if the receiver had died before it could note the message
	claw start
	say after
	hear 'echo: after'
	same "$(hear Stopping)" Stopping.
}

@test "presets and auto choose a model and an effort" {
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/parrot" <<-'EOF'
		#!/bin/sh
		[ "$1" != --models ] || exec jq -cn '{id: ("long-" * 14), "label": "Long"}, {id: "short"}'
		exec jq -c --unbuffered '{type: "done", text: "using \(.model) \(.effort)"}'
	EOF
	chmod +x "$CLAW_HOME/drivers/parrot"
	configure '.models.parrot.presets = {code: "big high", write: "pen"}'
	same "$(claw provider parrot --model short)" 'parrot: short'
	say 'Model Auto'
	hear 'parrot: auto'
	same "$(claw send 'fix this bug')" 'using big high'
	same "$(claw send 'write a poem')" 'using pen medium'
	same "$(claw send 'a prefix, decoded')" 'using null low'
	say 'model short high'
	hear 'parrot: short, high effort'
	say '/model lon'
	eventually button Long
	press "$(button Long)"
	hear 'parrot: (long-){14}'
}

@test "only an owner can answer a question, and a stale button says so" {
	configure '.channels.telegram.allow = ["2002"]'
	spawn ask /dev/null answer claw ask 'Deploy?' yes no
	hear 'Deploy'
	say hi '{sender: 2002}'
	press "$(button '^no')" 2002
	hear 'Only the owner'
	press "$(button yes)"
	wait "${PID[ask]}"
	same "$(cat answer)" yes
	press "$(button '^no')"
	hear 'no longer open'
}

@test "claw ask takes typed answers, lets other messages by, and can time out" {
	spawn ask /dev/null answer claw ask 'Tea?' Green Black
	asked 'Tea'
	say 'something else' && say black
	wait "${PID[ask]}"
	same "$(cat answer)" Black
	hear 'echo: something else'
	spawn ask /dev/null answer claw ask 'Name?'
	asked 'Name'
	say 'Ann Other'
	wait "${PID[ask]}"
	same "$(cat answer)" 'Ann Other'
	run -1 --separate-stderr claw ask --timeout 1 'Anyone?'
	same "$output" ''
}

@test "a session that keeps failing gets the offer of a new one" {
	say 'fake:error bad block' && say 'fake:error bad block again'
	contains "$(hear 'bad block again')" 'keeps failing'
	same "$(hear 'keeps failing' | grep -c 'keeps failing')" 1
	same "$(button 'New session')" /new
}

@test "a mistyped subcommand gets a suggestion" {
	run -64 claw stauts
	contains "$output" 'did you mean sta'
}

@test "/last shows an answer that looks like a command's reply as text" {
	say first
	hear 'echo: first'
	facts=$(echo "$CLAW_HOME"/state/workspaces/main/known/anthropic/*)
	jq -nc '{last: ({message: "More?", buttons: [{"label": "Yes", data: "/quit"}]} | tojson)}' >"$facts"
	say /last
	contains "$(hear 'More')" '"buttons"'
	not button Yes
}

@test "an agent's question in a turn of claw send goes to the owner" {
	configure '.sandbox.runtime = "auto"'
	use_command 'claw ask "Which colour?"'
	spawn send /dev/null answer claw send hello
	asked 'Which colour'
	say green
	wait "${PID[send]}"
	same "$(cat answer)" green
}

@test "/compact does not claim what it has not done" {
	say /compact
	same "$(hear '[Cc]ompact')" 'There is nothing to compact yet.'
}

@test "/quit stops claw when a terminal's runner holds the queue" {
	claw stop
	mkfifo keys
	spawn chat keys chat.out claw chat
	exec 7>keys
	echo hello >&7
	eventually grep -q 'echo: hello' chat.out
	claw start
	say /quit
	eventually status_is '.running == false'
	exec 7>&-
}

@test "claw provider takes a model alone" {
	same "$(claw provider --model small)" 'anthropic: small'
}

@test "a session command refuses words that it would ignore" {
	claw send hello
	before=$(claw session)
	for line in 'delete --dry-run' 'new --topic' 'name --json' 'quit later' 'last 3' 'session --all'; do
		# shellcheck disable=SC2086
		run -64 claw $line
	done
	same "$(claw session)" "$before"
}

@test "a mistyped option is not taken for a prompt" {
	run -64 claw send --modle opus hello
	run -64 claw inject --file notes.txt
	same "$(turns)" ''
	contains "$(claw send -- --verbose does what)" '--verbose does what'
	contains "$(claw send '--verbose does what?')" '--verbose does what?'
}

@test "a mistake in a subcommand's words points to its help" {
	contains "$(claw stauts 2>&1)" 'did you mean status'
	contains "$(claw usage --jsn 2>&1)" "try 'claw usage --help'"
	contains "$(claw queue lsit 2>&1)" 'put, take, list, retry or drop'
}

@test "claw tasks lists them in a terminal" {
	claw task add --name brief --every 1h hello
	same "$(claw tasks)" "$(claw task list)"
}

@test "claw model refuses an effort that would be ignored" {
	mkdir "$CLAW_HOME/drivers"
	printf '#!/bin/sh\necho '\''{"id": "m", "efforts": ["low", "max"]}'\''\n' >"$CLAW_HOME/drivers/own"
	chmod +x "$CLAW_HOME/drivers/own"
	claw provider own
	same "$(claw model m max)" 'own: m, max effort'
	run -64 claw model n hihg
	contains "$output" 'low max'
	run -64 claw model code low
	contains "$output" models.own.presets
	same "$(claw model)" 'own: m, max effort'
}

@test "claw provider changes nothing if its model is refused, and takes --model=NAME" {
	run -64 claw provider pi --model -x
	same "$(claw config get models.provider)" anthropic
	same "$(claw provider pi --model=small)" 'pi: small'
}

@test "/status does not count itself" {
	say /status
	contains "$(hear 'claw: running')" 'queue: empty'
}

@test "an /abort that stopped a turn is traced to its end" {
	busy
	say /abort
	hear Stopped
	contains "$(claw trace)" answered
}
