# Which agent, model and approvals a message runs with, shown by drivers that say what they got.
load lib/common
load lib/telegram
load lib/project

setup() {
	common_setup
	start_telegram
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/red" <<-'EOF'
		#!/bin/sh
		[ "${1:-}" != --terminal ] || exec echo "${0##*/} opens $2"
		[ $# -eq 0 ] || exit 69
		exec jq -c --unbuffered --arg name "${0##*/}" --arg pid $$ '
			select(.type == "prompt") |
			{type: "session", id: (.session // "s\($pid)")},
			if .text == "fail" then {type: "failed", cause: "other", text: "\($name) with \(.model)"} else empty end,
			if .text == "work" then {type: "background", tasks: ["a build"]} else empty end,
			{type: "done", text: "\(.text): \($name) \(.model // "-") \(.effort // "-") \(.approvals) \(.session // "new") pid \($pid)"}'
	EOF
	chmod +x "$CLAW_HOME/drivers/red"
	cp "$CLAW_HOME/drivers/red" "$CLAW_HOME/drivers/blue"
	configure '.models += {provider: "red", red: {model: "ruby"}, blue: {effort: "low"}}'
}

# answer_to TEXT [JQ-OBJECT]: through a runner of its own.
answer_to() {
	record cli "$@" | claw-run-agent | jq -r .message
}

@test "a record chooses the provider, the model or a fresh session for itself alone" {
	contains "$(answer_to one '{provider: " Blue"}')" 'one: blue - low never new'
	contains "$(answer_to two '{provider: "blue", model: "navy"}')" 'two: blue navy low never s'
	contains "$(answer_to three '{model: "rose"}')" 'three: red rose - never new'
	contains "$(answer_to four '{isolated: true}')" 'four: red ruby - never new'
	contains "$(answer_to five)" 'five: red ruby - never s'
}

@test "a record that names no known provider fails, and says which there are" {
	contains "$(answer_to hello '{provider: "../red"}')" "no provider '../red'. Choose one of: anthropic"
}

@test "a guest's record does not choose the agent" {
	configure '.channels.telegram.allow = ["2002"]'
	record telegram hello '{chatId: "2002", senderId: "2002", provider: "blue", model: "navy"}' |
		claw-run-agent >out
	contains "$(jq -r .message out)" 'hello: red ruby'
}

pid_in() {
	hear "^$1: " | sed 's/.* pid //'
}

@test "a topic's provider, model and approvals are its own, until it goes back to the default" {
	claw start
	in_topic 7 '/provider Blue --model navy' && in_topic 7 '/approvals ASK'
	hear 'blue: navy, low effort \(in this topic\)'
	hear 'approvals: ask \(in this topic\), so the agent asks'
	in_topic 7 seven && in_topic 8 eight && say main
	hear 'seven: blue navy low ask'
	hear 'eight: red ruby - never'
	hear 'main: red ruby - never'
	same "$(claw provider)" 'red: ruby'

	say '/model rose high' && in_topic 8 follows
	hear 'follows: red rose high never'
	in_topic 7 '/provider default' && in_topic 7 '/approvals default' && in_topic 7 back
	hear 'back: red rose high never'
	in_topic 7 '/provider green'
	hear 'models.provider: .*green'
}

@test "a workspace's choices hold in its topics, and in no other workspace" {
	claw workspace add api
	same "$(claw provider -w api blue)" 'blue: its default model, low effort (in api)'
	claw start
	in_topic 7 '/workspace api' && in_topic 7 '/model navy' && in_topic 7 seven && say main
	hear 'seven: blue navy low'
	hear 'main: red ruby'
	in_topic 7 /session
	hear 'session: blue s[0-9]'
	contains "$(claw session -w api)" 'session: blue (new)'
}

@test "a change of model or approvals restarts no agent, and one of its arguments does" {
	claw start
	say one && hear one:
	say '/model rose' && say '/approvals ask'
	in_topic 7 '/provider blue --model navy' && in_topic 7 seven && say two
	same "$(pid_in two)" "$(pid_in one)"
	hear 'two: red rose - ask'
	hear seven:
	configure '.models.blue.args = ["-x"]'
	say three && in_topic 7 again
	same "$(pid_in three)" "$(pid_in one)"
	not same "$(pid_in again)" "$(pid_in seven)"
}

@test "other topics and isolated turns leave background work alone, and their agents do not pile up" {
	configure '.models.idle_agents = 2'
	claw start
	in_topic 1 work
	for topic in 2 3 4 5 6; do
		in_topic $topic "t$topic"
	done
	record telegram alone '{chatId: "1001", senderId: "1001", isolated: true}' | claw-queue put
	for answer in t2 t3 t4 t5 alone; do
		eventually gone "$(pid_in $answer)"
	done
	in_topic 1 later
	same "$(pid_in later)" "$(pid_in work)"
	not contains "$(posted)" 'cut short'
}

@test "no topic's agent keeps access that the workspace has lost, or a session that another has taken" {
	claw start
	in_topic 7 seven
	in_topic 8 "/resume s$(pid_in seven)" && in_topic 8 eight
	hear "eight: .* s$(pid_in seven) "
	eventually gone "$(pid_in seven)"
	configure '.sandbox.network = "allowlist"'
	say main
	eventually gone "$(pid_in eight)"
}

@test "a task's model goes only to its own provider" {
	claw task add --name pinned --every 1h --model rose pinned
	claw task add --name other --every 1h --provider BLUE other
	claw task add --name follows --every 1h follows
	echo '{"every": "1h", "model": "cherry", "prompt": "by hand"}' >"$CLAW_HOME/tasks/written.json"
	claw start
	claw task run other
	hear 'other: blue - low'
	claw config set models.provider blue
	for name in pinned follows written; do
		claw task run $name
	done
	hear 'pinned: red rose'
	hear 'follows: blue - low'
	hear 'by hand: red cherry'

	claw task edit pinned --provider blue
	same "$(claw task show pinned --json | jq -c '[.provider, .model]')" '["blue",null]'
	run -64 claw task edit pinned --provider green
	contains "$output" green
}

@test "a retry does not take a record's model to the conversation's new provider" {
	claw start
	record telegram fail '{chatId: "1001", senderId: "1001", model: "rose"}' | claw-queue put
	hear 'red with rose'
	say '/provider blue' && say /retry
	hear 'red with rose' 2
}

@test "a phone's dash is read as two hyphens" {
	claw start
	say '/provider blue —model navy' && say '/provider red –model=rose' && say '/name a — b'
	hear 'blue: navy'
	hear 'red: rose'
	hear 'called a — b'
}

@test "/new TEXT starts afresh with that text, in its place among the messages" {
	configure '.channels.telegram.allow = ["2002"]'
	say before && say $'/New two\nlines' && say after && say '/new guest' '{sender: 2002}'
	claw start
	contains "$(hear '^two')" $'two\nlines: red ruby - never new'
	hear "^after: .* s$(pid_in $'two\nlines' | tail -n 1) "
	not same "$(pid_in before)" "$(pid_in after)"
	hear '^guest: .* new'
	contains "$(claw new from the shell)" 'from the shell: red ruby - never new'
	say '/clear the cache'
	hear "unexpected argument 'the'"
}

@test "an agent's program stands for its provider" {
	same "$(claw send -n --json --provider Claude hello | jq -r .provider)" anthropic
	contains "$(claw consult claude hello)" 'echo: '
	claw config set models.fallback claude
}

@test "/consult and /btw are the owner's, and explain wrong arguments" {
	configure '.channels.telegram.allow = ["2002"]'
	claw start
	say '/consult blue hello' '{sender: 2002}' && say '/btw hello' '{sender: 2002}'
	hear 'Only the owner' 2
	say '/consult review this' && say '/consult blue' && say /btw
	hear 'give a provider and a question' 2
	hear 'give a question'
	contains "$(claw consult Blue, is it right)" 'is it right: blue - low never new'
	contains "$(claw btw what now)" 'what now: red ruby'
}

@test "a side question's failure is told" {
	run -1 claw btw fail
	contains "$output" 'the agent failed: red with ruby'
}

@test "claw resume --terminal opens a project's topic with that topic's provider" {
	make_repository app
	add_project app
	claw start
	in_topic 7 '/workspace app' && in_topic 7 '/provider blue' && in_topic 7 seven
	session=s$(pid_in seven)
	same "$(claw resume -w app --terminal)" "blue opens $session"
	same "$(cd "$DESK" && claw resume --terminal)" "blue opens $session"
}

@test "agents that are slow to end do not pile up behind main's topics" {
	configure '.models += {idle_agents: 1, parallel: 1}'
	cat >"$CLAW_HOME/drivers/red" <<-EOF
		#!/bin/sh
		trap 'sleep 0.3; rm "$PWD/alive/\$\$"; exit' TERM
		touch "$PWD/alive/\$\$"
		read -r request
		echo "{\"type\": \"done\", \"text\": \"\$(ls "$PWD/alive" | wc -l) alive\"}"
		while sleep 0.05; [ -d "$PWD/alive" ]; do :; done
	EOF
	mkdir alive
	for topic in 1 2 3 4 5 6; do
		in_topic $topic hello
	done
	claw start
	[ "$(hear alive 6 | sort -n | awk 'END { print $1 }')" -le 2 ]
}
