# Limits of share/doc/limits.md: just below works, and far above is refused at little cost.
# The slower trials are in tests/limits.
# shellcheck disable=SC2016 # jq and the agent's shell expand these
load lib/common
load lib/limits
load lib/telegram

# pile QUEUE COUNT: that many more of the owner's messages wait there.
pile() {
	mkdir -p "$QUEUE/$1/new"
	awk -v start="$QUEUE/$1/new/$((++PILES))-" -v count="$2" 'BEGIN { while (count--) {
		file = start count ".json"
		print "{\"channel\":\"telegram\",\"message\":\"old\"}" >file
		close(file) } }'
}

with_guest() {
	start_telegram
	configure '.channels.telegram.allow = [2002] | .models.guest_env = {KEY: "dummy"}'
}

# The home moves to one of 20 MiB.
use_small_disk() {
	SMALL=$PWD/small
	mkdir small
	mount -t tmpfs -o size=20m tmpfs small || skip 'cannot mount a small disk'
	cp "$CLAW_HOME/settings.json" small
	CLAW_HOME=$SMALL QUEUE=$SMALL/queue
}

# What the receiver has queued since this was last asked.
received() {
	all_confirmed
	grep -rl '"id":"tg-' "$QUEUE/incoming/new" | sort >names
	xargs -r cat <names | jq -r .message
	xargs -r rm <names
}

# confined WORKSPACE ARGUMENT...: the host's side of claw notify in that sandbox.
confined() {
	CLAW_CONFINED=1 CLAW_WORKSPACE=$1 capped "$BUILD/libexec/claw/notify" "${@:2}" <<<news
}

@test "a message has 8 MiB and its line 16 MiB, and the next one is not lost" {
	around '{"channel":"x","message":"' $((8 * MIB)) '"}' | capped claw-queue put
	refuses 65 '8 MiB' claw-queue put < <(around '{"channel":"x","message":"' $((8 * MIB + 1)) '"}')
	around '{"channel":"x","message":"","more":"' $((16 * MIB - 200)) '"}' | capped claw-queue put
	refuses 65 '16 MiB' claw-queue put < <(around '{"more":"' "$FAR" '"}' && record x next)
	holds 3 "$QUEUE/incoming"
}

@test "an id has 200 bytes" {
	around '{"channel":"x","message":"","id":"' 200 '"}' | capped claw-queue put
	refuses 65 '200 bytes' claw-queue put < <(around '{"channel":"x","message":"","id":"' "$MIB" '"}')
}

@test "JSON nests 1,000 deep" {
	around '{"channel":"x","message":"","more":' 999 "$(repeat 999 ']')}" '[' | capped claw-queue put
	refuses 65 'not valid JSON' claw-queue put < <(around '{"more":' $((8 * MIB)) '' '[')
}

@test "the settings, the allowlist and a task's file have 1 MiB each" {
	mkdir "$CLAW_HOME/tasks" project
	around '{"every":"1d","prompt":"p"' $((MIB - 50)) '}' ' ' >"$CLAW_HOME/tasks/a.json"
	around '{"allowedRoots":[{"path":"/"}]' $((MIB - 50)) '}' ' ' >"$CLAW_HOME/mount-allowlist.json"
	around '{"assistant_name":"Bo"' $((MIB - 50)) '}' ' ' >"$CLAW_HOME/settings.json"
	capped claw task show a
	capped claw mount add "$PWD/project"
	same "$(capped claw config get assistant_name)" Bo

	truncate -s "$FAR" "$CLAW_HOME"/{tasks/a,mount-allowlist}.json
	refuses 65 'too large' claw task show a
	refuses 77 'too large' claw mount add "$PWD/project"
	truncate -s "$FAR" "$CLAW_HOME/settings.json"
	refuses 78 'too large' claw config get assistant_name
}

