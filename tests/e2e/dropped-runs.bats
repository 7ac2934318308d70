# A task's run or an injected text is run once, or its owner hears why not.
load lib/common
load lib/clock
load lib/schedule
load lib/telegram

run_agent() {
	claw-run-agent -q --once
}

# edit_by_hand NAME JQ-FILTER
edit_by_hand() {
	task_file "$1" "$(jq "$2" "$CLAW_HOME/tasks/$1.json")"
}

reminder() {
	task_file "$1" "{prompt: \"remember\", at: \"$(ago 5)\", since: \"$(ago 60)\"}"
}

@test "a run that is dropped because its task was reworded is reported" {
	due_task daily
	reminder once
	claw-tick -q
	claw task edit daily 'other words'
	edit_by_hand once '.prompt = "other words"'
	run_agent
	replied '/tasks run daily'
	replied '/tasks run once'
}

@test "a reminder that is reworded while it waits runs once, with no notice" {
	reminder once
	claw-tick -q
	claw task edit once 'other words'
	answered() { claw tick && replied 'echo: other words'; }
	eventually answered
	same "$(turns)" 'other words'
	not replied dropped
}

@test "a reminder that is paused by hand while it waits comes when it is unpaused" {
	reminder once
	claw-tick -q
	edit_by_hand once '.paused = true'
	run_agent
	edit_by_hand once 'del(.paused)'
	claw tick
	same "$(turns)" remember
}

@test "a run whose task was away when it arrived still runs in the task's workspace, not in main" {
	claw workspace add side
	due_task aside '{workspace: "side"}'
	claw-tick -q
	mv "$CLAW_HOME/tasks/aside.json" .
	mkdir -p "$CLAW_HOME/state/workspaces/main"
	exec 8>"$CLAW_HOME/state/workspaces/main/lock" && flock 8
	spawn runner /dev/null /dev/null claw-run-agent -q --once 8>&-
	eventually sh -c "[ \$(ls /proc/${PID[runner]}/task | wc -l) -gt 1 ]" # a thread waits for the lock
	mv aside.json "$CLAW_HOME/tasks/"
	exec 8>&-
	wait "${PID[runner]}"
	logged 'running in side'
	not logged 'running in main'
}

@test "a reminder that has waited for a month still runs" {
	reminder once
	claw-tick -q
	set_clock $((31 * 86400))
	claw-tick -q
	run_agent
	same "$(turns)" remember
}

@test "a schedule that is changed by hand has missed nothing" {
	task_file a "{prompt: \"early\", every: \"9d\", since: \"$(ago 90000)\"}"
	claw tick
	edit_by_hand a '.every = "1d"'
	claw tick
	same "$(turns)" ''
}

@test "a task that cannot run or be paused is reported once" {
	due_task a '{workspace: "gone"}'
	unshare --mount true || skip 'needs a mount namespace'
	unshare --mount sh -c 'mount --bind -o ro "$0" "$0" && claw-tick -q && claw-tick -q' "$CLAW_HOME/tasks"
	run_agent
	same "$(replies | grep -c 'workspace gone is gone')" 1
}

@test "a resident tick tries again when a task's file could not be read for a moment" {
	due_task a
	spawn tick /dev/null tick.out strace -D -o /dev/null -P "$CLAW_HOME/tasks/a.json" \
		-e 'inject=openat:error=ENFILE:when=1' claw-tick -q --watch
	fired() { queued | grep 'do a'; }
	WITHIN=15 eventually fired
}

@test "the agent is told when a gate's output is cut" {
	due_task a '{gate: "seq 100000"}'
	claw-tick -q
	contains "$(queued)" 'only the first 64000 characters'
}

@test "the owner hears of a held-back record that is broken" {
	start_telegram
	mkdir -p "$QUEUE/deferred"
	echo '{broken' >"$QUEUE/deferred/a.json"
	claw tick
	contains "$(posted)" 'set aside in queue/failed'
}

@test "what is added to an injected file as it is taken runs without the lines before it" {
	mkdir "$CLAW_HOME/inject"
	echo first >"$CLAW_HOME/inject/log"
	claw status >/dev/null
	strace -o /dev/null -e 'inject=/^unlink:error=EIO' claw-inject -q --once || true
	echo second | tee -a "$CLAW_HOME"/inject/.taken-*
	claw-inject -q --once
	same "$(queued | xargs)" 'first second'
}
