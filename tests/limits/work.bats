# shellcheck disable=SC2016 # lines for jq and for other shells
load trial
load lib/telegram
load lib/intake
load lib/project
load lib/sandbox
load lib/schedule

# Each turn makes a file in `begun`, and lasts until `go` exists.
use_slow_agent() {
	mkdir begun
	use_command "touch '$PWD/begun/'\$\$; until [ -e '$PWD/go' ]; do sleep 0.1; done; echo finished"
}

@test "four turns run at once beside main's, and four idle agents stay" {
	mkdir begun
	script "$CLAW_HOME/drivers/slow" '#!/bin/sh' "while read -r _; do touch '$PWD/begun/'\$CLAW_WORKSPACE
		until [ -e '$PWD/go' ]; do sleep 0.1; done; echo '{\"type\":\"done\",\"text\":\"ok\"}'; done"
	configure '.models.provider = "slow" | .channels.telegram = {owners: [1001], dm_policy: "open"}'
	jq -cn 'range(2000; 2200) | {channel: "telegram", message: "m", chatId: ., senderId: .}' | claw-queue put >/dev/null
	launch runner claw-run-agent -q
	stays entries 4 begun
	record telegram mine '{chatId: 1001, senderId: 1001}' | claw-queue put >/dev/null
	stays entries 5 begun
	touch go
	WITHIN=90 eventually holds 0 "$QUEUE/incoming"
	entries 201 begun
	idle() {
		same "$(pgrep -cP "${PID[runner]}")" 4
	}
	stays idle
}

@test "a turn is ended after 4 hours" {
	use_slow_agent
	use_timers
	record cli work | claw-queue put >/dev/null
	launch runner claw-run-agent -q
	eventually entries 1 begun
	happens_between 14380 14401 replied turn_timeout
}

@test "a project's step is ended after 10 minutes" {
	make_repository app
	add_project app
	use_slow_agent
	use_timers
	exec 8<"$CLAW_HOME/state/workspaces/app/review"
	flock 8 # the step waits for this
	launch sender claw -w app send work 8<&-
	eventually pgrep -f 'project-turn before'
	happens_between 580 601 grep -rq 'cannot keep track.*10 min' "$QUEUE" "$CLAW_HOME/logs"
	exec 8<&-
	touch go
	eventually grep -q finished sender
}

@test "unattended turns past 200 wait for the next day, whose half they may use" {
	use_command 'echo ran >>'"'$PWD/ran'"
	use_timers
	mkdir "$CLAW_HOME/inject"
	for n in {1..1000}; do
		echo job >"$CLAW_HOME/inject/$n"
	done
	"${CAP[@]}" claw tick
	same "$(wc -l <ran)" 200
	pass 86400
	# One after the other, as the runner would take a file that is being written for a day old.
	"${CAP[@]}" claw-tick -q
	"${CAP[@]}" claw-run-agent -q --once
	same "$(wc -l <ran)" 300
	contains "$("${CAP[@]}" claw usage)" 'Held back: 700'
}

@test "shared workspaces get 100 of the day's unattended turns" {
	use_bwrap
	configure '.models.guest_env = {KEY: "dummy"}'
	use_command 'echo ran >>ran'
	claw workspace add --shared club
	for n in {1..150}; do
		due_task "t$n" '{workspace: "club"}'
	done
	capped claw tick
	same "$(wc -l <"$CLAW_HOME/workspaces/club/ran")" 100
}

@test "a command, ! line or gate has 8 MiB of output, of which only a part is shown" {
	script "$CLAW_HOME/commands/print" '#!/bin/sh' 'yes | head -c "$1"'
	for message in "/print $((8 * MIB))" '/print 100G' "!yes x | head -c $((8 * MIB - 20))" '!yes x'; do
		record cli "$message" | capped claw-run-agent --no-keep
	done >answers
	gives answers 'map(.message[-100:] | contains("limit"))' '[false,true,false,true]'
	gives answers '[(.[0].message | length), (.[2].message | split("\n") | length / 100 | round)]' "[$((8 * MIB - 1)),150]"
	due_task a '{gate: "yes ж | tr -d \\\\n | head -c 128000"}'
	due_task b "{gate: \"yes | head -c $((8 * MIB))\"}"
	due_task c '{gate: "yes"}'
	capped claw-tick -q
	same "$(queued '"\(.task) \(.message | length / 1000 | floor) \(.message | contains("only the first"))"' | sort | head -n 2 | xargs)" \
		'a 64 false b 64 true'
	grep -rq 'limit of 8 MiB' "$QUEUE"
}

