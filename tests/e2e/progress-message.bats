# The progress message and /steps, behind the real runner. send-progress.bats has the sender alone.
load lib/common
load lib/telegram
load lib/agents

setup() {
	common_setup
	start_telegram
	WORKSPACE=$CLAW_HOME/workspaces/main
}

# progress PATTERN: waits for a progress message that matches, and prints it as JSON.
progress() {
	telegram messages "$(jq -cn --arg match "$1.*Working for" '{$match, count: 1, progress: true}')" | jq -ec '.[0]'
}

press() {
	telegram press "$(jq -c '{data: .buttons[0].callback_data}' <<<"$1")"
}

no_progress() {
	telegram messages '{"progress": true}' | satisfies 'all(.quiet | not)'
}

# use_events EVENT...: a driver that sends these, and then works until it is stopped.
use_events() {
	mkdir -p "$CLAW_HOME/drivers"
	printf '%s\n' "$@" >events
	printf '#!/bin/sh\nread -r prompt\ncat %s\nread -r abort\n' "$PWD/events" >"$CLAW_HOME/drivers/scripted"
	chmod +x "$CLAW_HOME/drivers/scripted"
	configure '.models.provider = "scripted"'
}

steps_show_and_stop_works() {
	configure 'del(.sandbox, .approvals)'
	claw start
	say 'stub:run flock held sleep 1000'
	message=$(progress 'flock held sleep 1000')
	eventually not flock -n "$WORKSPACE/held" true
	say /steps
	hear '^0:[0-9][0-9] .*flock held'
	press "$message"
	hear Stopped
	flock -n "$WORKSPACE/held" true
	eventually no_progress
	contains "$(claw steps)" 'flock held'
}

@test "Claude Code: steps show, and Stop works" {
	use_claude
	steps_show_and_stop_works
}

@test "Codex: steps show, and Stop works" {
	use_codex
	steps_show_and_stop_works
}

@test "Pi: steps show, and Stop works" {
	use_pi
	steps_show_and_stop_works
}

@test "Claude Code's tasks are a to-do list, which lasts from turn to turn" {
	use_claude
	configure '.models.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = "1"'
	claw start
	claw send 'stub:tool TaskCreate {"subject": "Read", "description": "d"}'
	claw send 'stub:tool TaskCreate {"subject": "Write", "description": "d"}'
	say $'stub:tool TaskUpdate {"taskId": "1", "status": "in_progress"}\nstub:linger'
	progress $'→ Read\n○ Write\n'
	claw stop
	claw start
	claw send 'stub:tool TaskList {}'
	contains "$(claw steps)" $'→ Read\n○ Write'
	claw send 'stub:tool TaskUpdate {"taskId": "1", "status": "deleted"}'
	same "$(claw steps)" '○ Write'
}

@test "so is its TodoWrite" {
	use_claude
	configure '.models.env += {CLAUDE_CODE_ENABLE_TODO_TOOLS: "1", CLAUDE_CODE_ENABLE_TASKS: "0"}'
	claw send 'stub:tool TodoWrite {"todos": [{"content": "Read", "status": "completed", "activeForm": "Reading"}]}'
	same "$(claw steps)" '✓ Read'
}

@test "so is Codex's plan" {
	use_codex
	printf '[tools.update_plan]\nenabled = true\n' >>"$HOME/.codex/config.toml"
	claw send 'stub:tool update_plan {"plan": [{"step": "Read", "status": "in_progress"}, {"step": "Write", "status": "pending"}]}'
	contains "$(claw steps)" $'→ Read\n○ Write'
}

@test "the Stop button of an earlier turn stops no later one, and a silent turn has one too" {
	use_command 'cat >/dev/null; sleep 60'
	claw start
	say first
	old=$(progress '^')
	say '/stop now'
	hear Stopped
	eventually no_progress
	say second
	eventually test -e "$CLAW_HOME/state/workspaces/main/turn.json"
	press "$old"
	hear 'That turn has ended'
	[ -e "$CLAW_HOME/state/workspaces/main/turn.json" ]
}

@test "after a crash of everything, the next start removes the message" {
	use_events '{"type": "tool", "name": "Bash", "detail": "make"}'
	spawn receive /dev/null /dev/null claw-tg-recv -q
	spawn run /dev/null /dev/null claw-run-agent -q
	spawn send /dev/null /dev/null claw-send -q
	say work
	progress make
	eventually grep -rq preview "$CLAW_HOME/state/previews"
	for stage in send run receive; do
		kill -9 "${PID[$stage]}"
		eventually gone "${PID[$stage]}"
	done
	claw start
	hear interrupted
	eventually no_progress
}

@test "no part of a token shows, wherever a step is cut or the answer has got to" {
	steps=()
	for pad in 50 70 170 180; do
		steps+=("$(jq -cn --arg token "$TOKEN" "{type: \"tool\", name: \"Bash\", detail: (\"x\" * $pad + \$token)}")")
	done
	use_events "${steps[@]}" "{\"type\": \"todo\", \"items\": [{\"text\": \"use $TOKEN\"}]}" \
		"{\"type\": \"text\", \"text\": \"it is ${TOKEN:0:20}\"}"
	claw start
	say work
	progress 'it is'
	contains "$(claw steps)" '***'
	nowhere 4242:f "$CLAW_HOME/state/workspaces" "$QUEUE"
	not contains "$(telegram calls | jq '.[].params')" 4242:f
}

@test "/steps gives the last 20 or all, as text, and each topic has its own" {
	mapfile -t steps < <(jq -cn 'range(25) | {type: "tool", name: "Read", detail: "**\(.)**\n```"}')
	use_events "${steps[@]}"
	claw start
	say work '{is_topic_message: true, message_thread_id: 7}'
	progress '\*\*24'
	say /steps '{is_topic_message: true, message_thread_id: 7}'
	same "$(hear '5 before these' | grep -c 'Read: \*\*')" 20
	say '/steps all' '{is_topic_message: true, message_thread_id: 7}'
	hear '\*\*0\*\*.*\*\*24'
	say /steps
	hear 'has used no tool'
}
