# Faults that users of such tools have met, where they cross more than one program.
load lib/common
load lib/telegram
load lib/discord
load lib/sandbox
load lib/schedule

# An agent that answers with a jq filter of its prompt.
use_parrot() {
	script "$CLAW_HOME/drivers/parrot" '#!/bin/sh' "exec jq -c --unbuffered '{type: \"done\", text: ($1)}'"
	configure '.models.provider = "parrot"'
}

@test "a poller that is restarted with its poll open takes over, and is never its own rival" {
	start_telegram
	spawn old /dev/null /dev/null claw-tg-recv -q
	calls getUpdates 2
	kill -9 "${PID[old]}"
	eventually gone "${PID[old]}"
	telegram fault '{"method": "getUpdates", "status": 409, "description": "Conflict"}'
	spawn new /dev/null records claw-tg-recv
	calls getUpdates 5
	say hello
	eventually grep -q hello records
	same "$(calls getUpdates 6 | jq -c 'map(.status)[:5]')" '[200,409,409,200,200]'
}

@test "a fence with a language of 1,900 characters balances in each part, closed or not" {
	start_discord
	block=$(printf '```%01900d\n' 0 && seq 1000 1999)
	{ record discord "$block"$'\n```' && record discord "$block"; } | claw-send
	dc_messages '' | satisfies 'all(.text | test("\\A(0+\n)?```\n[0-9\n]+```\\s*\\z"))'
	same "$(dc_hear '' | grep -x '1...')" "$(seq 1000 1999 && seq 1000 1999)"
}

@test "a task in the sandbox gets a rotated login, and one that has expired is told once and kept" {
	use_bwrap
	start_telegram
	configure 'del(.models.env.FAKE_LEDGER)'
	mkdir "$HOME/.claude"
	log_in() { echo "{\"claudeAiOauth\": {\"accessToken\": \"$1\"}}" >"$HOME/.claude/.credentials.json"; }
	log_in monday
	claw start
	due_task first '{prompt: "fake:login monday"}'
	hear 'echo: fake:login monday'
	due_task second '{prompt: "fake:login tuesday"}'
	contains "$(hear 'not logged in')" 'claude auth login'
	eventually holds 1 "$QUEUE/incoming/new"
	log_in tuesday
	say '/limit now'
	hear 'echo: fake:login tuesday'
	same "$(posted | grep -c 'not logged in')" 1
}

@test "a prompt carries the owner's time with its offset, on a host in UTC" {
	use_parrot .context
	configure '.timezone = "Asia/Kolkata"'
	[[ $(TZ=UTC claw send 'remind me at 17:00') =~ [0-9]{2}:[0-9]{2}\ \+0530\ Asia/Kolkata ]]
}

@test "a heartbeat that keeps failing is paused, with one notice" {
	write_heartbeat 'fake:error no luck'
	for _ in 1 2 3 4 5; do
		claw heartbeat
	done
	same "$(turns | wc -l)" 3
	same "$(replies | grep -c 'is paused: it has failed 3 times')" 1
}

@test "a heartbeat can have a session and a model of its own" {
	use_parrot '"\(.model) \(.session)"'
	mkdir -p "$CLAW_HOME/state/workspaces/main/sessions"
	echo long-1 >"$CLAW_HOME/state/workspaces/main/sessions/parrot"
	write_heartbeat 'check the disk'
	claw heartbeat
	claw task edit heartbeat --isolated --model cheap
	claw heartbeat
	same "$(replies)" $'null long-1\ncheap null'
}

@test "doctor runs the agent as a service would, and names what is missing there" {
	script private/own-python '#!/bin/sh' 'exec /usr/bin/python3 "$@"'
	script private/agent "$(sed '1s|.*|#!/usr/bin/env own-python|' "$FAKES/claude.py")"
	configure --arg path "$PWD/private/agent" '.models.anthropic.path = $path'
	PATH=$PWD/private:$PATH run -1 claw doctor
	contains "$output" 'works in this shell, but not as a service'
	contains "$output" own-python
}

@test "the sandbox's check tries a write, and prints each mount's mode" {
	use_bwrap
	mkdir -m 755 "$HOME/notes" "$HOME/code"
	claw mount add --allow "$HOME/notes"
	claw mount add --allow --write "$HOME/code"
	run -0 claw-sandbox --check
	[[ $output =~ read-only\ +[^$'\n']*notes && $output =~ read-write\ +[^$'\n']*code ]]
	chmod 555 "$WORKSPACE"
	run -78 claw-sandbox --check
	contains "$output" 'cannot write its own files'
	chmod 755 "$WORKSPACE"
}

@test "each topic has a session of its own" {
	start_telegram
	claw start
	for topic in 7 8 7; do
		say "in $topic" "{message_thread_id: $topic, is_topic_message: true}"
	done
	say outside
	hear '^echo' 4
	jq -se 'map(.session) | .[0] == .[2] and (unique | length) == 3' "$LEDGER"
}

@test "claw chat streams an answer, and puts a request for permission at its prompt" {
	shown() { tmux -S screen capture-pane -p | grep -F -- "$1"; }
	configure '.approvals = "ask"'
	tmux -f /dev/null -S screen new-session -d claw chat 3>&-
	SPAWNED+=("$(tmux -S screen display -p '#{pid}')")
	tmux -S screen send-keys 'fake:ask touch it' Enter
	eventually shown 'Bash: touch it'
	tmux -S screen send-keys 2 Enter
	eventually shown deny
	use_command 'echo $((6 * 7)) so far; sleep 600'
	tmux -S screen send-keys count Enter
	eventually shown '42 so far'
	tmux -S screen send-keys C-c
	eventually shown Stopped.
}
