# Several real agents in one workspace, in the default sandbox: by topic, consulted, and for /btw.
load lib/common
load lib/telegram
load lib/agents

setup() {
	common_setup
	start_telegram
	use_pi && use_codex && use_claude
	configure 'del(.sandbox, .approvals)'
	WORKSPACE=$CLAW_HOME/workspaces/main
	PRIVATE=$CLAW_HOME/state/workspaces/main/home
	claw start
}

model_heard() {
	model_request | grep -qF -- "$1"
}

answers_a_side_question() {
	claw provider "$1"
	say 'the word is plum'
	hear 'echo: the word is plum'
	say 'stub:run touch begun; until [ -e go ]; do sleep 0.05; done; echo finished'
	eventually test -e "$WORKSPACE/begun"
	say '/btw which quince?'
	hear 'echo: which quince'
	model_heard 'echo: the word is plum'
	say '/btw stub:run touch written'
	hear '^(tool said|echo: \[claw\] That was refused)'
	not test -e "$WORKSPACE/written"
	touch "$WORKSPACE/go"
	hear '^tool said: [\s\S]*finished'
	claw restart
	say next
	hear 'echo: next'
	model_heard plum
	not model_heard quince
	nowhere quince "$WORKSPACE" "$PRIVATE" --include='*.jsonl' --include=history.txt
}

@test "claude: /btw is answered from a copy of the session, while the turn goes on" { answers_a_side_question anthropic; }
@test "codex: /btw is answered from a copy of the session, while the turn goes on" { answers_a_side_question openai; }
@test "pi: /btw is answered from a copy of the session, while the turn goes on" { answers_a_side_question pi; }

@test "/btw is answered even if the agent has not saved the session" {
	mkdir -p "$PRIVATE/../sessions"
	for provider in anthropic openai pi; do
		echo 00000000-0000-4000-8000-000000000000 >"$PRIVATE/../sessions/$provider"
		claw provider $provider
		same "$(claw btw hello)" 'echo: hello'
	done
}

@test "a consulted agent reads the files, changes none, and is heard by that conversation alone" {
	claw model sonnet
	say 'stub:run echo plum >notes.txt'
	hear 'tool said'
	for provider in openai pi; do
		say "/consult $provider stub:run cat notes.txt"
	done
	hear '^tool said: [\s\S]*plum' 2
	not model_heard sonnet
	say '/consult anthropic stub:run touch written'
	hear 'refused'
	not test -e "$WORKSPACE/written"
	in_topic 7 elsewhere
	hear 'echo: elsewhere'
	not model_heard 'was asked'
	say $'and so?\nstub:count'
	model_heard_both() { model_heard 'openai was asked' && model_heard 'pi was asked'; }
	eventually model_heard_both
	eventually not test -e "$PRIVATE/../consulted/workspace"
}

@test "three agents work in three topics, and none ends another's background work" {
	topic=0
	for provider in anthropic openai pi; do
		topic=$((topic + 1))
		in_topic $topic "/provider $provider"
		in_topic $topic "stub:run setsid flock held$topic sleep 1000 >/dev/null 2>&1 & while flock -n held$topic true; do sleep 0.05; done"
		hear 'tool said' $topic
	done
	claw model sonnet
	say hello
	hear 'echo: hello'
	for topic in 1 2 3; do
		not flock -n "$WORKSPACE/held$topic" true
	done
	not contains "$(posted)" 'cut short'
}

@test "! and claw shell get the login of the conversation's provider" {
	claw workspace add api
	claw provider -w api openai
	in_topic 7 '/provider pi' && in_topic 7 '!ls -d ~/.pi/agent/models.json'
	hear 'exit 0'
	claw shell -w api sh -c 'test -e ~/.codex/config.toml'
	not claw shell sh -c 'test -e ~/.codex/config.toml'
}

changes_model_and_approvals_while_warm() {
	in_topic 7 "/provider $1"
	in_topic 7 'stub:run setsid flock held sleep 1000 >/dev/null 2>&1 & while flock -n held true; do sleep 0.05; done'
	hear 'tool said'
	in_topic 7 "/model $2" && in_topic 7 '/approvals ask' && in_topic 7 'stub:run touch allowed'
	asked 'touch allowed'
	not test -e "$WORKSPACE/allowed"
	in_topic 7 yes
	hear 'tool said' 2
	contains "$(model_request | jq -r .model)" "${2#*/}"
	in_topic 7 '/btw aside'
	hear 'echo: aside'
	nowhere "$2" "${PRIVATE%/home}" --include=pi-defaults.json
	in_topic 7 '/model default' && in_topic 7 '/approvals never' && in_topic 7 'stub:run touch unasked'
	hear 'tool said' 3
	not contains "$(model_request | jq -r .model)" "${2#*/}"
	not flock -n "$WORKSPACE/held" true
	in_topic 7 "/model $2" && in_topic 7 again && in_topic 8 "/provider $1" && in_topic 8 elsewhere
	hear 'echo: elsewhere'
	not contains "$(model_request | jq -r .model)" "${2#*/}"
}

@test "claude: a warm agent takes a new model and approvals" { changes_model_and_approvals_while_warm anthropic haiku; }
@test "codex: a warm agent takes a new model and approvals" { changes_model_and_approvals_while_warm openai gpt-5.5; }
@test "pi: a warm agent takes a new model and approvals" { changes_model_and_approvals_while_warm pi anthropic/claude-haiku-4-5; }