@test "a task's prompt has 100,000 bytes" {
	repeat 100000 | capped claw task add --every 1d -
	run ! capped claw task add --every 1d - < <(repeat "$FAR")
	contains "$output" 100000
	holds 1 "$CLAW_HOME/tasks"
}

@test "an injected file has 8 MiB" {
	mkdir "$CLAW_HOME/inject"
	repeat $((8 * MIB)) >"$CLAW_HOME/inject/a"
	truncate -s "$FAR" "$CLAW_HOME/inject/b"
	capped claw-inject --once --no-keep >records
	same "$(jq 'select(.kind == "prompt").message | length' records)" $((8 * MIB))
	contains "$(jq 'select(.kind == "notice").message' records)" '8 MiB'
}

@test "Markdown has 8 MiB, and its nesting costs no more than its length" {
	repeat $((8 * MIB)) | capped claw-format --channel telegram >parts
	same "$(wc -l <parts)" 2048
	refuses 65 '8 MiB' claw-format --channel telegram < <(repeat "$FAR")
	for mark in '>' '[' '*' '`' '|' '<'; do
		around '' 200000 end "$mark" | capped claw-format --channel discord >parts
		contains "$(tail -n 2 parts | jq -j .text)" end
	done
}

@test "an agent's line has 16 MiB" {
	result() {
		around '{"type":"result","result":"'"$1"'","more":"' "$2" '"}'
	}
	same "$({ result a $((16 * MIB - 100)) && result b "$FAR" && result c 0; } |
		capped claw-jsonl-extract 2>errors | xargs)" 'a c'
	contains "$(cat errors)" '16 MiB'
}

@test "a request has 1 MiB and 1,000 words" {
	local requests=$CLAW_HOME/state/workspaces/main/requests
	mkdir -p "$requests"/{new,waiting/{long,wordy,huge,endless}}
	{ printf '%s\0' 1 / notify && repeat $((MIB - 20)); } >"$requests/new/long"
	printf '%s\0' 1000 / notify {2..1000} >"$requests/new/wordy"
	truncate -s "$FAR" "$requests/new/huge"
	{ printf '%s\0' 500000 / notify && head -c 499999 /dev/zero; } >"$requests/new/endless"
	# A client that sends no pulse has 5 seconds, which a loaded machine may need.
	spawn pulse /dev/null /dev/null sh -c 'while sleep 0.2; do date >"$1/long/pulse"
		date >"$1/wordy/pulse"; done' sh "$requests/waiting"
	capped "$BUILD/libexec/claw/serve-requests" main
	same "$(cat "$requests"/waiting/{long,wordy,huge,endless}/status | xargs)" '0 0 65 65'
	grep -q '1 MiB' "$requests/waiting/huge/stderr"
	grep -q '1000 words' "$requests/waiting/endless/stderr"
}

@test "a message takes 20 files of up to 100 MiB, and a refusal leaves none behind" {
	echo small >small
	truncate -s $((100 * MIB)) large
	truncate -s 100G huge
	local files=()
	for _ in {1..19}; do
		files+=(--file=small)
	done
	refuses 66 '100 MiB' claw notify "${files[@]}" --file=huge
	refuses 66 '20 files' claw notify "${files[@]}" "${files[@]}" "${files[@]}"
	same "$(ls "$QUEUE/files")" ''
	capped claw notify "${files[@]}" --file=large
	same "$(find "$QUEUE/files" -type f | wc -l)" 20
}

@test "a deep queue turns a guest away, then ignores them, and never the owner" {
	with_guest
	pile incoming 499
	pile outgoing/discord 600
	spawn recv /dev/null /dev/null claw-tg-recv -q
	say first '{sender: 2002}'
	say second '{sender: 2002}'
	same "$(received)" $'first\nThis will not be read, as too many messages are waiting. Send it again later.'

	pile incoming 5000
	telegram burst "$(jq -cn '{messages: [(range(40) | {text: "more", sender: 2002}), {text: "mine"}]}')" >/dev/null
	same "$(received)" mine
	logged 'no room for guest 2002'
}

