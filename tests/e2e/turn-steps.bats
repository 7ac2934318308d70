#!/usr/bin/env bats
# A turn in a project that is stopped in the step before it, when its agent has not begun.
load lib/common
load lib/project

# After one whole turn, holds a second one in that step, by taking the lock that the step needs.
setup() {
	common_setup
	make_repository app
	add_project app
	STATE=$CLAW_HOME/state/workspaces/app
	spawn runner /dev/null runner.out claw-run-agent -q
	eventually test -d "$QUEUE/incoming/new"
	eventually not flock -n -s "$QUEUE/incoming" true
	claw -w app send first
	flock "$STATE/lock" true
	exec 7<"$STATE/review"
	flock 7
	spawn second /dev/null second.out claw -w app send second
	eventually test -e "$STATE/turn.json"
}

@test "/abort before the agent has begun works in a session that has no figures yet" {
	rm "$STATE"/known/anthropic/*
	same "$(claw -w app abort)" Stopped.
	exec 7<&-
	eventually gone "${PID[second]}"
	same "$(cat second.out second.err)" Stopped.
	same "$(turns)" first
}

@test "a stop before the agent has begun ends the agent that was kept running" {
	kill "${PID[runner]}"
	eventually logged 'claw was stopped while working'
	exec 7<&-
	wait "${PID[runner]}"
	same "$(turns)" first
}
