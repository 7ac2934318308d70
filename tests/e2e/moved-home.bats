#!/usr/bin/env bats
# A home goes on in another place, after mv or a restore.
# shellcheck disable=SC2016 # lines for the shell inside
load lib/common
load lib/agents
load lib/project
load lib/telegram

move_home() {
	mv "$CLAW_HOME" "$HOME/moved"
	export CLAW_HOME=$HOME/moved
	QUEUE=$CLAW_HOME/queue
}

# Another user's home, with nothing of the old one but the agents' own settings.
change_machine() {
	claw backup backup.tar
	rm -rf "$CLAW_HOME"
	mv "$HOME" "$PWD/other"
	export HOME=$PWD/other CLAW_HOME=$PWD/other/.claw
	claw restore backup.tar
}

@test "queued files are sent and given to the agent, also those of a half-sent reply" {
	start_telegram
	echo figures >report.txt
	mkdir -p "$QUEUE"/outgoing/telegram/cur
	# While something holds the sender's lock, these stay queued.
	for _ in 1 2 3; do flock "$QUEUE/outgoing" claw notify --file report.txt 'the report'; done
	records=("$QUEUE"/outgoing/telegram/new/*.json)
	jq -c '.delivery = {sent: 1, parts: [{file: .files[0]}]}' "${records[1]}" >"$QUEUE/outgoing/telegram/cur/half.json"
	jq -c '{channel: "mine", message: "read this", files}' "${records[2]}" | claw-queue put
	rm "${records[@]:1}"

	move_home
	claw-run-agent -q --once
	claw-send -q --once
	same "$(calls sendDocument | jq length)" 2
	same "$(cat "$CLAW_HOME"/workspaces/main/uploads/*)" figures
	same "$(ls "$QUEUE/files")" ''
}

continues() {
	"use_$1"
	configure 'del(.sandbox)'
	claw send 'the word is plum'
	move_home
	claw send 'the word is quince'
	contains "$(model_request | jq '.messages // .input | tostring')" 'echo: the word is plum'
	change_machine
	contains "$(claw send 'stub:run pwd')" "$CLAW_HOME/workspaces/main"
	contains "$(model_request | jq '.messages // .input | tostring')" 'echo: the word is plum'
	contains "$(model_request | jq '.messages // .input | tostring')" 'echo: the word is quince'
}

@test "Claude Code continues its conversation" {
	continues claude
}

@test "Codex continues its conversation" {
	continues codex
}

@test "Pi continues its conversation" {
	continues pi
}

@test "a project's unapplied work can be undone after a move, and applied to a fresh clone after a restore" {
	configure 'del(.sandbox)'
	use_command 'sh; echo finished'
	make_repository app
	add_project app
	claw -w app send 'echo one >one; git add one; git commit -qm one; echo two >two'
	claw -w app send 'echo three >three'
	claw -w app diff >/dev/null
	move_home
	claw -w app undo

	change_machine >restored
	contains "$(cat restored)" "The project app is not at $DESK"
	contains "$(claw doctor)" "FAIL  The project app is not at $DESK"
	run -66 claw -w app apply
	contains "$output" 'claw workspace add app --project'
	DESK=$HOME/clone
	git clone -q "$HOME/src/app" "$DESK"
	add_project app
	claw -w app send 'echo four >four'
	claw -w app apply
	same "$(git -C "$DESK" log -1 --format=%s) $(git -C "$DESK" status --porcelain | xargs)" 'one ?? four ?? two'
	run -65 claw workspace add app --project "$HOME/src/app"
}

@test "claw doctor names each missing project and mount, and none that is there, whatever its name" {
	local odd=$HOME/$'it\'s $(touch ran)\nhere'
	mkdir "$odd" "$HOME/notes" "$HOME/papers"
	claw mount add "$odd"
	claw workspace add notes --project "$HOME/notes" --in-place
	claw mount add -w notes "$HOME/papers"
	rmdir "$HOME/notes" "$HOME/papers"
	same "$(claw doctor | grep 'Put it there')" "\
FAIL  The project notes is not at $HOME/notes. Put it there, or: claw workspace add notes --project DIR --in-place
FAIL  The mount $HOME/notes is not there. Put it there, or: claw mount -w notes rm '$HOME/notes'
FAIL  The mount $HOME/papers is not there. Put it there, or: claw mount -w notes rm '$HOME/papers'"
}
