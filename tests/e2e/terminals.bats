# Several `claw send` at once, with claw stopped: the first one starts the stages for all.
load lib/common

# overlap: the first terminal's turn runs until ./one exists, and the second's waits behind it.
overlap() {
	spawn first /dev/null first.out python3 -c 'import os, signal, sys
os.setsid()
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.execvp("sh", sys.argv[1:])' sh -c 'trap : INT; answer=$(claw send "$0" 2>&1); echo "$? $answer"' "fake:until $PWD/one"
	eventually ran "$PWD/one"
	spawn second /dev/null second.out claw send "fake:until $PWD/two"
	eventually holds 1 "$QUEUE/incoming/new"
}

second_is_answered() {
	touch two
	wait "${PID[second]}"
	same "$(cat second.out)" "echo: fake:until $PWD/two"
	eventually flock -n "$QUEUE/incoming" true
}

@test "the first claw send ends with its answer, while the second's turn goes on" {
	overlap
	touch one
	eventually gone "${PID[first]}"
	same "$(cat first.out)" "0 echo: fake:until $PWD/one"
	second_is_answered
}

@test "Ctrl-C on the first claw send stops only its own turn" {
	overlap
	kill -INT -- "-${PID[first]}"
	eventually gone "${PID[first]}"
	contains "$(cat first.out)" '130 Stopped.'
	second_is_answered
}

@test "closing the first terminal stops only its own turn" {
	overlap
	kill -HUP -- "-${PID[first]}"
	second_is_answered
}

@test "a Ctrl-C that comes as its own turn ends leaves the next turn alone" {
	spawn second /dev/null second.out claw send "fake:until $PWD/two"
	eventually ran "$PWD/two"
	record cli /abort '{chatId: "late", ownTurn: true}' | claw-queue put
	eventually grep -r 'Nothing is running' "$QUEUE/outgoing/cli/new"
	second_is_answered
}
