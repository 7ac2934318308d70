# What a pipeline leaves behind, when claw comes back by the same route or by another.
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
}

NO_SPAM='grep --line-buffered -v spam'
ASKED='a filter may have dropped'

# Ends each stage of a pipeline, as Ctrl-C does.
interrupt() {
	local name
	for name in "${!PID[@]}"; do
		[[ $name != "$1".* ]] || kill "${PID[$name]}" 2>/dev/null || true
	done
	for name in "${!PID[@]}"; do
		[[ $name != "$1".* ]] || eventually gone "${PID[$name]}"
	done
}

drop_spam() {
	pipeline first claw-tg-recv "$NO_SPAM" claw-run-agent claw-send
	say spam && say ham
	hear 'echo: ham'
	all_confirmed
	interrupt first
}

other_home() {
	mkdir other
	cp "$CLAW_HOME/settings.json" other
	ELSEWHERE="env CLAW_HOME=$PWD/other claw-run-agent"
}

@test "what a filter dropped does not run under claw start, until /retry" {
	drop_spam
	claw start
	contains "$(hear spam)" "$ASKED"
	same "$(turns)" ham
	say /retry
	hear 'echo: spam'
}

@test "nor does it run through another filter, even one that keeps few fields" {
	drop_spam
	pipeline second claw-tg-recv "jq -c --unbuffered '{id, channel, chatId, message}'" claw-run-agent claw-send
	contains "$(hear spam)" "$ASKED"
	same "$(turns)" ham
}

@test "nor in another home" {
	drop_spam
	other_home
	pipeline second claw-tg-recv "$ELSEWHERE" claw-send
	contains "$(hear spam)" "$ASKED"
	same "$(turns)" ham
}

@test "the same filter drops it again, and nobody is asked" {
	drop_spam
	pipeline second claw-tg-recv "$NO_SPAM" claw-run-agent claw-send
	say eggs
	hear 'echo: eggs'
	same "$(posted)" $'echo: ham\necho: eggs'
}

@test "with no filter in the pipe, what a crash left there runs unasked" {
	[ "$(uname)" = Linux ] || skip 'only Linux can lock a pipe'
	pipeline first claw-tg-recv claw-run-agent claw-send
	say one
	hear 'echo: one'
	kill -STOP "${PID[first.2]}"
	say two
	all_confirmed
	kill -9 "${PID[first.2]}"
	interrupt first
	claw start
	same "$(hear two)" 'echo: two'
}

@test "a reply that a filter dropped is not sent by claw start, until the owner says so" {
	pipeline first claw-tg-recv claw-run-agent "$NO_SPAM" claw-send
	say spam && say ham
	hear 'echo: ham'
	interrupt first
	claw start
	notice=$(hear "$ASKED")
	not contains "$(posted)" spam
	claw queue retry "$(grep -o 're-[0-9a-f]\{16\}' <<<"$notice")"
	hear 'echo: spam'
}

@test "a pipeline's sender also sends what is queued while it runs" {
	record telegram hi | claw-run-agent | cat
	pipeline first claw-tg-recv claw-run-agent claw-send
	claw queue retry "$(hear "$ASKED" | grep -o 're-[0-9a-f]\{16\}')"
	hear 'echo: hi'
	record telegram 'an alert' | claw-queue put outgoing
	hear 'an alert'
}

@test "a reply from another home settles its message, and the /abort that ended it" {
	other_home
	pipeline first claw-tg-recv "$ELSEWHERE" claw-send
	say hello && say "fake:until $PWD/never"
	eventually ran fake:until
	say /abort
	hear Stopped
	interrupt first
	holds 0 "$QUEUE/spool"
	claw start
	say later
	hear 'echo: later'
	same "$(turns | grep -c hello)" 1
	not contains "$(posted)" "$ASKED"
}

