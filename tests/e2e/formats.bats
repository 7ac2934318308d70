# tests/homes/format-N is a $CLAW_HOME as a killed claw left it. Every later release must open it, so
# no file in it is ever edited: a new format gets a new directory.
load lib/common
load lib/telegram

open_home() {
	mv "$CLAW_HOME/settings.json" ours.json
	cp -R "$TESTS/homes/format-$1/." "$CLAW_HOME"
	configure --slurpfile ours ours.json '. * $ours[0]'
	start_telegram
}

@test "format 1: a half-sent reply goes on, a cut turn is reported, and waiting messages run in their session" {
	open_home 1
	# Telegram delivers again the first message, which was answered long ago.
	say 'my name is Ann'
	spawn receiver /dev/null /dev/null claw-tg-recv -q
	all_confirmed
	claw-run-agent -q --once
	claw-send -q --once

	same "$(posted | grep -o '#part\.[0-9]\|interrupted\|fake:sleep 100\|echo: .* waiting' | paste -sd, -)" \
		'#part.1,#part.2,interrupted,fake:sleep 100,echo: first waiting,echo: second waiting'
	same "$(turns | paste -sd, -)" 'first waiting,second waiting'
	same "$(jq -r .session "$LEDGER" | sort -u)" session-7e4d976101b3
	holds 0 "$QUEUE/incoming" "$QUEUE/outgoing"
	holds 2 "$QUEUE/failed"
	grep -q 'my name is Ann' "$CLAW_HOME/workspaces/main/history.txt"
}

@test "format 1: tasks keep their times, and run" {
	open_home 1
	claw task list --json >listed
	cat listed
	same "$(jq -sc 'flatten | map(select(.name != "heartbeat") | [.name, .paused == true]) | sort' listed)" \
		'[["brief",false],["later",false],["mail",true]]'
	contains "$(claw task show later)" 2099-01-01
	claw task run brief
	hear 'echo: .*What is on today'
}

@test "format 1: a failed message and a waiting reply find their files, though they name another home" {
	open_home 1
	same "$(cat "$(claw queue list --json failed | jq -r '.record.files[0].path')")" 'bytes of plan.txt'
	claw queue retry tg-4242-1001-9
	claw-run-agent -q --once
	claw-send -q --once
	ran 'fake:error broken'
	same "$(cat "$CLAW_HOME/workspaces/main/uploads/plan.txt")" 'bytes of plan.txt'
	same "$(calls sendDocument | jq -r '.[0].params.document.data')" figures
}

@test "format 1: an unused pairing code lets its guest in" {
	open_home 1
	jq '.codes[0].expires = (now + 600 | floor) * 1000' "$TESTS/homes/format-1/state/pairing.json" \
		>"$CLAW_HOME/state/pairing.json"
	say QDNGPHA9 '{sender: 2002}'
	spawn receiver /dev/null /dev/null claw-tg-recv -q
	all_confirmed
	same "$(claw pair list --json | jq -r 'select(.id == "2002").role')" guest
}
