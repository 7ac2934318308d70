# claw-tick: each run once and on time, behind its gate and within the day's cap.
load lib/common
load lib/schedule
load lib/telegram

watch_tasks() {
	spawn tick /dev/null tick.out claw-tick -q --watch
	eventually test -d "$CLAW_HOME/tasks" -a -d "$QUEUE/deferred"
}

run_agent() {
	claw-run-agent -q --once
}

@test "a resident tick notices a new task, fires it on time, and otherwise sleeps" {
	watch_tasks
	claw task add --name far --at +2d later
	run -0 claw task add --name soon --at +2s hello
	not contains "$output" 'nothing fires'
	eventually holds 1 "$QUEUE/incoming/new"
	same "$(queued '[.task, .source, .late, .progress, .timestamp / 1000 >= (.id | split("-")[2] | tonumber)] | @json')" \
		'["soon","task",null,null,true]'
	eventually stays_asleep "${PID[tick]}"
}

@test "its alarm is on the wall clock, and rings if that is set" {
	claw task add --at +2d later
	watch_tasks
	# CLOCK_REALTIME, with TFD_TIMER_ABSTIME and TFD_TIMER_CANCEL_ON_SET.
	eventually grep -qzP 'clockid: 0\n.*\nsettime flags: 03' -r "/proc/${PID[tick]}/fdinfo"
}

@test "many ticks at once, and a lost note of the run, fire it once" {
	due_task a "{gate: \"echo >>$PWD/gated\"}"
	for n in 1 2 3 4; do
		spawn "tick$n" /dev/null /dev/null claw-tick -q
	done
	wait "${SPAWNED[@]}"
	holds 1 "$QUEUE/incoming/new"
	rm "$CLAW_HOME/state/tasks/a/fired"
	claw tick
	rm "$CLAW_HOME/state/tasks/a/fired"
	claw tick
	same "$(turns)" 'do a'
	same "$(wc -l <gated)" 1
}

@test "a slow task does not pile up behind itself" {
	claw task add --name slow --every 1s "fake:until $PWD/go"
	spawn claw /dev/null claw.out claw run
	skipped_twice() { [[ $(outcomes slow) == *skipped*skipped* ]]; }
	eventually ran fake:until
	eventually skipped_twice
	holds 0 "$QUEUE/incoming/new"
	same "$(turns | wc -l)" 1
}

@test "a task that is cancelled, paused or replaced while queued does not run" {
	for name in cancelled paused replaced kept; do
		due_task $name
	done
	claw-tick -q
	claw task cancel cancelled
	claw task pause paused
	claw task cancel replaced
	claw task add --name replaced --every 1d other
	run_agent
	same "$(turns)" 'do kept'
	same "$(replies | grep -v 'task `replaced` was dropped')" 'echo: do kept'
}

