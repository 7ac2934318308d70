# claw restart --when-idle, from the shell and from within claw.
# shellcheck disable=SC2016 # the lines are for other shells
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
}

starts_are() {
	same "$(grep -c ' started$' "$CLAW_HOME/logs/daemon.log")" "$1"
}

ask_for_restart() {
	contains "$(claw restart --when-idle)" 'will restart'
	eventually logged 'a restart was asked for'
}

own_command() {
	mkdir -p "$CLAW_HOME/commands"
	printf '#!/bin/sh\n%s\n' "$2" >"$CLAW_HOME/commands/$1"
	chmod +x "$CLAW_HOME/commands/$1"
}

@test "a turn finishes, commands are heard, and new turns wait for the new claw" {
	claw workspace add other
	claw start
	say "fake:until $PWD/go"
	eventually ran fake:until
	ask_for_restart
	record cli elsewhere '{workspace: "other"}' | claw queue put incoming
	say next
	hear 'about to restart'
	say /status
	hear 'restart: waits'
	not ran elsewhere
	starts_are 1
	touch go
	hear 'echo: fake:until'
	hear 'echo: next'
	eventually ran elsewhere
	eventually starts_are 2
	same "$(jq .pid "$LEDGER" | sort -u | wc -l) $(turns | wc -l)" '3 3'
	status_is '.restarting == null and .queue.failed == 0'
}

@test "an idle claw restarts at once, a stopped one starts, and a new channel is heard" {
	configure '.channels.enabled = []'
	claw restart --when-idle
	configure '.channels.enabled = ["telegram"]'
	claw restart --when-idle
	say hello
	hear 'echo: hello'
	eventually starts_are 2
	run -64 claw restart --now
}

@test "an open question can still be answered" {
	configure '.approvals = "ask"'
	claw start
	say 'fake:ask make deploy'
	asked 'make deploy'
	ask_for_restart
	say yes
	hear 'echo: fake:ask'
	contains "$(posted)" allow
	eventually starts_are 2
}

@test "a shell line is waited for, and so is a turn that a command waits for" {
	own_command review "until [ -e '$PWD/go' ]; do sleep 0.05; done; claw send -n inner"
	claw start
	say "!until [ -e '$PWD/end' ]; do sleep 0.05; done; echo finished"
	say /review
	eventually status_is '.queue.running == 2'
	ask_for_restart
	touch go
	hear 'echo: inner'
	starts_are 1
	touch end
	hear 'exit 0'
	eventually starts_are 2
}

@test "a chat command, an agent and a task's gate can each restart claw, once" {
	own_command bounce 'claw restart'
	use_command "CLAW_HOME='$CLAW_HOME' ASSISTANT_NAME=Agent '$BUILD/bin/claw' restart"
	claw start
	starts=1
	for text in /restart /bounce 'please restart'; do
		say "$text"
		hear 'will restart' $starts
		eventually starts_are $((++starts))
	done
	same "$(claw config get assistant_name)" Andy
	claw task add --at now --gate 'claw restart && sleep 0.5; echo >>gates; false' never
	eventually starts_are 5
	same "$(wc -l <"$HOME/gates")" 1
	status_is '.queue.failed == 0'
}

@test "claw stop overrules a waiting restart" {
	claw start
	say "fake:until $PWD/never"
	eventually ran fake:until
	ask_for_restart
	claw stop
	status_is '.running | not'
	claw start
	say hello
	hear 'echo: hello'
	eventually starts_are 2
}
