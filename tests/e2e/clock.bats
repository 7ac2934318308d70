# A clock that is set back neither stalls work nor repeats it.
load lib/common
load lib/clock
load lib/schedule
load lib/telegram

# tick_at SECONDS...: cron's tick, with the clock at each of these offsets in turn.
tick_at() {
	for offset; do
		set_clock "$offset"
		claw tick
	done
}

runs() {
	same "$(turns | wc -l)" "$1"
}

@test "an --every task keeps its pace through times that it has already run at" {
	due_task a '{every: "5m", since: (now - 7200 | todate)}'
	tick_at -6890 -6590 10
	runs 3
	tick_at -7190 -7000
	runs 3
	tick_at -6880
	runs 4
	tick_at -6580
	runs 5
}

@test "a task that was added just before the clock was set back starts on time" {
	claw task add --every 5m new
	task_file later '{prompt: "not yet", every: "5m", since: (now + 600 | todate)}'
	tick_at -7200 -6890
	same "$(turns)" new
}

@test "the heartbeat and an hourly cron go on, and a time of day is not run again" {
	local midnight=$((86400 - $(date +%s) % 86400))
	write_heartbeat 'look around'
	task_file hourly '{prompt: "hourly", cron: "0 * * * *", tz: "UTC"}'
	task_file daily '{prompt: "daily", cron: "0 0 * * *", tz: "UTC"}'
	tick_at $((midnight + 3700))
	: >"$LEDGER"
	tick_at $((midnight - 3500)) $((midnight + 100)) $((midnight + 3700))
	same "$(turns | sort | xargs)" 'hourly hourly look around look around'
}

@test "a small correction runs nothing twice" {
	due_task a
	tick_at 0 -30 10
	runs 1
}

@test "a resident tick keeps the pace too" {
	due_task a '{every: "1s"}'
	set_clock 7200
	spawn tick /dev/null tick.out claw-tick -q --watch
	eventually holds 1 "$QUEUE/incoming/new"
	WITHIN=10 eventually stays_asleep "${PID[tick]}"
	set_clock 0
	rm "$QUEUE"/incoming/new/*
	touch "$QUEUE/deferred/.wake" # as the kernel would
	WITHIN=10 eventually holds 1 "$QUEUE/incoming/new"
}

@test "a reply that waits for a rate limit is not held back by the clock" {
	start_telegram
	telegram fault '{"method": "sendMessage", "status": 429, "retry_after": 3, "times": -1}'
	set_clock 7200
	record telegram patient | claw-queue put outgoing
	spawn first /dev/null /dev/null claw-send -q
	eventually grep -rq notBefore "$QUEUE/outgoing/telegram/cur"
	kill -9 "${PID[first]}"
	eventually gone "${PID[first]}"
	telegram heal
	set_clock 0
	timeout 20 claw-send -q --once
	same "$(posted)" patient
}

@test "a pairing code does not outlive its minutes" {
	start_telegram
	claw pair
	set_clock -7200
	not contains "$(claw pair list)" code
}