@test "eight gates run at once, for 5 minutes each" {
	mkdir begun
	use_timers
	for n in {1..100}; do
		due_task "t$n" "{gate: \"touch $PWD/begun/$n; exec sleep 300\"}"
	done
	launch tick claw-tick -q
	stays entries 8 begun
	happens_between 280 301 entries 16 begun
	eventually grep -rq 'stopped after 5 min' "$QUEUE"
}

@test "an agent may have 16 questions open, and the rest are refused" {
	start_telegram
	script "$CLAW_HOME/drivers/curious" '#!/bin/sh' "read -r _
		jq -cn 'range(1000) | {type: \"question\", id: tostring, text: \"Which?\", choices: [\"a\"]}'; cat >'$PWD/answers'"
	configure '.models.provider = "curious"'
	record telegram m '{chatId: 1001, senderId: 1001}' | claw-queue put >/dev/null
	launch runner claw-run-agent -q
	stays gives answers length 984
	same "$(grep -rl 'Which?' "$QUEUE/outgoing/telegram/new" | wc -l)" 16
}

@test "a request for permission has 1 MiB" {
	asks() {
		around '{"type": "prompt", "approvals": "ask", "text": "fake:ask ' "$1" '"}' >prompt
	}
	asks $((MIB - 100))
	drive question
	gives events 'map(select(.type == "question").text | length / 1000 | floor)' '[1048]'
	asks $((3 * MIB))
	drive 'done'
	gives events 'map(select(.type == "question" or .type == "done").text[:4])' '["deny"]'
}

@test "a program makes 64 calls at once" {
	start_telegram
	steer burst '{messages: [range(2000; 2500) | {text: "hi", sender: .}]}'
	telegram fault '{"method": "sendMessage", "times": 64, "delay": 5}'
	jq -cn 'range(2000; 2500) | {channel: "telegram", message: "m", chatId: .}' | claw-queue put outgoing >/dev/null
	launch sender claw-send -q
	calls sendMessage 64 >/dev/null
	settle
	same "$(calls sendMessage | jq length)" 64
	hear m 500 >/dev/null
}

@test "12 downloads run at once, and one transcription in a chat" {
	start_telegram
	mkdir begun
	script ./hear '#!/bin/sh' "touch '$PWD/begun/'\$\$; until [ -e '$PWD/go' ]; do sleep 0.1; done; echo heard"
	configure --arg hear "$PWD/hear" '.channels.telegram.owners += [range(2000; 2100)] | .transcribe = $hear'
	steer file '{file_id: "f", text: "bytes", stalled: true}'
	steer burst '{messages: [range(300) | {sender: (2000 + . % 100), document: {file_id: "f"}}]}'
	launch records claw-tg-recv --no-keep
	all_confirmed
	calls download 12 >/dev/null
	settle
	same "$(calls download | jq length)" 12
	steer release '{}'
	got '[.[].files[]] | length' 300
	for _ in {1..10}; do
		voice
	done
	stays entries 1 begun
	touch go
	got 'map(select(.message | endswith("heard")) | select(.kind == null)) | length' 10
}

@test "a process has at most one inotify instance" {
	start_telegram
	use_bwrap
	use_command cat
	for n in {1..20}; do
		claw workspace add "w$n"
	done
	capped claw start
	for n in {1..20}; do
		claw -w "w$n" send hello
	done
	for pid in $(descendants "$(cat "$CLAW_HOME/state/supervisor")"); do
		find "/proc/$pid/fd" -lname '*inotify*' | wc -l
	done >instances
	same "$(sort -n instances | tail -n 1)" 1
}