@test "after 80 seconds or 3 days down there is one catch-up, marked late" {
	task_file short "{prompt: \"short\", at: \"$(ago 80)\", since: \"$(ago 999)\"}"
	minute=$(((10#$(date +%M) + 30) % 60)) # far from now, when a run would be on time
	task_file long "{prompt: \"long\", cron: \"$minute * * * *\", since: \"$(ago 259200)\"}"
	claw-tick -q
	same "$(queued '"\(.task) \(.late) \(.message | test("late"))"' | xargs)" 'long true true short true true'
	claw tick
	same "$(turns | xargs)" 'long short'
	same "$(replies | grep -c 'This is late: it was due')" 2
	same "$(outcomes long)" 'missed ok'
	same "$(outcomes short)" ok
	same "$(ls "$CLAW_HOME/tasks") $(ls "$CLAW_HOME/state/tasks")" 'long.json long'
}

@test "a clock that was years ahead does not silence a task" {
	due_task a '{every: "1s"}'
	mkdir -p "$CLAW_HOME/state/tasks/a"
	echo 4000000000 >"$CLAW_HOME/state/tasks/a/fired"
	watch_tasks
	eventually holds 1 "$QUEUE/incoming/new"
}

@test "resuming skips what was missed, but a reminder still comes" {
	due_task daily '{paused: true}'
	task_file once "{prompt: \"remember\", at: \"$(ago 500)\", paused: true}"
	claw tick
	claw task resume daily
	claw task resume once
	claw tick
	same "$(turns)" remember
}

@test "a gate's failure skips the model, its output joins the prompt, and a broken one is reported" {
	due_task open '{gate: "echo 3 new letters"}'
	due_task shut '{gate: "echo nothing; exit 1"}'
	due_task broken '{gate: "no-such-program"}'
	claw-tick -q
	contains "$(queued 'select(.task == "open").message')" '3 new letters'
	run_agent
	same "$(turns)" 'do open'
	same "$(outcomes shut), $(outcomes broken)" 'skipped, failed'
	replied no-such-program
}

@test "a gate that breaks now and then is not paused, and one that stays broken is" {
	claw task add --name flaky --every 1d --gate "exit \$(cat $PWD/verdict)" x
	for verdict in 127 1 127 127 1 127 127 127; do
		echo $verdict >verdict
		claw-tick -q --run flaky
	done
	same "$(outcomes flaky)" 'failed skipped failed failed skipped failed failed failed paused'
	claw task resume flaky
	claw-tick -q --run flaky
	not contains "$(claw task show flaky)" paused
}

@test "slow gates hold up no reminder, and those that wait their turn still run" {
	for n in $(seq 10); do
		due_task "gated$n" "{gate: \"until [ -e $PWD/go ]; do sleep 0.1; done\"}"
	done
	due_task reminder
	spawn tick /dev/null /dev/null claw tick
	eventually ran 'do reminder'
	touch go
	wait "${PID[tick]}"
	same "$(turns | wc -l)" 11
}

@test "guests' slow gates leave room for the owner's" {
	configure '.sandbox.runtime = "bwrap" | .models.guest_env = {KEY: "dummy"}'
	claw workspace add --shared club
	for n in $(seq 8); do
		due_task "a$n" '{workspace: "club", sandbox_gate: "sleep 200"}'
	done
	due_task mine '{gate: "true"}'
	spawn tick /dev/null fired claw-tick --no-keep
	eventually grep -q 'do mine' fired
}

@test "a reminder whose sandbox cannot start is reported and kept" {
	mkdir -p "$CLAW_HOME/state/workspaces/main/furnished"
	task_file once '{prompt: "x", at: "now", sandbox_gate: "true"}'
	contains "$(claw-tick --no-keep)" 'cannot make the workspace'
	[ -e "$CLAW_HOME/tasks/once.json" ]
}

@test "a task does not bring back a workspace that was removed" {
	claw workspace add garden
	due_task water '{workspace: "garden"}'
	claw workspace rm garden
	claw tick
	replied 'workspace garden is gone'
	run -69 claw task run water
	contains "$output" 'workspace garden is gone'
	[ ! -e "$CLAW_HOME/workspaces/garden" ]
}

@test "a run that waits is dropped if its workspace or its guest goes meanwhile" {
	start_telegram
	configure '.channels.telegram.allow = ["2002"]'
	claw workspace add garden
	mkdir "$CLAW_HOME/workspaces/guest-telegram-2002"
	due_task water '{workspace: "garden"}'
	due_task theirs '{workspace: "guest-telegram-2002", route: {channel: "telegram", chatId: 2002, senderId: 2002}}'
	claw-tick -q
	holds 2 "$QUEUE/incoming/new"
	claw workspace rm garden
	claw pair revoke 2002
	run_agent
	same "$(outcomes water), $(outcomes theirs)" 'paused, paused'
	[ ! -e "$CLAW_HOME/workspaces/garden" ]
	same "$(jq -r .chatId "$QUEUE"/outgoing/telegram/new/*)" $'null\nnull'
}

@test "a run whose task cannot be read when its turn comes is reported" {
	task_file once '{prompt: "remember", at: "now"}'
	claw-tick -q
	mv "$CLAW_HOME/tasks/once.json" whole
	echo '{"prompt": "rem' >"$CLAW_HOME/tasks/once.json"
	run_agent
	replied '/tasks run once'
	mv whole "$CLAW_HOME/tasks/once.json"
	claw task run once
	same "$(turns)" remember
}

@test "an isolated task leaves the conversation alone" {
	claw send before
	claw task add --name apart --every 1d --isolated apart
	claw task add --name along --every 1d along
	claw task run apart
	claw task run along
	same "$(jq -sc '.[0].session as $main | map([.text, .session == $main])' "$LEDGER")" \
		'[["before",true],["apart",false],["along",true]]'
}

@test "it works in a pipe, and a run that no one took is offered again" {
	due_task a
	claw-tick >/dev/null
	contains "$(claw-tick | claw-run-agent | jq -r .message)" 'may not have run'
	due_task b
	same "$(claw-tick | claw-run-agent | jq -r .message)" 'echo: do b'
	same "$(claw-tick)" ''
}

@test "a task that keeps failing is paused, with one notice" {
	claw task add --name bad --every 1d 'fake:error no luck'
	for _ in 1 2 3 4; do
		claw task run bad
	done
	same "$(outcomes bad)" 'failed failed failed paused failed'
	same "$(replies | grep -c 'is paused: it has failed 3 times')" 1
	replied 'no luck'
}

@test "a result goes to the chat that asked, until its guest loses access" {
	start_telegram
	configure '.channels.telegram.allow = ["2002"]'
	route='{channel: "telegram", chatId: 2002, senderId: 2002}'
	workspace=guest-telegram-2002
	mkdir -p "$CLAW_HOME/workspaces/$workspace"
	due_task theirs "{workspace: \"$workspace\", route: $route}"
	claw-tick --no-keep | satisfies '.chatId == "2002" and .task == "theirs"'
	configure '.channels.telegram.allow = []'
	due_task later "{workspace: \"$workspace\", route: $route}"
	claw-tick --no-keep | satisfies '.chatId == null and (.message | test("no longer has access"))'
	contains "$(claw task show later)" paused
}

@test "a task that the agent makes answers in the chat and topic that asked" {
	start_telegram
	spawn claw /dev/null claw.out claw run
	# shellcheck disable=SC2016 # for the agent's shell
	use_command 'said=$(tail -n 1); [ "$said" != ask ] || claw task add --at +1s ring; echo "$said"'
	record telegram ask '{chatId: "1001", threadId: "7", senderId: "1001"}' | claw-queue put incoming
	hear '^ring$'
	same "$(calls sendMessage | jq -c '[.. | objects | select(.text? == "ring") | .message_thread_id | values | tostring] | unique')" '["7"]'
}

@test "/tasks answers in a chat" {
	start_telegram
	claw task add --name brief --cron @daily 'the news'
	spawn claw /dev/null claw.out claw run
	say /tasks
	hear 'the news'
	contains "$(calls sendMessage)" '/tasks pause brief'
	say '/tasks pause brief'
	hear 'brief: paused'
}

@test "a heartbeat with nothing to do costs no model call" {
	claw heartbeat
	for text in '' '\xef\xbb\xbf# Title\r\n\r\n- [ ]\r\n---\r\n' '<!-- a\ncomment -->\n## More\n1.\n- [x] done'; do
		write_heartbeat "$text"
		claw heartbeat
	done
	configure '.monitoring.heartbeat_interval = 1'
	watch_tasks
	eventually stays_asleep "${PID[tick]}" 1.5
	same "$(turns)$(queued)" ''
	write_heartbeat '# Title\n- check the disk'
	eventually holds 1 "$QUEUE/incoming/new"
}

@test "at most one beat waits, and one with no chat does not stop the next" {
	write_heartbeat 'check the disk'
	for _ in 1 2 3; do
		claw-tick -q --heartbeat
	done
	same "$(queued .source)" heartbeat
	run_agent
	claw heartbeat
	same "$(replies | grep -c 'check the disk')" 2
}

@test "the heartbeat keeps to its hours, and takes a gate" {
	write_heartbeat 'check the disk'
	hour=$((10#$(date -u +%H)))
	configure --arg hours "$(((hour + 2) % 24)):00-$(((hour + 3) % 24)):00" \
		'.timezone = "UTC" | .monitoring = {active_hours: $hours, heartbeat_interval: 60}'
	touch -t 202001010000 "$CLAW_HOME/workspaces/main/heartbeat.md"
	claw heartbeat
	claw tick
	contains "$(claw task list)" "$(printf 'T%02d:00:00' $(((hour + 2) % 24)))"
	configure '.monitoring.active_hours = "daytime"'
	claw tick
	replied 'monitoring.active_hours'
	configure 'del(.monitoring.active_hours)'
	claw task edit heartbeat --gate false
	claw heartbeat
	same "$(turns)$(outcomes heartbeat)" skipped
}

@test "the all-clear token never reaches the chat" {
	start_telegram
	use_command 'tail -n 1'
	for answer in HEARTBEAT_OK '**HEARTBEAT_OK**' HEARTBEAT_OK. 'Disk is 99% full. HEARTBEAT_OK'; do
		write_heartbeat "$answer"
		claw heartbeat
	done
	use_command 'printf NO_; sleep 0.5; echo REPLY'
	claw inject anything
	same "$(posted)" 'Disk is 99% full.'
	not contains "$(calls sendMessage)$(calls sendProgress)$(calls editMessageText)" NO_
}

@test "the daily cap holds work back with one notice, keeps it, and spares the owner" {
	configure '.monitoring.daily_turns = 2'
	due_task reminder
	for n in 1 2 3 4; do
		claw inject "job $n"
	done
	claw tick
	same "$(claw send mine)" 'echo: mine'
	same "$(turns | xargs)" 'job 1 job 2 mine'
	same "$(replies | grep -c 'daily cap')" 1
	contains "$(claw usage)" 'today: 2 of 2. Held back: 3.'

	rm "$CLAW_HOME"/state/usage/*.json # as on the next day, of which a backlog gets half
	claw tick
	claw tick
	same "$(turns | tail -n +4)" 'do reminder'
	spawn claw /dev/null claw.out claw run
	configure '.monitoring.daily_turns = 0'
	eventually ran 'job 4'
	same "$(turns | tail -n +5 | xargs)" 'job 3 job 4'
}

@test "claw usage adds up by day and source, and its files and the logs are bounded" {
	mkdir -p "$CLAW_HOME/state/usage"
	for n in $(seq 1000 2200); do
		echo '{"sources": {"task": {"turns": 9}}}' >"$CLAW_HOME/state/usage/0$n.json"
	done
	claw task add --name a --every 1d a
	mkdir -p "$CLAW_HOME/state/tasks/a"
	yes '{"task": "a", "outcome": "old"}' | head -n 2000 >"$CLAW_HOME/state/tasks/a/runs.jsonl"
	claw send one
	claw inject two
	claw inject three
	claw task run a
	same "$(claw usage --json | jq -r '"\(.source)=\(.turns)"' | xargs)" 'cli=1 inject=2 task=1'
	holds 1100 "$CLAW_HOME/state/usage"
	same "$(wc -l <"$CLAW_HOME/state/tasks/a/runs.jsonl")" 1
	same "$(claw task log a -n 2 --json | jq -r .outcome | xargs)" 'old ok'
}

@test "a task of another workspace that is cancelled while it waits there leaves no word" {
	claw workspace add side
	due_task aside '{workspace: "side"}'
	claw-tick -q
	mkdir -p "$CLAW_HOME/state/workspaces/side"
	exec 8>"$CLAW_HOME/state/workspaces/side/lock" && flock 8
	spawn runner /dev/null /dev/null claw-run-agent -q --once 8>&-
	eventually sh -c "[ \$(ls /proc/${PID[runner]}/task | wc -l) -gt 1 ]" # a thread waits for the lock
	claw task cancel aside
	exec 8>&-
	wait "${PID[runner]}"
	same "$(turns)$(replies)" ''
}
