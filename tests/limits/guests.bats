# shellcheck disable=SC2016 # lines for jq and for other shells
load trial
load lib/telegram
load lib/intake
load lib/sandbox

setup() {
	common_setup
	start_telegram
	configure '.models.guest_env = {KEY: "dummy"}'
}

@test "a guest writes 30 messages a minute, and all guests 300" {
	configure '.channels.telegram.dm_policy = "open"'
	steer burst '{messages: [(range(3000) | {text: "one", sender: 2002, date: 1700000000}),
		(range(3000) | {text: "all", sender: (7000 + . % 100), date: 1700000060})]}'
	launch records claw-tg-recv --no-keep
	all_confirmed
	got 'map(.message[:3]) | group_by(.) | map("\(.[0]) \(length)")' '["Too 101","all 300","one 30"]'
}

@test "eight of the guests' commands run at once" {
	mkdir begun
	configure '.channels.telegram.dm_policy = "open"'
	script "$CLAW_HOME/commands/slow" '#!/bin/sh' '# Guests may use it.' \
		"touch '$PWD/begun/'\$\$; until [ -e '$PWD/go' ]; do sleep 0.1; done"
	jq -cn 'range(2000; 2400) | {channel: "telegram", message: "/slow", chatId: ., senderId: .}' | claw-queue put >/dev/null
	launch runner claw-run-agent -q
	stays entries 8 begun
	touch go
	eventually holds 400 "$QUEUE/outgoing/telegram/new"
}

@test "a shared workspace has 1,024 processes and 2 GiB" {
	use_bwrap
	guest() {
		timeout 60 claw-sandbox -w guest-telegram-2 python3 -c "import threading, time; $1; time.sleep($2)"
	}
	threads='threading.stack_size(65536); [threading.Thread(target=time.sleep, args=[60], daemon=True).start() for _ in range'
	guest "$threads(1000)]" 2
	run ! guest "$threads(3000)]" 20
	[[ $output == *guest_processes* || $output == *"can't start new thread"* ]]
	guest 'held = b"x" * (1950 << 20)' 2
	run -137 guest 'held = [b"x" * (100 << 20) for _ in range(40)]' 20
	contains "$output" '2048 MiB'
}

@test "pairing shuts out a sender after 5 wrong codes, and everyone after 200 senders" {
	launch records claw-tg-recv --no-keep
	# pairs SENDER JQ-MESSAGES: whether the right code works after those.
	pairs() {
		local code
		code=$(claw pair | sed -n 1p)
		steer burst "{messages: [($2 | {text: \"AAAAAAAA\", sender: .}), {text: \"$code\", sender: $1}]}"
		all_confirmed
		satisfies "any(.channels.telegram.owners[]; . == \"$1\")" "$CLAW_HOME/settings.json"
	}
	pairs 11 '(range(4) | 11)'
	not pairs 12 '(range(5) | 12)'
	not pairs 13 '(range(2000) | 13)'
	pairs 14 'range(7000; 7199)'
	not pairs 15 'range(7000; 9000)'
	pairs 15 empty
}
