# What is peculiar to one agent, and the drivers that need no real one.
# shellcheck disable=SC2030,SC2031 # each test has its own SESSION
load lib/common
load lib/agents
load lib/driver

setup() {
	common_setup
	WORKSPACE=$CLAW_HOME/workspaces/main
	case $BATS_TEST_DESCRIPTION in
	claude:* | codex:* | pi:*)
		configure 'del(.sandbox)'
		"use_${BATS_TEST_DESCRIPTION%%:*}"
		;;
	*) configure '.models.provider = "anthropic"' ;;
	esac
	mkdir -p "$WORKSPACE"
}

@test "claude: several questions are asked in turn, even with no approvals" {
	start_driver
	prompt "stub:tool AskUserQuestion $(jq -cn "{questions: [\"Tea\", \"Cake\"] | map({question: \"\(.)?\", header: ., multiSelect: false,
		options: [{label: \"Yes\", description: \"gladly\"}, {label: \"Never\", description: \"no\"}]})}")"
	next question
	same "$(field '[.text, .choices, .permission]')" '["Tea?\n\n- Yes: gladly\n- Never: no",["Yes","Never"],null]'
	answer '{choice: 1}'
	next question
	contains "$(field .text)" 'Cake?'
	answer '{text: "only lemon"}'
	answered
	contains "$ANSWER" Never
	contains "$ANSWER" 'only lemon'
}

@test "codex: the answer to a question that it does not wait for joins the turn" {
	start_driver
	prompt $'stub:tool request_user_input_async {"questions":[{"title":"Tea?","options":["Yes","Never"]}]}\nstub:linger'
	next question
	same "$(field '[.text, .choices]')" '["Tea?",["Yes","Never"]]'
	answer '{choice: 1}'
	answered
	same "$(field .last)" $'echo: Tea?\nAnswer: Never'
}

@test "claude: a slash command runs only when it is meant to, and @path sends no file" {
	echo 'the word is plum' >"$WORKSPACE/secret"
	start_driver
	turn "/context @$WORKSPACE/secret"
	contains "$ANSWER" 'echo: /context'
	not grep -q plum model.jsonl
	turn /context '{command: true, context: "It is noon."}'
	contains "$ANSWER" 'Context Usage'
}

@test "claude: @path sends no file from a quote that a command replies to" {
	echo 'the word is plum' >"$WORKSPACE/secret"
	record irc /review "{quote: {text: \"see @$WORKSPACE/secret please\"}}" | claw-run-agent >replies
	contains "$(jq -r .message replies)" 'echo: '
	not grep -q plum model.jsonl
}

@test "claude: an answer that it volunteers stays apart from the turn that it races" {
	start_driver
	turn 'stub:tool Bash {"command":"until test -e go; do sleep 0.1; done","run_in_background":true,"description":"stub:slow 20 "}'
	touch "$WORKSPACE/go"
	eventually grep -q '<task-id>' model.jsonl
	prompt mine
	answered
	same "$(field '[.unprompted, .text[-7:]]')" '[true,"w18 w19"]'
	answered
	same "$(field '[.unprompted, .text, .usage.input]')" '[null,"echo: mine",100]'
	not grep -q '"text","text":"w1' events
}

@test "claude: the model that its own settings name comes back" {
	mkdir -p "$WORKSPACE/.claude" && echo '{"model": "haiku"}' >"$WORKSPACE/.claude/settings.json"
	start_driver
	turn one '{model: "sonnet"}'
	turn two
	contains "$(model_request | jq -r .model)" haiku
}

@test "claude: a bad key is not retried for minutes" {
	configure 'del(.models.env.CLAUDE_CODE_MAX_RETRIES) | .models.retry_timeout = 0'
	start_driver
	prompt 'stub:error 401'
	failed_with login
	[ "$(grep -c retrying events)" -le 3 ]
}

@test "codex: a request to change a file shows the change" {
	start_driver
	prompt 'stub:tool apply_patch "*** Begin Patch\n*** Add File: note\n+plum\n*** End Patch"' '{approvals: "ask"}'
	next question
	contains "$(field .text)" "edit: add $WORKSPACE/note"
	contains "$(field .text)" plum
	answer '{choice: 0}'
	answered
	same "$(cat "$WORKSPACE/note")" plum
}

@test "codex: it waits for the thread's last process to let go" {
	start_driver
	turn one
	jq -cn --arg session "$SESSION" '{type: "prompt", text: "stub:count", $session}' >second.in
	spawn second /dev/null second.out bash -c 'exec "$0" < <(cat second.in; exec sleep 60)' "$DRIVERS/openai/driver"
	eventually logged 'active writer'
	start_driver
	eventually grep -q '"done","text":"turns: 1"' second.out
}

@test "pi: the user's extension has its commands and its questions, and can volunteer" {
	cat >"$WORKSPACE/menu.js" <<-'EOF'
		import { existsSync } from "node:fs";
		const later = (work) => void setTimeout(() => (existsSync("go") ? work() : later(work)), 50);
		export default (pi) => {
		  pi.registerCommand("menu", { handler: async (_, context) =>
		    context.ui.notify(`chose ${await context.ui.select("Which?", ["tea", "cake"])}`) });
		  pi.registerCommand("muse", { handler: async () =>
		    later(() => pi.sendUserMessage("stub:slow 20")) });
		};
	EOF
	configure --arg file "$WORKSPACE/menu.js" '.models.pi.args = ["-e", $file]'
	start_driver
	turn /menu
	same "$ANSWER" 'echo: /menu'
	prompt /menu '{command: true, context: "It is noon."}'
	next question
	answer '{choice: 1}'
	answered
	same "$ANSWER" 'chose cake'

	turn /muse '{command: true}'
	touch "$WORKSPACE/go"
	eventually grep -q stub:slow model.jsonl
	prompt mine
	answered
	same "$(field '[.unprompted, .text[-7:]]')" '[true,"w18 w19"]'
	answered
	same "$(field '[.unprompted, .text]')" '[null,"echo: mine"]'
}

@test "pi: a model for one prompt does not become its default, and an unknown one is named" {
	start_driver
	turn one '{model: "anthropic/claude-sonnet-5-6", effort: "high"}'
	same "$(claw-sandbox sh -c 'cat ~/.pi/agent/settings.json' | grep -c default)" 0
	prompt two '{model: "nonesuch"}'
	failed_with other
	contains "$EVENT" 'Pi has no model nonesuch'
}

@test "pi: with no key it says how to log in" {
	configure 'del(.models.env.ANTHROPIC_API_KEY)'
	start_driver
	prompt hello
	failed_with login
}

@test "pi: a session is imported from models.pi.session_dir" {
	mkdir old
	ANTHROPIC_API_KEY=dummy PI_OFFLINE=1 "$TOOLS/.bin/pi" -p --session-dir old --session-id plum <<<hello
	configure --arg old "$PWD/old" '.models.pi.session_dir = $old'
	SESSION=$(driver --import plum)
	start_driver
	turn stub:count
	same "$ANSWER" 'turns: 1'
}

@test "an agent that never finishes starting is given up on" {
	printf '#!/bin/sh\necho $$ >%s/pid\nexec sleep 60\n' "$PWD" >agent && chmod +x agent
	configure --arg path "$PWD/agent" '.models += {start_timeout: 1, anthropic: {$path}}'
	start_driver
	tell '{type: "prompt", text: "hello", approvals: "never"}, {type: "steer", text: "hurry"}'
	next steered
	same "$(field .ok)" false
	failed_with other
	contains "$EVENT" models.start_timeout
	gone "$(cat pid)"
}

@test "an agent that ignores an abort is ended, and one that dies idle is replaced" {
	start_driver
	prompt "fake:stubborn $PWD/child"
	eventually test -s child
	tell '{type: "abort"}'
	failed_with aborted
	eventually gone "$(cat child)"
	turn one
	kill -9 "$(jq .pid "$LEDGER" | tail -n 1)"
	eventually not pgrep -P "${PID[driver]}"
	turn two
	same "$(jq -r .session "$LEDGER" | uniq)" "$SESSION"
}

@test "a session's id never becomes an option, and an empty message starts no turn" {
	start_driver
	SESSION=--help prompt hello
	failed_with session
	prompt ' '
	failed_with other
	same "$(turns)" ''
}

@test "a request for permission shows its input as text" {
	start_driver
	prompt 'fake:ask ``` **ls**' '{approvals: "ask"}'
	next question
	same "$(field .text)" $'Allow this?\n\n````\nBash: ``` **ls**\n````'
	answer '{text: "Allow"}'
	answered
	contains "$ANSWER" deny
}

@test "Codex's request for an edit is shown, though the model's id for the call has a dot" {
	cat >agent <<-'EOF'
		#!/bin/sh
		exec jq -c --unbuffered '"functions.apply_patch:0" as $call | select(.method and .id) |
			{id, result: {}}, (select(.method == "turn/start") |
				{method: "turn/started", params: {threadId: "t", turn: {id: "1"}}},
				{method: "item/started", params: {item: {type: "fileChange", id: $call,
					changes: [{path: "note", kind: {type: "add"}, diff: "plum"}]}}},
				{id: 0, method: "item/fileChange/requestApproval", params: {itemId: $call}},
				{method: "turn/completed", params: {turn: {status: "completed"}}})'
	EOF
	chmod +x agent
	configure --arg path "$PWD/agent" '.models += {provider: "openai", openai: {$path}}'
	start_driver
	prompt hello '{approvals: "ask"}'
	next 'question|done'
	contains "$(field .text)" $'edit: add note\nnote: plum'
}

@test "--terminal opens the session, with the user's arguments" {
	printf '#!/bin/sh\necho "$*"\n' >agent && chmod +x agent
	configure --arg path "$PWD/agent" '.models += ({$path, args: ["-x"]} | {anthropic: ., openai: ., pi: .})'
	[[ $("$DRIVERS/anthropic/driver" --terminal s1) == "-x --resume s1 --settings {"*"}" ]]
	same "$("$DRIVERS/openai/driver" --terminal s1)" '-x --disable apps --no-daemon resume s1'
	same "$("$DRIVERS/pi/driver" --terminal s1)" '-x --session-id s1 --skill .agents/skills'
	[[ $("$DRIVERS/anthropic/driver" --terminal) == "-x --settings {"*"}" ]]
	configure '.models.anthropic.args = ["--settings", "mine"]'
	same "$("$DRIVERS/anthropic/driver" --terminal s1)" '--settings mine --resume s1'
}

@test "a command's output streams, in whole characters, and it gets no context" {
	use_command "cat; printf '\\303'; until test -e go; do sleep 0.05; done; printf '\\251\\n'"
	start_driver
	prompt 'caf' '{context: "It is noon."}'
	next text
	same "$(field .text)" caf
	tell '{type: "steer", text: "no"}'
	next steered
	same "$(field .ok)" false
	touch "$WORKSPACE/go"
	answered
	same "$ANSWER" café
	same "$(jq -j 'select(.type == "text").text' events)" café
}

@test "a command can be aborted and checked, and has no models" {
	use_command 'echo begun; sleep 60'
	start_driver
	prompt hello
	next text
	tell '{type: "abort"}'
	failed_with aborted
	driver --check
	run -69 driver --models
	use_command 'no-such-model --run'
	run -1 driver --check
	contains "$output" 'no-such-model is not found'
}

@test "the driver in claw-driver(7) works" {
	mkdir "$CLAW_HOME/drivers"
	sed -n '/#!\/bin\/sh/,/^\.Ed/p' "$BUILD/share/man/man7/claw-driver.7" | sed '$d; s/\\&//; s/\\e/\\/g' >"$CLAW_HOME/drivers/shout"
	chmod +x "$CLAW_HOME/drivers/shout"
	configure '.models.provider = "shout"'
	same "$(claw send 'say "$(it)" \n')" 'SAY "$(IT)" \N'
	run -69 "$CLAW_HOME/drivers/shout" --models
}

@test "a session of the owner's is not imported where guests could read it" {
	mkdir -p "$HOME/.claude/projects/x" && echo '{}' >"$HOME/.claude/projects/x/plum.jsonl"
	claw workspace add --shared team
	CLAW_WORKSPACE=team run -1 claw resume --import plum
	contains "$output" 'others can write to'
}
