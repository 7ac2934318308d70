#!/usr/bin/env bats
# The sessions that /resume offers.
load lib/common

@test "a session at the desk is listed in its place among claw's own" {
	claw send older
	flock "$CLAW_HOME/state/workspaces/main/lock" touch -t 202001010000 "$CLAW_HOME"/state/workspaces/main/known/anthropic/*
	claw new
	claw send newer
	echo '[{"id": "d", "opening": "between", "at": 1600000000000}]' >desk.json
	same "$("$BUILD/libexec/claw/sessions" resume '' <desk.json | awk '{ print $2 }' | paste -sd ' ')" 'newer between older'
}
