# How the runner holds work at a usage limit, with two drivers that refuse when a file says so.
load lib/common
load lib/clock
load lib/telegram

# Each logs its prompts to ./prompts. It fails with the fields in ./NAME.MODEL or ./NAME, if there is one.
setup() {
	common_setup
	start_telegram
	HOLDS=$CLAW_HOME/state/holds
	mkdir -p "$CLAW_HOME"/drivers/{one,two}
	cat >"$CLAW_HOME/drivers/one/driver" <<-EOF
		#!/bin/sh
		cd "$PWD" && name=\$(basename "\${0%/driver}")
		while read -r request; do
			model=\$(printf '%s\n' "\$request" | jq -r '.model // ""')
			refusal=\$(cat "\$name.\$model" "\$name" "\$name@\$CLAW_WORKSPACE" 2>/dev/null)
			printf '%s\n' "\$request" | jq -c --arg name "\$name" '{\$name} + .' >>prompts
			printf '%s\n' "\$request" | jq -c --arg name "\$name" --argjson refusal "\${refusal:-null}" '
				{type: "session", id: (.session // "s\(now)")},
				if \$refusal then {type: "failed", text: "no", resets: (now * 1000 + (\$refusal.after // -1000))} + \$refusal
				else {type: "done", text: "\(\$name)\(.model // ""): \(.text)"} end'
		done
	EOF
	chmod +x "$CLAW_HOME/drivers/one/driver"
	cp "$CLAW_HOME"/drivers/{one,two}/driver
	printf 'title Number Two\nprogram sh\n' >"$CLAW_HOME/drivers/two/manifest"
	configure '.models.provider = "one" | .timezone = "Asia/Tokyo"'
}

# limit FILE SECONDS [JQ-OBJECT]: a limit that is said to reset after so long.
limit() {
	RESETS=$(($(date +%s) + $2))
	jq -cn "{cause: \"quota\", resets: ${RESETS}000} + ${3:-{\}}" >"$1"
}

refuse() {
	echo "{\"cause\": \"$2\"}" >"$1"
}

waiting() {
	eventually holds "$1" "$QUEUE/incoming/new"
	eventually holds 0 "$QUEUE/incoming/cur"
}

answers() {
	posted | grep -E '^(one|two)[a-z]*: ' | paste -sd ,
}

prompts() {
	jq -rs "$1" prompts
}

buttons() {
	calls sendMessage | jq -r '.. | objects | select(.callback_data) | "\(.text) = \(.callback_data)"'
}

# Makes the next try due, as an owner might by hand.
make_due() {
	eventually satisfies .notified "$HOLDS/one.json"
	jq -c '.until = (now * 1000 | floor)' "$HOLDS/one.json" >due && mv due "$HOLDS/one.json"
}

@test "work is held in order across a restart, with one notice, and goes on at the reset" {
	set_clock 0
	limit one 7200
	claw start
	say first
	contains "$(hear 'usage limit')" "until $(TZ=Asia/Tokyo date -d "@$RESETS" '+%a %d %b %Y %H:%M')"
	say second && say third
	waiting 3
	same "$(jq -c '[.provider, .cause, .resets]' "$HOLDS/one.json")" "[\"one\",\"quota\",${RESETS}000]"
	contains "$(buttons)" 'Use Number Two meanwhile = /limit use two for one'
	contains "$(buttons)" $'Try now = /limit now one\nDrop what waits = /limit drop one'
	claw restart
	contains "$(claw status)" 'held: one has reached its usage limit'
	say fourth
	waiting 4
	same "$(prompts length)" 1
	rm one
	claw stop
	set_clock 7201
	claw start
	hear 'one: fourth'
	same "$(answers)" 'one: first,one: second,one: third,one: fourth'
	same "$(posted | grep -c 'usage limit')" 1
	holds 0 "$HOLDS" "$QUEUE/failed"
}

@test "the timer ends a hold, and a turn that had begun is continued" {
	mkfifo one # so that it refuses exactly once
	claw start
	say first
	# shellcheck disable=SC2094 # it stays open once its name is gone
	{ rm one && echo '{"cause": "quota", "after": 4000, "said": "half"}'; } >one
	hear 'one: .*Go on from where you stopped'
	same "$(prompts 'last.session != null')" true
}

@test "with no reset time, each try waits twice as long, in silence" {
	refuse one quota
	claw start
	say first
	hear 'no known end'
	for minutes in 1 2 4; do
		eventually satisfies "(.until / 1000 - now) / 60 | ceil == $minutes" "$HOLDS/one.json"
		waiting 1
		[ $minutes != 4 ] || rm one
		make_due
	done
	hear 'one: first'
	same "$(posted | grep -c 'no known end')" 1
	same "$(grep -c 'first$' "$CLAW_HOME/workspaces/main/history.txt")" 2
}

@test "with no credit or no login, work waits until the owner says" {
	refuse one credit
	claw start
	say first
	hear 'has no credit left'
	same "$(jq .until "$HOLDS/one.json")" null
	say '/limit now one'
	hear 'has no credit left' 2
	refuse one login
	say second
	hear 'is not logged in'
	say third
	eventually satisfies '.tries == 2' "$HOLDS/one.json"
	waiting 3
	rm one
	say fourth
	hear 'one: fourth'
	same "$(answers)" 'one: first,one: second,one: third,one: fourth'
	same "$(posted | grep -c 'is not logged in')" 1
}

@test "a task is neither failed, paused nor charged, and does not pile up" {
	configure '.monitoring.daily_turns = 1'
	refuse one quota
	claw start
	claw task add --name news --every 1h 'the news'
	claw task run news
	hear 'no known end'
	for tries in 1 2 3 4 5 6; do
		eventually satisfies ".tries == $tries" "$HOLDS/one.json"
		waiting 1
		run -69 claw task run news
		[ $tries != 6 ] || rm one
		make_due
	done
	hear 'the news'
	not grep -i 'paused\|daily cap' <<<"$(posted)"
	not grep -E 'quota|failed' <<<"$(claw task log news)"
}

@test "another provider's work goes on, and so does held work whose provider changes" {
	limit one 7200
	claw start
	say first
	hear 'usage limit'
	same "$(claw send --provider two other)" 'two: other'
	claw provider two
	hear 'two: first'
}

@test "a guest's refusal does not hold the owner, and the guest is not told why" {
	configure '.channels.telegram.allow = ["2002"]'
	claw start
	say hello '{sender: 2002}'
	hear 'one: hello'
	refuse "one@$(basename "$CLAW_HOME"/workspaces/*2002*)" credit
	say again '{sender: 2002}'
	hear 'not available now'
	hear 'no credit'
	same "$(calls sendMessage | jq -r '[.. | objects | select(.text? // "" | test("credit")).chat_id | values | tostring] | unique[]')" 1001
	say mine
	hear 'one: mine'
	say '/limit drop'
	hear 'Dropped 1 waiting message'
	hear 'Cancelled: this message did not run'
}

@test "drop ends what is held, and an edit reaches what is not dropped" {
	limit one 7200
	claw start
	say first
	hear 'usage limit'
	say second
	waiting 2
	say '/limit drop two' && hear 'No work is held'
	say '/limit drop all of it' && hear 'usage: /limit'
	say '/limit drop one' && hear 'Dropped 2 waiting messages'
	waiting 0
	record telegram typo '{id: "m", chatId: "1001", senderId: "1001"}' | claw-queue put
	record telegram mended '{kind: "edit", amends: "m", chatId: "1001", senderId: "1001"}' | claw-queue put
	eventually logged 'amends m'
	rm one "$HOLDS/one.json"
	say last
	hear 'one: last'
	same "$(answers)" 'one: mended,one: last'
}

has_no_reaction() {
	calls setMessageReaction | satisfies 'last.params.reaction | length == 0'
}

@test "drop takes the reaction off what it ends" {
	limit one 7200
	claw start
	say first && hear 'usage limit'
	calls setMessageReaction 1
	say '/limit drop' && hear 'Dropped 1 waiting message'
	eventually has_no_reaction
}

@test "drop removes the files of what it ends" {
	limit one 7200
	claw start
	mkdir -p "$QUEUE/files/a" && echo text >"$QUEUE/files/a/notes"
	record telegram read "{chatId: \"1001\", senderId: \"1001\", files: [{path: \"$QUEUE/files/a/notes\"}]}" | claw-queue put
	hear 'usage limit'
	say '/limit drop' && hear 'Dropped 1 waiting message'
	eventually test ! -e "$QUEUE/files/a/notes"
}

@test "another provider for a workspace releases its held work, from a terminal too" {
	limit one 7200
	claw start
	say '/workspace +side' && hear 'side'
	say first && hear 'usage limit'
	waiting 1
	claw -w side provider two
	hear 'two: first'
}

@test "a script exits 75 at once, unless it asks to wait" {
	limit one 7200
	run -75 claw send -n first
	contains "$output" 'usage limit until'
	run -75 claw send -n second
	same "$(prompts length)" 1
	spawn waiter /dev/null answer claw send --wait third
	eventually grep -q 'This message waits' waiter.err
	rm one
	claw limit now
	wait "${PID[waiter]}"
	same "$(cat answer)" 'one: third'
}

@test "once the owner has logged in, a script's refusal holds nothing" {
	refuse one login
	run -75 claw send -n first
	rm one
	same "$(claw send -n second)" 'one: second'
	holds 0 "$HOLDS"
	refuse one login
	run -75 claw send -n third
	rm one
	claw start
	claw inject -- fourth
	hear 'one: fourth'
}

@test "a runner with nothing but held work exits, and the next one takes that work over" {
	limit one 7200
	run -75 --separate-stderr claw-run-agent <<<"$(record cli first)"
	same "$(jq .held <<<"$output")" true
	record cli second | claw-queue put
	claw-run-agent -q --once
	holds 2 "$QUEUE/incoming/new"
	rm one "$HOLDS/one.json"
	same "$(claw-run-agent </dev/null | jq -r .message | sort | paste -sd ,)" 'one: first,one: second'
}

@test "a fallback takes over with the recent conversation, and hands it back" {
	configure '.models.fallback = "nobody, two"'
	claw start
	say 'the cat is Biscuit' && hear 'one: the cat'
	limit one 7200 '{said: "half of it"}'
	say 'the dog is Rex' && hear 'two: the dog'
	hear 'Number Two answers meanwhile'
	contains "$(prompts last.context)" 'one: the cat is Biscuit'
	contains "$(prompts last.context)" 'half of it'
	same "$(claw send -n script)" 'two: script'
	not contains "$(prompts last.context)" Biscuit
	run -75 claw send -n --provider one 'only you'
	rm one
	say '/limit now' && say back && hear 'one: back'
	contains "$(prompts last.context)" 'two: the dog is Rex'
	not contains "$(prompts last.context)" Biscuit
	same "$(posted | grep -c 'usage limit')" 1
}

@test "the button's agent answers meanwhile, and /new ends its session too" {
	limit one 7200
	claw start
	say first && hear 'usage limit'
	say '/limit use nobody' && hear 'There is no provider'
	telegram press '{"data": "/limit use two for one"}' && hear 'two: first'
	say second && hear 'two: second'
	same "$(prompts 'last.session != null')" true
	say /new && say third && hear 'two: third'
	same "$(prompts 'last | [.session, (.context | test("second"))] | tojson')" '[null,false]'
	same "$(claw config get models.provider)" one
}

@test "a cut /new TEXT goes on in its session, and a cut /consult with the agent that it names" {
	limit one 7200 '{said: "half"}'
	limit two 9000 '{said: "half"}'
	claw start
	say '/new afresh' && hear 'one has reached'
	configure '.models.fallback = "two:small"'
	hear 'Number Two \(small\) has reached'
	say '/consult two your view'
	eventually jq -se 'length == 3' prompts
	waiting 2
	rm one two
	say '/limit now'
	hear 'two: .*Go on from'
	same "$(prompts '.[3:] | map([.name, .session != null]) | tojson')" '[["one",true],["two",true]]'
}

@test "a fallback may be another model, and work waits when all are spent" {
	configure '.models.one.model = "big" | .models.fallback = ["one:small"]'
	limit one.big 90000
	claw start
	say first && hear 'onesmall: first'
	same "$(prompts 'last.session != null')" true
	limit one.small 7200
	say second
	contains "$(hear 'Its work waits')" 'one (small) has reached'
	waiting 1
	run -78 claw config set models.fallback small
	contains "$output" 'PROVIDER:MODEL'
}

@test "/queue shows what is held, and can cancel it or put it first" {
	limit one 3600
	claw start
	say a && say b && say c
	hear 'limit'
	waiting 3
	say /queue
	hear $'1. \\(held\\) a\n2. \\(held\\) b\n3. \\(held\\) c'
	say '/queue cancel 1' && say '/queue first 2'
	hear $'1. \\(held\\) c\n2. \\(held\\) b'
	rm one
	make_due
	hear '^one: ' 2
	same "$(answers)" 'one: c,one: b'
}

@test "a guest's turn skips a fallback that has no key for guests" {
	cp -R "$CLAW_HOME"/drivers/{two,three}
	echo 'keys TWO_KEY' >>"$CLAW_HOME/drivers/two/manifest"
	echo 'keys THREE_KEY' >>"$CLAW_HOME/drivers/three/manifest"
	configure '.channels.telegram.allow = ["2002"] | .models += {fallback: "two, three", guest_env: {THREE_KEY: "a"}}'
	limit one 7200
	claw start
	say mine && hear 'two: mine'
	say hello '{sender: 2002}'
	contains "$(hear ': hello')" 'three: hello'
}
