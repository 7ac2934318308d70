# Short, seeded forms of `make faults`, `make torture` and `make soak`.
load lib/common
load lib/telegram

torture() {
	python3 "$TESTS/torture/torture.py" --wiring "$1" --messages 200 --kills 25 --trouble 0.1 --no-hangs \
		--upsets 0.3 --outages 1 --outage 2
}

on_linux() {
	[ "$(uname)" = Linux ] || skip 'it needs /proc and LD_PRELOAD'
}

@test "under claw run, amid kills and bad answers, nothing is lost, runs twice or is out of order" {
	torture queues
}

@test "in a pipeline, amid kills and bad answers, nothing is lost, runs twice or is out of order" {
	torture pipes
}

@test "when each restart switches the wiring, nothing is lost, runs twice or is out of order" {
	torture both
}

@test "syncs precede what relies on them, and a file-system call that fails or is the last loses nothing" {
	on_linux
	python3 "$TESTS/torture/faults.py" --sample 100
}

@test "a disk's error while a stage starts or retires a record strands nothing" {
	on_linux
	python3 "$TESTS/torture/faults.py" --story crash --wiring queues \
		--only 'eio (read settings|list queue/(spool|held).*/new|remove .*/(cur|new)/m)'
}

@test "a held message is synced before it is acknowledged, even by a successor" {
	on_linux
	python3 "$TESTS/torture/faults.py" --story file --only 'die sync queue/held/telegram/new$'
}

@test "memory, descriptors and disk stay flat" {
	on_linux
	[[ $BUILD != */sanitized ]] || skip 'ASan holds on to what is freed'
	python3 "$TESTS/torture/soak.py" --messages 750
}

@test "a sender that is stopped with a backlog repeats nothing" {
	start_telegram
	seq 12 | jq -c '{channel: "telegram", chatId: "1001", message: "reply \(.)"}' | claw-queue put outgoing >/dev/null
	telegram fault '{"method": "sendMessage", "times": 12, "delay": 0.4}'
	spawn sender /dev/null /dev/null claw-send -q
	hear 'reply 1'
	kill "${PID[sender]}"
	wait "${PID[sender]}"
	claw-send -q --once
	same "$(posted)" "$(seq -f 'reply %g' 12)"
}
