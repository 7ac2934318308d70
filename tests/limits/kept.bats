# shellcheck disable=SC2016 # lines for jq and for other shells
load trial
load lib/project

DAY=86400

# fill DIRECTORY COUNT SIZE [AGE]: N.json is that many seconds old, and N more.
fill() {
	mkdir -p "$1"
	python3 - "$@" <<-'EOF'
		import os, sys, time
		count, size, age = map(int, (sys.argv[2:] + [0])[:3])
		start = time.time() - age
		for n in range(1, count + 1):
		    with open(f"{sys.argv[1]}/{n}.json", "w") as file:
		        file.truncate(size)
		        os.utime(file.fileno(), (start - n, start - n))
	EOF
}

# keeps DIRECTORY COUNT: the newest that many are left, and no others.
keeps() {
	same "$(find "$1" -name '[0-9]*.json' -printf '%f\n' | sort -n | sed -n '$=;$p' | xargs)" "$2 $2.json"
	rm -r "$1"
}

# This is one of the ids that start a sweep.
sweep() {
	record cli m '{id: "sweep-536"}' | claw-queue put
	capped claw-queue take incoming >/dev/null
}

@test "seen, skipped and failed keep their number of files" {
	for place in seen skipped failed; do
		fill "$QUEUE/$place" 50000 0
	done
	sweep
	entries 15000 "$QUEUE/seen"
	keeps "$QUEUE/skipped" 10000
	keeps "$QUEUE/failed" 10000
}

@test "they keep their size" {
	for place in seen skipped failed; do
		fill "$QUEUE/$place" 5000 $((MIB - 10))
	done
	sweep
	keeps "$QUEUE/seen" 256
	keeps "$QUEUE/skipped" 256
	keeps "$QUEUE/failed" 1024
}

@test "they keep their days, as do replies for claw chat and unused files" {
	local place places=(seen=30 skipped=7 failed=90 outgoing/cli/new=30 files=1)
	for place in "${places[@]}"; do
		fill "$QUEUE/${place%=*}" 1000 0 $((${place#*=} * DAY))
		fill "$QUEUE/${place%=*}" 3 0 $((${place#*=} * DAY - 300))
	done
	sweep
	for place in "${places[@]}"; do
		keeps "$QUEUE/${place%=*}" 3
	done
}

@test "the files of 10,000 failed messages are kept" {
	fill "$QUEUE/files" 10100 0 $((2 * DAY))
	mkdir "$QUEUE/failed"
	for n in {1..10000}; do
		echo "{\"channel\":\"cli\",\"message\":\"m\",\"files\":[{\"path\":\"$QUEUE/files/$n.json/f\"}]}" >"$QUEUE/failed/$n.json"
	done
	sweep
	keeps "$QUEUE/files" 10000
}

@test "uploads keeps 5,000 files and 2 GiB, beside the new one" {
	local uploads=$CLAW_HOME/workspaces/main/uploads
	echo new >new
	for trial in '30000 0 5000' "5000 $MIB 2048"; do
		read -r count size kept <<<"$trial"
		fill "$uploads" "$count" "$size"
		record cli look "{files: [{path: \"$PWD/new\"}]}" | capped claw-run-agent --no-keep
		[ -s "$uploads/new" ]
		keeps "$uploads" "$kept"
	done
}

@test "20 turns can be undone, and done again" {
	make_repository app
	add_project app
	echo 0 >"$CHECKOUT/number"
	step() {
		CLAW_PREFIX=$BUILD CLAW_WORKSPACE=app "$BUILD/libexec/claw/project-turn" "$1"
	}
	for n in {1..20}; do
		step before
		echo "$n" >"$CHECKOUT/number"
		step after
	done
	for command in undo redo; do
		for _ in {1..20}; do
			capped claw -w app $command
		done
		cat "$CHECKOUT/number" >>numbers
	done
	same "$(xargs <numbers)" '0 20'
}

@test "200 sessions are kept beside the new one, and all named ones" {
	local known=$CLAW_HOME/state/workspaces/main/known/anthropic
	claw send first
	claw name precious
	claw new
	touch -t 202001010000 "$known"/*
	fill "$known" 5000 0
	capped claw send second
	claw resume precious
	claw send third
	gives "$LEDGER" 'map(.session) | .[0] == .[2] and .[0] != .[1]' true
	keeps "$known" 200
}

@test "the history has 8 MiB and a log 1 MiB, with one older file each" {
	local history=$CLAW_HOME/workspaces/main/history.txt log=$CLAW_HOME/logs/queue.log
	claw send first
	truncate -s $((8 * MIB - 2000)) "$history"
	truncate -s $((MIB - 2000)) "$log"
	capped claw send second
	same "$(find "$history" "$log" -size +1000k | wc -l)" 2
	for _ in 1 2 3; do
		truncate -s 2G "$history" "$log"
		capped claw send more
		same "$(find "$history" "$log" -size -10k | wc -l) $(find "$CLAW_HOME" -size +1G | wc -l)" '2 2'
	done
}
