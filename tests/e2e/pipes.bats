# The rules by which a pipe loses nothing.
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
}

PASS='jq -c --unbuffered .'
NO_NOTES="jq -c --unbuffered 'select(.message | test(\"^note:\") | not)'"

offered() {
	status_is ".queue.offered == $1"
}

end() {
	local name
	for name; do
		kill -9 "${PID[$name]}" 2>/dev/null || true
		eventually gone "${PID[$name]}"
	done
}

@test "plain lines are the owner's prompts, and never commands" {
	printf '\xef\xbb\xbfone\r\n\n/abort\n{"channel":"cli","message":"x"}\n' | claw-run-agent >replies
	same "$(jq -r '.channel + " " + .message' replies)" 'cli echo: one
cli echo: /abort
cli echo: {"channel":"cli","message":"x"}'
	same "$(claw-run-agent </dev/null)" ''
}

@test "a reply keeps the route and unknown fields" {
	record irc hello '{chatId: 7, threadId: "t", mood: {good: true}}' | claw-run-agent >reply
	same "$(jq -c '[.channel, .chatId, .threadId, .mood, .message]' reply)" \
		'["irc","7","t",{"good":true},"echo: hello"]'
}

@test "a receiver, jq and a sender are a working bot" {
	pipeline bot claw-tg-recv "jq -c --unbuffered '.message |= ascii_upcase'" claw-send
	say shout && say louder
	same "$(hear '' 2)" $'SHOUT\nLOUDER'
	eventually holds 0 "$QUEUE/spool"
}

@test "a filter's change is what runs, even after the consumer is killed" {
	pipeline claw claw-tg-recv "jq -c --unbuffered '.message |= sub(\"secret\"; \"[gone]\")'" \
		claw-run-agent claw-send
	say "fake:until $PWD/never" && say 'a secret'
	eventually ran fake:until
	eventually status_is '.queue.waiting == 1 and .queue.offered == 0'
	end claw.{3,1,2,4}
	claw start
	hear 'echo: a \[gone\]'
	not ran secret
}

@test "what a filter drops is skipped after a minute, where a late copy still takes it" {
	pipeline claw claw-tg-recv 'tee copies' "$NO_NOTES" claw-run-agent claw-send
	say 'note: milk' && say kept
	hear 'echo: kept'
	eventually offered 1
	WITHIN=80 eventually status_is '.queue.skipped == 1 and .queue.offered == 0'
	eventually logged skipped
	not ran milk
	head -n 1 copies | claw-run-agent | claw-send
	hear 'echo: note: milk'
	holds 0 "$QUEUE/skipped"
}

@test "a killed filter ends the pipeline, and what it held is offered again in order" {
	pipeline first claw-tg-recv 'sleep 1000' claw-run-agent claw-send
	for n in 9 10 11; do say "m$n"; done
	eventually offered 3
	all_confirmed
	end first.2
	for n in 1 3 4; do eventually gone "${PID[first.$n]}"; done
	pipeline second claw-tg-recv "$PASS" claw-run-agent claw-send
	same "$(hear 'may not have run' 3 | grep '^m')" $'m9\nm10\nm11'
}

@test "what head read is offered again under -q" {
	say glimpsed
	contains "$(claw-tg-recv | head -n 1)" glimpsed
	all_confirmed || true
	claw start
	contains "$(hear glimpsed)" /retry
	same "$(turns)" ''
}

@test "a reply that only jq read is offered again, but not to plain prompts" {
	same "$(record telegram hi | claw-run-agent | jq -r .message)" 'echo: hi'
	same "$(echo mine | claw-run-agent | jq -r .message)" 'echo: mine'
	claw-run-agent </dev/null | claw-send
	contains "$(posted)" 'held back'
	same "$(turns)" $'hi\nmine'
}

@test "a pipeline takes over what claw run left in the queues" {
	record telegram question | claw-queue put
	record telegram 'old answer' | claw-queue put outgoing
	claw-run-agent </dev/null | claw-send
	same "$(posted)" $'old answer\necho: question'
}

@test "two pipelines at once leave each other's spools alone, and share one conversation" {
	pipeline one claw-tg-recv claw-run-agent "$NO_NOTES" 'sleep 1000'
	say first
	eventually ran first
	eventually offered 1
	record telegram second | claw-run-agent | claw-send
	same "$(posted)" 'echo: second'
	offered 1
	say third
	eventually ran third
	# The first pipeline's agent missed a turn, so it was started again from the session.
	same "$(jq -sc '[map(.session), map(.pid)] | map(unique | length)' "$LEDGER")" '[1,3]'
}

@test "a record that is printed twice runs once, and one without an id is new" {
	record irc again '{id: "x/../y"}' >one
	cat one one | claw-run-agent --no-keep >/dev/null
	: >"$LEDGER"
	{ cat one one && record irc fresh && record irc fresh; } | claw-run-agent >/dev/null
	same "$(turns)" $'again\nfresh\nfresh'
}

@test "--no-keep leaves nothing on disk" {
	pipeline claw 'claw-tg-recv --no-keep' 'claw-run-agent --no-keep' 'claw-send --no-keep'
	say fleeting
	hear 'echo: fleeting'
	same "$(find "$QUEUE" -type f 2>/dev/null)" ''
}

@test "a consumer goes on reading during a turn, so /abort arrives" {
	pipeline claw claw-tg-recv claw-run-agent claw-send
	say "fake:until $PWD/never" && say next
	eventually ran fake:until
	say /abort
	same "$(hear '' 2)" $'Stopped. 1 waiting message will still run.\necho: next'
}

@test "a broken line is set aside with its reason, and the next one runs" {
	printf '%s\n' '{"channel":"cli","message":' 'rm -rf' '{"channel":"../x","message":"m"}' \
		'{"channel":"cli"}' '{"channel":"cli","message":"fine"}' >input
	run -65 --separate-stderr claw-run-agent <input
	same "$(turns)" fine
	same "$(jq -r .failure.reason "$QUEUE"/failed/*.json)" 'not valid JSON
not valid JSON
"channel" must be a name of letters, digits, - and _
"message" must be a string'
	grep -qx 'rm -rf' "$QUEUE"/failed/*.raw
}

@test "a line past the limit is refused, and the next one runs" {
	{ record cli one && head -c 20000000 /dev/zero | tr '\0' x && echo && record cli two; } >input
	run -65 claw-run-agent <input
	contains "$output" 'limit of 16 MiB'
	same "$(turns)" $'one\ntwo'
}

@test "a list of records is set aside, and never run as the owner's prompts" {
	for style in --compact-output --tab; do
		record irc hello | jq -s $style . >list
		run -65 claw-run-agent <list
	done
	same "$(turns)" ''
}

@test "a record that was taken late still comes before its producer's next one" {
	mkdir "$CLAW_HOME/inject"
	echo one >"$CLAW_HOME/inject/1"
	echo two >"$CLAW_HOME/inject/2"
	touch -d '1 minute ago' "$CLAW_HOME"/inject/*
	claw-inject --once >printed
	head -n 1 printed | claw-queue put
	claw-inject -q --once
	same "$(jq -r .message "$QUEUE"/incoming/new/*.json)" $'one\ntwo'
}
