#!/usr/bin/env bats
# The chat commands of a project that need no Git: /get, /status, -w and //NAME.
# shellcheck disable=SC2016 # lines for the shell inside
load lib/common
load lib/telegram
load lib/sandbox
load lib/project

setup() {
	common_setup
	start_telegram
	use_bwrap
	make_repository app
	add_project app
}

documents() {
	calls sendDocument "$1" >/dev/null
	telegram messages '{"match": "", "count": 0}' | jq -r '.[].file.name // empty'
}

@test "/get sends a file of the checkout, and follows no link" {
	echo edited >"$CHECKOUT/my notes.txt"
	echo key >"$HOME/key"
	ln -s "$HOME/key" "$CHECKOUT/link"
	ln -s "$HOME" "$CHECKOUT/up"
	echo secret >"$DESK/.env"
	same "$(claw get -w app 'my notes.txt') $(claw get -w app "$DESK/README")" 'edited hello'
	same "$(claw get -w app \~"${DESK#"$HOME"}/my notes.txt")" edited
	run -66 claw get -w app \~/.gitconfig
	for path in link up/key ../../key "$HOME/key" .env . missing ../home/.profile; do
		run -66 claw get -w app "$path"
	done
	claw start
	say '/workspace app'
	say '/get my notes.txt'
	same "$(documents 1)" 'my notes.txt'
	say '/get link'
	hear 'cannot get link'
	say /status
	hear "project: $DESK, in a checkout"
}

@test "an agent sends files of its project and mounts, but no hidden one" {
	mkdir -p "$HOME/data/deep"
	echo figures | tee "$HOME/data/report.txt" "$HOME/one.txt" >"$HOME/data/deep/.env"
	claw mount -w app add "$HOME/data"
	claw mount -w app add "$HOME/one.txt"
	claw shell -w app sh -c 'claw notify -f README && claw notify -f "$1/data/report.txt" &&
		claw notify -f "$1/one.txt"' sh "$HOME"
	same "$(documents 3 | xargs)" 'README report.txt one.txt'
	run -66 claw shell -w app claw notify -f "$HOME/data/deep/.env"
	run -66 claw get -w app "$HOME/data/deep/.env"
	run -66 claw get "$HOME/data/report.txt"
}

@test "in place, /get gives no file that is hidden from the agent" {
	make_repository here
	echo secret >"$DESK/.env"
	claw workspace add here --project "$DESK" --in-place
	same "$(claw get -w here README)" hello
	run -66 claw get -w here .env
}

@test "shell commands, gates, tasks and messages from a terminal start in the project" {
	use_command 'pwd; cat'
	claw start
	contains "$(claw send -w app hello)" "$DESK"
	contains "$(claw send hello)" workspaces/main
	contains "$(echo '!pwd' | claw -w app chat)" "$DESK"
	claw task add --workspace app --name look --every 1h --sandbox-gate 'test -e README' 'look around'
	claw task run look
	contains "$(hear 'look around')" "$DESK"
}

@test "-w reaches the commands that the runner carries out" {
	use_command 'touch begun; sleep 600'
	claw start
	spawn asker /dev/null /dev/null claw send -w app hello
	eventually test -e "$CHECKOUT/begun"
	claw abort
	status_is '.turns[0].workspace == "app"'
	claw abort -w app
	eventually status_is '.turns == []'
	run -64 claw -w app notify hello
}

@test "//NAME goes to the agent as /NAME, though claw has such a command" {
	use_runtime none
	claw start
	say '//get the milk'
	hear 'echo: /get the milk'
	say '// a comment'
	hear 'echo: // a comment'
}
