# Answers that are more than one press: several choices, a file, a reason, and a lasting permission.
# shellcheck disable=SC2153 # the adapters set the variables in capitals
load lib/common
load lib/channels

start() {
	use "$1"
	configure '.approvals = "ask"'
	claw start
	act ready
}

# ask NAME ARGUMENT...: the answer goes to the file NAME.
ask() {
	spawn "$1" /dev/null "$1" claw ask "${@:2}"
}

answer_to() {
	eventually gone "${PID[$1]}"
	cat "$1"
}

takes_every_kind_of_answer() {
	start "$1"
	ask pressed --multiple 'Which fruit?' plum pear fig
	asked=$(question 'Which fruit')
	for label in fig pear plum pear Done; do
		act choose $label "$asked"
	done
	same "$(answer_to pressed)" 'plum, fig'

	ask photo 'Which logo?'
	question 'Which logo'
	act attach logo.txt circles 'this one'
	same "$(cat "$(answer_to photo | sed -n 's/^\[Attached: \(.*\) (.*/\1/p')")" circles
	same "$(tail -n 1 photo)" 'this one'

	utter 'fake:ask make test'
	act choose 'Allow for the session' "$(question 'exactly this command')"
	answer '^allow'
	utter 'fake:ask make test' && utter 'fake:ask make clean'
	question 'make clean'
	fake messages '{match: "^allow", count: 2}'
	utter 'not now'
	answer '^deny'
}

@test "telegram: takes every kind of answer" { takes_every_kind_of_answer telegram; }
@test "discord: takes every kind of answer" { takes_every_kind_of_answer discord; }
@test "whatsapp: takes every kind of answer" { takes_every_kind_of_answer whatsapp; }
@test "slack: takes every kind of answer" { takes_every_kind_of_answer slack; }

@test "several choices may be typed at once" {
	start telegram
	ask numbers --multiple 'First?' plum pear fig
	question First
	say '3, 1'
	same "$(answer_to numbers)" 'plum, fig'
	ask labels --multiple 'Second?' 'red plum' pear fig
	question Second
	say 'pear and a nap'
	hear 'echo: pear and'
	say 'Red plum, pear'
	same "$(answer_to labels)" 'red plum, pear'
}

@test "in a terminal, what is allowed for the session outlasts a restart, but not /new" {
	configure '.approvals = "ask"'
	mkfifo typed
	spawn chat typed screen claw chat
	exec 7>typed
	echo 'fake:ask make' >&7
	eventually grep -F '3. Allow for the session' screen
	echo 3 >&7
	exec 7>&-
	eventually gone "${PID[chat]}"
	configure '.approval_timeout = 1'
	same "$(claw chat <<<'fake:ask make' | head -n 1)" allow
	claw new
	contains "$(claw chat <<<'fake:ask make')" deny
}

@test "a request from another chat is refused only by words that reply to it" {
	start telegram
	spawn send /dev/null send.out claw send 'fake:ask make'
	asked=$(question 'reply to this')
	say 'what is for dinner'
	hear 'still open'
	act quote 'too slow' "$asked"
	hear 'told what you wrote'
	eventually grep deny send.out
}
