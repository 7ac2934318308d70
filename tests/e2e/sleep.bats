# The stages that exit when idle, and that the supervisor starts again when they have work.
load lib/common
load lib/telegram

setup() {
	common_setup
	[ "$(uname)" = Linux ] || skip 'stages sleep only on Linux'
	start_telegram
	configure '.models.idle_timeout = 1'
}

stages_are() {
	same "$(ps -o comm= --ppid "$(<"$CLAW_HOME/state/supervisor")" | sort | xargs)" "$1"
}

fall_asleep() {
	eventually stages_are claw-tg-recv
}

@test "sleeping stages look well, and a reply, a file and a task each wake theirs" {
	claw start
	fall_asleep
	status_is '.problems == []'
	say hello
	hear 'echo: hello'
	fall_asleep
	echo dropped >"$CLAW_HOME/inject/note"
	hear 'echo: .*dropped'
	fall_asleep
	run claw task add --at '4 seconds' reminder
	same "$status" 0
	not contains "$output" 'nothing fires tasks'
	eventually ran reminder
	not ran 'is late'
	fall_asleep
	status_is '.problems == []'
	not logged 'starting it again'
	claw stop
	run flock -n "$QUEUE/outgoing" true
	same "$status" 0
}

@test "a stage wakes with its last good settings, or with newer ones" {
	claw start
	fall_asleep
	cp "$CLAW_HOME/settings.json" good
	echo '{"broken' >"$CLAW_HOME/settings.json"
	say /queue
	hear .
	fall_asleep
	jq --arg drop "$PWD/drop" '.inject_dir = $drop' good >"$CLAW_HOME/settings.json"
	eventually test -d drop
	fall_asleep
	echo dropped >drop/note
	hear 'echo: .*dropped'
	not logged 'stays down'
}

@test "no other sender gets the queue of a sleeping one" {
	claw start
	fall_asleep
	spawn standby /dev/null /dev/null claw-send -q
	eventually grep -q 'standing by' standby.err
	not flock -n "$QUEUE/outgoing" true
	claw notify hello
	hear hello
}

@test "a sleeping sender sends the runner's last notice" {
	claw start
	# A script's message has no progress records, which would keep the sender awake.
	record telegram "fake:until $PWD/never" '{chatId: "1001", senderId: "1001"}' | claw queue put incoming
	eventually ran fake:until
	eventually stages_are 'claw-run-agent claw-tg-recv'
	claw stop
	contains "$(posted)" 'claw was stopped'
}

@test "a sleeping runner starts no turn while a restart waits for a gate" {
	claw start
	claw task add --at now --gate "touch '$PWD/begun'; until test -e '$PWD/go'; do sleep 0.05; done; false" never
	eventually test -e begun
	eventually stages_are 'claw-tg-recv claw-tick'
	claw restart --when-idle
	eventually logged 'a restart was asked for'
	say hello
	eventually holds 1 "$QUEUE/incoming/new"
	stages_are 'claw-tg-recv claw-tick'
	touch go
	hear 'echo: hello'
}

@test "a stage with a filter stays awake, and the filter with it" {
	mkdir "$CLAW_HOME/filters"
	printf '#!/bin/sh\nexec cat\n' >"$CLAW_HOME/filters/incoming"
	chmod +x "$CLAW_HOME/filters/incoming"
	claw start
	say hello
	hear 'echo: hello'
	eventually stages_are 'claw-inject claw-tg-recv claw-tick'
}
