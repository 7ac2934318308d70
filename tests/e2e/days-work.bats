# Where usage limits, plans, topics, projects and crashes meet, with the real agents in their sandbox.
# shellcheck disable=SC2016 # the agent's shell expands these
load lib/common
load lib/telegram
load lib/agents

setup() {
	common_setup
	start_telegram
	use_codex && use_claude
	configure 'del(.sandbox, .approvals)'
	WORKSPACE=$CLAW_HOME/workspaces/main
}

# account JQ-OBJECT: what the vendor refuses.
account() {
	control "$MODEL" limit "$(jq -cn "$1")"
}

limit_ends() {
	account '{}'
	say '/limit now'
}

model_heard() {
	model_request | grep -qF -- "$1"
}

BUSY='stub:run touch begun; until [ -e go ]; do sleep 0.05; done'

begun() {
	eventually test -e "$WORKSPACE/begun"
}

@test "a message that waits, runs or has failed stays in its workspace after /workspace" {
	use_command 'read -r words; case $words in *fail*) [ -e mended ] || exit 1 ;; *busy*)
		touch begun; until [ -e go ]; do sleep 0.05; done ;; esac; echo "$words in ${PWD##*/}"'
	claw workspace add web
	claw start
	say fail && say busy && say early
	begun
	say '/workspace web' && say late
	hear 'late in web'
	hear '1 message that you sent before still waits in main'
	claw stop
	touch "$WORKSPACE"/{go,mended}
	claw start
	say '/retry all'
	same "$(hear '^(fail|busy|early) in' 3 | sort | paste -sd ,)" 'busy in main,early in main,fail in main'
}

@test "what is sent while /workspace runs does not wait for the former workspace's turn" {
	use_command 'read -r words; case $words in *busy*) touch begun; sleep 600 ;; esac; echo "$words in ${PWD##*/}"'
	claw workspace add web
	claw workspace add api
	# claw gets these in one batch, so each arrives before the commands have run.
	say busy && say '/workspace web' && say one && say two && say '/workspace api' && say three
	claw start
	same "$(hear '^(one|two) in' 2 | paste -sd ,)" 'one in web,two in web'
	same "$(hear '^three in')" 'three in api'
}

@test "words that follow a plan change nothing, though a crash cut it short" {
	claw start
	say '/plan stub:slow 600'
	eventually model_heard stub:slow
	say 'stub:run touch made'
	eventually holds 1 "$QUEUE/incoming/new"
	kill -9 "$(pgrep -P "$(cat "$CLAW_HOME/state/supervisor")" -f claw-run-agent)"
	hear 'tool said|refused'
	not test -e "$WORKSPACE/made"
}

@test "a /steer that joins no turn revises the open plan, from a terminal too" {
	use_command 'touch made 2>/dev/null; cat'
	claw plan plums
	claw steer and pears
	not test -e "$WORKSPACE/made"
}

@test "a fallback's plan stays open when the usual agent begins its session" {
	configure '.models.fallback = ["openai"]'
	account '{refuse: "plan", api: "messages"}'
	claw start
	say hello
	hear 'echo: hello'
	say /new && say '/plan plums'
	hear 'echo: plums'
	limit_ends
	hear 'Trying now'
	claw send -n 'from a script'
	say yes
	hear 'echo: I approve'
}

@test "a cut turn gets its message again if another turn has come between" {
	account '{refuse: "plan", tools: true}'
	claw start
	claw inject 'stub:run echo plum'
	hear 'Its work waits'
	say hello
	eventually holds 2 "$QUEUE/incoming/new"
	limit_ends
	hear 'tool said: plum'
	model_heard 'Check what is done already'
}

@test "a fallback hears what was steered in, and serves /btw and /last" {
	configure '.models.fallback = ["openai"]'
	claw start
	say "$BUSY"
	begun
	say '/steer spare the quinces'
	hear 'The agent has it'
	account '{refuse: "plan", api: "messages"}'
	touch "$WORKSPACE/go"
	hear 'tool said'
	model_heard 'spare the quinces'
	say 'the dog is Rex'
	hear 'echo: the dog is Rex'
	same "$(claw last)" 'echo: the dog is Rex'
	same "$(claw btw which dog)" 'echo: which dog'
	model_heard Rex
}

@test "send --json --wait lists what was changed before the limit too" {
	git init -q "$HOME/app"
	git -C "$HOME/app" -c user.name=Owner -c user.email=o@example.org commit -qm first --allow-empty
	claw workspace add app --project "$HOME/app" --allow
	account '{refuse: "plan", tools: true}'
	claw start
	spawn script /dev/null result.json claw send -w app --json --wait 'stub:run echo x >early'
	hear 'Its work waits'
	say /stop
	limit_ends
	wait "${PID[script]}"
	same "$(jq -c .changed result.json)" '["early"]'
}

@test "/steer joins no other topic's turn" {
	claw start
	in_topic 7 "$BUSY"
	begun
	in_topic 8 '/steer turn left'
	eventually holds 1 "$QUEUE/incoming/new"
	in_topic 8 /queue
	hear '1. turn left'
	touch "$WORKSPACE/go"
	same "$(telegram messages '{"match": "echo: turn left", "count": 1}' | jq '.[].thread')" 8
}

@test "a background job's notice goes to its own topic, whichever turn runs" {
	claw start
	job='until [ -e begun ]; do sleep 0.1; done; claw notify ripe; touch go'
	in_topic 7 "stub:tool Bash {\"command\": \"$job\", \"run_in_background\": true}"
	hear 'tool said'
	in_topic 8 "$BUSY"
	same "$(telegram messages '{"match": "^ripe", "count": 1}' | jq '.[].thread')" 7
}

@test "/stop ends a /btw, and says what is held" {
	claw start
	say '/btw stub:slow 600'
	eventually model_heard stub:slow
	say /stop
	hear 'side question was stopped'
	nowhere stub:slow "$CLAW_HOME/state/workspaces/main/home" --include='*.jsonl'
	account '{refuse: "plan"}'
	say hello
	hear 'Its work waits'
	say /stop
	hear 'Nothing is running. 1 message waits'
}

@test "a guest hears why a command was misused, and only the owner why one is broken" {
	configure '.channels.telegram.allow = [2002]'
	mkdir "$CLAW_HOME/commands"
	printf '#!/bin/sh\n# usage: /menu\n# Show it\n# Guests may use it.\ncat /home/ann/menu\n' >"$CLAW_HOME/commands/menu"
	chmod +x "$CLAW_HOME/commands/menu"
	claw start
	say /menu '{sender: 2002}'
	say '/last words' '{sender: 2002}'
	hear 'unexpected argument'
	hear 'owner has been told'
	same "$(telegram messages '{"match": "/home/ann", "count": 1}' | jq -r '.[].chat')" 1001
}
