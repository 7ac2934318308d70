# Typed words answer only a question that the owner had seen.
load lib/common
load lib/clock
load lib/telegram

setup() {
	common_setup
	start_telegram
}

# ask NAME QUESTION [CHOICE...]: the answer goes to the file NAME.
ask() {
	spawn "$1" /dev/null "$1" claw ask "${@:2}"
}

answer_is() {
	eventually test -s "$1"
	same "$(cat "$1")" "$2"
}

# reply_to PATTERN TEXT
reply_to() {
	say "$2" "{reply_to_message: $(telegram messages "{\"match\": \"$1\"}" | jq '.[0] | {message_id: .id, text}')}"
}

@test "a message is no answer to a question that has not been delivered" {
	claw start
	telegram fault '{"method": "sendMessage", "status": 503, "times": 999}'
	ask name 'Release name?'
	calls sendMessage 1
	say 'what is on my calendar'
	eventually ran calendar
	telegram heal
	hear 'echo: what is'
	say plum
	answer_is name plum
}

@test "nor if it was written before the question, and comes after it" {
	say yes
	ask deploy 'Deploy?' yes no
	asked Deploy
	claw start
	hear 'echo: yes'
	say 'No.'
	answer_is deploy no
}

@test "a reply answers the question that it quotes, and no other" {
	claw start
	ask water 'Water plants?' yes no
	asked Water
	ask wipe 'Wipe prod?' yes no
	asked Wipe
	reply_to Water yes
	answer_is water yes
	reply_to Water yes
	hear 'echo: yes'
	reply_to Wipe no
	answer_is wipe no
}

@test "an answer counts though the host's clock is fast" {
	set_clock 60
	claw start
	ask deploy 'Deploy?' yes no
	asked Deploy
	say yes
	answer_is deploy yes
}

@test "other words that wait behind the turn are told that the question is open" {
	claw start
	say "fake:until $PWD/never"
	eventually ran fake:until
	ask drop 'Drop the table?' yes no
	hear Drop
	say 'No, keep the table'
	hear 'still open'
	say no
	answer_is drop no
}

@test "a runner in another home takes a typed answer, though no sender is there" {
	mkdir other
	cp "$CLAW_HOME/settings.json" other
	pipeline claw claw-tg-recv "env CLAW_HOME=$PWD/other claw-run-agent" claw-send
	spawn deploy /dev/null deploy env CLAW_HOME="$PWD/other" claw ask 'Deploy?' yes no
	hear Deploy
	rm -f other/state/questions/*.sent # `claw ask` starts a sender of its own
	say yes
	answer_is deploy yes
}
