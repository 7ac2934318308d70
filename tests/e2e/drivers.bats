# Each driver, spoken to directly, with its real agent and the model stub.
load lib/common
load lib/agents
load lib/driver

setup() {
	common_setup
	configure 'del(.sandbox)'
	WORKSPACE=$CLAW_HOME/workspaces/main
	"use_${BATS_TEST_DESCRIPTION%%:*}"
	start_driver
}

# The model and the effort of the last request.
choice() {
	model_request | jq -r '"\(.model) \([.output_config, .messages[]?.output_config, .reasoning] | map(.effort // empty)[-1])"'
}

converses() {
	base64 -d <<<"$DOT_PNG" >dot.png
	turn 'look é' "{context: \"It is noon.\", images: [{path: \"$PWD/dot.png\", type: \"image/png\"},
		{path: \"$PWD/gone.png\", type: \"image/png\"}]}"
	same "$ANSWER" 'echo: look é [1 image]'
	same "$(jq -j 'select(.type == "text").text' events)" "$ANSWER"
	contains "$(model_request)" 'It is noon.'
	contains "$(cat events)" 'gone.png is not shown to the model'

	turn 'stub:run echo $((6 * 7)) >made; cat made'
	contains "$ANSWER" 42
	same "$(cat "$WORKSPACE/made")" 42
	contains "$(jq -r 'select(.type == "tool").detail' events)" 'cat made'
	same "$(field '.usage | [.input, .output, .context > 99, .window > 99999]')" '[200,20,true,true]'

	start_driver
	turn stub:count
	[ "${ANSWER#turns: }" -ge 2 ]
	same "$(field '.usage | [.input, .output, .cost < 0.001]')" '[100,10,true]'

	tell "{type: \"compact\", session: \"$SESSION\"}"
	answered
	same "$ANSWER" 'The session has been compacted.'
	turn after
	same "$ANSWER" 'echo: after'

	SESSION='' turn stub:count
	same "$ANSWER" 'turns: 0'
}

# switches MODEL NAME-IN-THE-REQUEST
switches() {
	turn one
	local usual
	usual=$(choice)
	turn two "{model: \"$1\", effort: \"low\"}"
	same "$(choice | sed "s/^$2[^ ]*/it/")" "it low"
	turn three "{model: \"$1\", effort: \"high\"}"
	same "$(choice | sed "s/^$2[^ ]*/it/")" "it high"
	turn four
	same "$(choice)" "$usual"
	turn five "{model: \"$1\", effort: \"high\"}"
	start_driver
	turn six
	same "$(choice)" "$usual"
}

asks_permission() {
	prompt 'stub:run touch denied' '{approvals: "ask"}'
	next question
	same "$(field '[.choices, .permission]')" '[["Allow","Deny"],true]'
	contains "$(field .text)" 'touch denied'
	tell '{type: "answer", id: "stale", choice: 0}'
	answer '{choice: 1}'
	answered
	prompt 'stub:run touch unanswered' '{approvals: "ask"}'
	next question
	answer
	answered
	prompt 'stub:run touch allowed' '{approvals: "ask"}'
	next question
	answer '{choice: 0}'
	answered
	prompt 'stub:run touch aborted' '{approvals: "ask"}'
	next question
	tell '{type: "abort"}'
	next withdrawn
	failed_with aborted
	turn 'stub:run touch unasked'
	same "$(cd "$WORKSPACE" && ls -d ./*ed)" $'./allowed\n./unasked'
}

steers() {
	prompt 'stub:run until test -e go; do sleep 0.1; done'
	next tool
	tell '{type: "steer", text: "go left"}'
	next steered
	same "$(field .ok)" true
	touch "$WORKSPACE/go"
	answered
	contains "$ANSWER" 'go left'

	control "$MODEL" hold
	prompt 'stub:slow 10'
	next text
	tell '{type: "steer", text: "go right"}'
	next steered
	control "$MODEL" release
	answered
	[[ $ANSWER == w0*$'\n\necho: '*'go right'* ]]

	tell '{type: "steer", text: "too late"}'
	next steered
	same "$(field .ok)" false

	start_driver
	control "$MODEL" hold
	prompt 'stub:slow 10'
	tell '{type: "steer", text: "early"}'
	next steered
	control "$MODEL" release
	answered
	contains "$ANSWER" early
	turn next
	same "$ANSWER" 'echo: next'
	same "$(grep -c '"done"' events)" 2
}

aborts() {
	local nap="sleep 299.$BATS_SUITE_TEST_NUMBER"
	prompt "stub:run touch begun; $nap"
	WITHIN=90 eventually test -e "$WORKSPACE/begun"
	eventually pgrep -xf "$nap"
	tell '{type: "abort"}'
	failed_with aborted
	eventually not pgrep -xf "$nap"

	prompt 'stub:slow 300'
	next text
	tell '{type: "steer", text: "stub:slow 301"}, {type: "abort"}'
	failed_with aborted
	turn next
	contains "$ANSWER" 'echo: next'
}

fails_clearly() {
	SESSION=0f0e0d0c-0b0a-4908-8706-050403020100 prompt hello
	failed_with session
	SESSION=not-a-uuid prompt hello '{effort: "low"}'
	failed_with session
	not grep '"type":"session"' events
	prompt 'stub:error 401'
	failed_with login
	contains "$(field .advice)" login
	prompt 'stub:error 429'
	failed_with quota
	prompt 'stub:error 400'
	failed_with other
	contains "$(field .text)" 'stub error 400'
	turn hello
	contains "$ANSWER" hello
}

gives_up_retrying() {
	configure '.models.retry_timeout = 3 | del(.models.env.CLAUDE_CODE_MAX_RETRIES)'
	[ ! -d "$HOME/.codex" ] || sed -i.old /stream_max_retries/d "$HOME/.codex/config.toml"
	rm -f "$HOME/.pi/agent/settings.json"
	turn 'stub:flaky 500'
	same "$ANSWER" 'echo: stub:flaky 500'
	contains "$(cat events)" '"text":"retrying: '
	kill "${PID[model]}"
	prompt hello
	failed_with other
}

lists_and_checks() {
	driver --models | jq -se 'length > 1 and all(.id != "" and .label != "") and any(.efforts | index("high"))'
	contains "$(driver --check)" 'is logged in'
	configure 'del(.models.env.ANTHROPIC_API_KEY)'
	[ ! -d "$HOME/.codex" ] || sed -i.old /^model_provider/d "$HOME/.codex/config.toml"
	run -1 driver --check
	contains "$output" 'is not logged in. Where claw runs'
	configure '.models[.models.provider].path = "/no/such/agent"'
	run -1 driver --check
	contains "$output" 'npm install -g'
}

# moves_sessions COMMAND...: begins a session outside claw, with the prompt on stdin.
moves_sessions() {
	mkdir desk
	echo 'the word is plum' | (cd desk && agent "$@") >desk.jsonl
	same "$(claw-jsonl-extract desk.jsonl)" 'echo: the word is plum'
	SESSION=$(driver --import "$(claw-jsonl-extract --session desk.jsonl)")
	turn stub:count
	same "$ANSWER" 'turns: 1'

	start_driver
	driver --delete "$SESSION"
	driver --delete "$SESSION"
	prompt hello
	failed_with session
	run -1 driver --import 0f0e0d0c-0b0a-4908-8706-050403020100
	contains "$output" 'there is no session'
	run -64 driver --delete '../*'
}

screen_shows() {
	tmux -S screen capture-pane -p | grep -F "$1"
}

opens_terminal() {
	turn plum
	start_driver
	tmux -S screen new -d "$DRIVERS/$(jq -r .models.provider "$CLAW_HOME/settings.json")/driver" \
		--terminal "$SESSION" 3>&- 7>&-
	SPAWNED+=("$(tmux -S screen display -p '#{pid}')")
	WITHIN=90 eventually screen_shows 'echo: plum'
}

sees_skills() {
	local runtime skill
	claw-sandbox true
	for skill in "$WORKSPACE"/.{claude,agents}/skills/damson-jam; do
		mkdir -p "$skill"
		printf -- '---\nname: damson-jam\ndescription: Makes jam\n---\nBoil.\n' >"$skill/SKILL.md"
	done
	for runtime in auto none; do
		configure ".sandbox.runtime = \"$runtime\""
		start_driver
		SESSION='' turn hello
		model_request | grep -c damson-jam
	done
}

@test "claude: converses, resumes and compacts, counting each turn alone" { converses; }
@test "codex: converses, resumes and compacts, counting each turn alone" { converses; }
@test "pi: converses, resumes and compacts, counting each turn alone" { converses; }

@test "claude: the model and the effort last for one prompt" { switches sonnet claude-sonnet; }
@test "codex: the model and the effort last for one prompt" { switches gpt-5.5 gpt-5.5; }
@test "pi: the model and the effort last for one prompt" { switches sonnet claude-sonnet; }

@test "claude: asks permission" { asks_permission; }
@test "codex: asks permission" { asks_permission; }
@test "pi: asks permission" { asks_permission; }

@test "claude: a steer joins the turn" { steers; }
@test "codex: a steer joins the turn" { steers; }
@test "pi: a steer joins the turn" { steers; }

@test "claude: an abort ends the tools, and not the session" { aborts; }
@test "codex: an abort ends the tools, and not the session" { aborts; }
@test "pi: an abort ends the tools, and not the session" { aborts; }

@test "claude: each failure has its cause" { fails_clearly; }
@test "codex: each failure has its cause" { fails_clearly; }
@test "pi: each failure has its cause" { fails_clearly; }

@test "claude: retries are told, and come to an end" { gives_up_retrying; }
@test "codex: retries are told, and come to an end" { gives_up_retrying; }
@test "pi: retries are told, and come to an end" { gives_up_retrying; }

@test "claude: lists its models, and checks its login" { lists_and_checks; }
@test "codex: lists its models, and checks its login" { lists_and_checks; }
@test "pi: lists its models, and checks its login" { lists_and_checks; }

@test "claude: a session is imported and deleted" { moves_sessions claude -p --output-format stream-json --verbose; }
@test "codex: a session is imported and deleted" { moves_sessions codex exec --json --skip-git-repo-check -; }
@test "pi: a session is imported and deleted" { moves_sessions pi --mode json; }

# Not Claude Code's, whose first screen calls its maker's servers.
@test "codex: its own interface opens on the session" { opens_terminal; }
@test "pi: its own interface opens on the session" { opens_terminal; }

@test "claude: sees the workspace's skills, in a sandbox or not" { sees_skills; }
@test "codex: sees the workspace's skills, in a sandbox or not" { sees_skills; }
@test "pi: sees the workspace's skills, in a sandbox or not" { sees_skills; }