cut_other_home() {
	other_home
	pipeline first claw-tg-recv "$ELSEWHERE" claw-send
	say hello && say "fake:until $PWD/never" && say waiting
	eventually ran fake:until
	eventually holds 1 other/queue/spool/run-in.*/new
	hear 'echo: hello'
	kill -9 "${PID[first.2]}"
	interrupt first
}

@test "a pipeline through another home goes on after a cut, and repeats nothing" {
	cut_other_home
	pipeline second claw-tg-recv "$ELSEWHERE" claw-send
	hear "$ASKED" 2
	say /retry
	hear 'echo: waiting'
	same "$(turns | cut -d ' ' -f 1 | xargs)" 'hello fake:until waiting'
	eventually holds 0 "$QUEUE/spool"
}

@test "what was retried here after a cut does not run again in the other home" {
	cut_other_home
	claw start
	contains "$(hear "$ASKED" 2)" 'may or may not have run'
	say /retry
	hear 'echo: waiting'
	claw stop
	pipeline second claw-tg-recv "$ELSEWHERE" claw-send
	say later
	hear 'echo: later'
	same "$(turns | grep -c waiting)" 1
}

@test "each notice has a button that retries its own message" {
	pipeline first claw-tg-recv 'sleep 1000'
	say ham && say spam
	all_confirmed
	interrupt first
	claw start
	hear "$ASKED" 2
	button=$(telegram messages '{"match": "ham"}' | jq -c '{data: .[0].buttons[0].callback_data}')
	telegram press "$button"
	hear 'echo: ham'
	telegram press "$button"
	hear 'nothing to retry'
	same "$(turns)" ham
}

@test "a pipeline takes over the queue from a runner that ends after it has started" {
	spawn runner /dev/null /dev/null claw-run-agent -q
	record telegram "fake:until $PWD/never" | claw-queue put
	eventually ran fake:until
	record telegram waiting | claw-queue put
	pipeline first claw-tg-recv claw-run-agent claw-send
	say /help
	hear Commands
	kill "${PID[runner]}"
	hear 'echo: waiting'
}

@test "a script takes nobody's message or reply, however slow or empty its input is" {
	record telegram old | claw-run-agent | cat
	record irc waiting | claw-queue put
	same "$({ sleep 0.5 && echo mine; } | claw-run-agent | jq -r .message)" 'echo: mine'
	same "$({ record cli mine && sleep 0.5; } | claw-run-agent | jq -r .message)" 'echo: mine'
	same "$(true | claw-run-agent)" ''
	holds 1 "$QUEUE/incoming"
}

@test "a pipeline on a channel of your own takes over what its predecessor held on that channel" {
	{ record irc "fake:until $PWD/never" && record irc waiting && record xmpp theirs; } >input
	INPUT=input pipeline first claw-run-agent
	eventually ran fake:until
	eventually status_is '.queue.waiting == 2'
	interrupt first
	same "$(record irc new | claw-run-agent | jq -r .message)" $'echo: waiting\necho: new'
}

@test "a script gets its own answer, on any channel, and takes nobody's waiting message" {
	record telegram waiting | claw-queue put
	for channel in irc irc telegram telegram; do
		n=$((${n:-0} + 1))
		same "$(claw-run-agent <<<"$(record $channel "q$n")" | jq -r .message)" "echo: q$n"
	done
	holds 1 "$QUEUE/incoming"
}

@test "a script on a channel of its own gets its own answer, however slow it is" {
	for n in 1 2; do
		same "$({ sleep 0.5 && record irc "q$n"; } | claw-run-agent | jq -r .message)" "echo: q$n"
	done
	holds 0 "$QUEUE/spool"
}

@test "a reply for a channel of your own waits if its reader has gone" {
	mkfifo input
	exec 7<>input
	INPUT=input pipeline first claw-run-agent 'sleep 1000'
	record irc "fake:until $PWD/never" >&7
	eventually ran fake:until
	kill "${PID[first.2]}"
	eventually gone "${PID[first.1]}"
	same "$(claw-run-agent </dev/null | jq -r .error)" interrupted
	same "$(claw-run-agent </dev/null)" ''
}
