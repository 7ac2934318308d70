# claw status says what is wrong whenever work cannot move.
load lib/common
load lib/clock
load lib/telegram

problem() {
	claw status | grep "^problem: .*$1"
}

@test "a healthy claw has no problem" {
	start_telegram
	run -0 claw start
	not contains "$output" 'problem: claw-'
	status_is '.problems - ["the disk is nearly full, so guests are refused"] == []'
}

@test "a status that cannot be written is an error that says why" {
	[ -e /dev/full ] || skip 'needs /dev/full'
	for option in '' --json; do
		run -74 sh -c "claw status $option >/dev/full"
		contains "$output" 'No space left'
	done
}

@test "a disk that is nearly full, full, or read-only" {
	mkdir small
	mount -t tmpfs -o size=4m tmpfs small || skip 'cannot mount a small disk'
	SMALL=$PWD/small
	cp "$CLAW_HOME/settings.json" small
	CLAW_HOME=$SMALL
	start_telegram
	claw start
	head -c 3800000 /dev/zero >small/most
	problem 'nearly full'
	cat /dev/zero >small/rest || true
	problem 'No space left'
	not contains "$(claw status)" 'telegram: ok'
	contains "$(claw doctor)" 'No space left'
	rm small/most small/rest
	eventually not problem .
	claw stop
	mount -o remount,ro small
	problem 'Read-only'
}

@test "a stage that stays down" {
	touch file
	configure --arg path "$PWD/file/inject" '.inject_dir = $path'
	claw start
	eventually problem 'claw-inject is not running'
}

@test "a receiver, a runner and a sender that hang" {
	start_telegram
	claw start
	stages=$(pgrep -P "$(cat "$CLAW_HOME/state/supervisor")")
	xargs kill -STOP <<<"$stages"
	record telegram in | claw-queue put
	record telegram out | claw-queue put outgoing
	not problem waited
	set_clock 630
	run claw status
	xargs kill -CONT <<<"$stages"
	contains "$output" 'a message has waited 10 min, and no turn is running'
	contains "$output" 'a reply for telegram has waited 10 min'
	not contains "$output" 'telegram: ok'
}

@test "a filter that lets nothing through" {
	start_telegram
	pipeline claw claw-tg-recv 'grep -v spam' claw-run-agent claw-send
	eventually status_is .pipelineUptime
	not problem filter
	mkdir "$QUEUE/skipped"
	record telegram ham >"$QUEUE/skipped/a.json"
	problem 'filter'
	record telegram eggs | claw-run-agent | claw-send
	not problem filter
}