@test "100 messages wait in a guest's workspace, and the owner is answered meanwhile" {
	with_guest
	use_command 'if [ "$CLAW_WORKSPACE" = main ]; then cat; else exec sleep 300; fi'
	configure '.sandbox.runtime = "bwrap"'
	# All are there at the start, so they are lined up before any turn begins.
	jq -cn '(range(150) | {chatId: 2002, senderId: 2002, message: "wait"}),
		{chatId: 1001, senderId: 1001, message: "mine"} | .channel = "telegram"' | claw-queue put >/dev/null
	spawn runner /dev/null /dev/null claw-run-agent -q
	eventually grep -rq '"message":"mine' "$QUEUE/outgoing/telegram/new"
	same "$(grep -rl '100 messages are waiting' "$QUEUE/outgoing/telegram/new" | wc -l)" 50
	eventually holds 100 "$QUEUE/incoming"
}

@test "a sandbox adds nothing to a deep queue, and a guest's gives way first" {
	with_guest
	record telegram /help '{chatId: 2002, senderId: 2002}' | claw-run-agent --no-keep
	pile outgoing/telegram 499
	confined guest-telegram-2002
	run -75 confined guest-telegram-2002
	contains "$output" '500 messages are waiting'
	pile outgoing/telegram 4499
	confined main
	run -75 confined main
	CLAW_CONFINED=1 CLAW_WORKSPACE=main run -75 claw ask --timeout 1 More?
	echo news | capped "$BUILD/libexec/claw/notify"
	holds 5001 "$QUEUE/outgoing"
}

@test "the end of the disk is kept for the owner" {
	with_guest
	use_small_disk
	spawn recv /dev/null /dev/null claw-tg-recv -q
	repeat $((17 * MIB)) >small/filler
	say roomy '{sender: 2002}'
	same "$(received)" roomy

	repeat $((2 * MIB)) >>small/filler
	say cramped '{sender: 2002}'
	say mine
	same "$(received)" $'This will not be read, as the disk is nearly full. Send it again later.\nmine'
	run -75 confined guest-telegram-2002
	run -75 confined main file
	contains "$output" 'nearly full'
	confined main
}

@test "a guest's file is not fetched onto a disk that has filled since it was admitted" {
	with_guest
	use_small_disk
	telegram file '{"file_id": "f", "text": "bytes"}'
	for who in 1001 2002; do
		mkdir -p "$QUEUE/held/telegram/new"
		record telegram '' "{id: \"$who\", bundle: \"$who\", chatId: $who, senderId: $who,
			fetch: [{id: \"f\", name: \"of-$who\"}]}" >"$QUEUE/held/telegram/new/$who.json"
	done
	repeat $((19 * MIB)) >small/filler
	spawn recv /dev/null /dev/null claw-tg-recv -q
	eventually holds 0 "$QUEUE/held"
	same "$(basename "$QUEUE"/files/*/*) $(calls getFile | jq length)" 'of-1001 1'
	grep -rq 'nearly full' "$QUEUE/incoming/new"
}

@test "a flood of strangers leaves no file, and the owner is heard" {
	start_telegram
	spawn recv /dev/null /dev/null claw-tg-recv -q
	say before '{sender: 666}'
	say before
	same "$(received)" before
	find "$CLAW_HOME" -type f ! -path '*/queue/seen/*' ! -empty | sort >before
	telegram burst "$(jq -cn '{messages: [(range(2000) | {sender: (7000 + .), caption: "ABCD2345",
		document: {file_id: "f"}}), {text: "mine"}]}')" >/dev/null
	same "$(received)" mine
	find "$CLAW_HOME" -type f ! -path '*/queue/seen/*' ! -empty | sort | diff before -
	[ "$(du -sk "$CLAW_HOME" | cut -f 1)" -lt 200 ]
	same "$(calls getFile)" '[]'
}
