# The /queue command, and the forms of /retry that choose among several failures.
load lib/common
load lib/channels

setup() {
	common_setup
	use_command "read -r word; echo \$word >>$PWD/ran; until [ -e $PWD/go ]; do sleep 0.05; done
		[ ! -e $PWD/broken ] && echo did \$word"
}

# start CHANNEL
start() {
	use "$1"
	claw start
	act ready
}

wait_behind_one() {
	utter one
	eventually test -s ran
	for word; do utter "$word"; done
}

@test "/queue lists what waits, and its buttons cancel one and put one first" {
	start telegram
	wait_behind_one two three four
	utter /queue
	list=$(answer '3 waiting in main.*Now: one\n1. two\n2. three\n3. four')
	act choose 'Cancel 1' "$list"
	answer Cancelled
	act choose 'First 3' "$list"
	answer '2 waiting.*1. four\n2. three'
	act choose 'Cancel 1' "$list"
	answer 'That message is not waiting'
	touch go
	answer 'did three'
	same "$(xargs <ran)" 'one four three'
}

@test "a message that was put first is still first after a restart" {
	start telegram
	wait_behind_one two three
	utter '/queue First 2'
	answer '1. three'
	claw stop
	touch go
	claw start
	answer 'did two'
	same "$(xargs <ran)" 'one three two'
}

@test "a script whose message is cancelled hears of it, and a mistake cancels nothing" {
	start telegram
	wait_behind_one
	claw send two 2>said 3>&- &
	eventually grep -rq two "$QUEUE/incoming/new"
	utter '/queue cancel' && utter '/queue cancel 2' && utter '/queue cancel 0'
	answer 'cancel N'
	hear 'not waiting. 1 waiting' 2
	utter '/queue cancel 1'
	answer 'Nothing waits'
	not wait $!
	contains "$(cat said)" Cancelled
}

retries_by_reply() {
	start "$1"
	touch go broken
	utter one && notice=$(answer 'one.*/retry')
	utter two && answer 'two.*/retry'
	rm broken
	act quote /retry "$notice"
	answer 'did one'
	act quote /retry "$notice"
	answer 'run again already'
	same "$(xargs <ran)" 'one two one'
}

@test "telegram: /retry runs the message whose notice it replies to" { retries_by_reply telegram; }
@test "discord: /retry runs the message whose notice it replies to" { retries_by_reply discord; }
@test "whatsapp: /retry runs the message whose notice it replies to" { retries_by_reply whatsapp; }

@test "/retry all runs them oldest first, even one that has failed twice" {
	touch go broken
	for word in one two three; do not claw send "$word" 2>"$word.said"; done
	not claw retry "$(sed -n 's/.*(ID \(.*\))/\1/p' one.said)"
	rm broken ran
	output=$(claw retry ALL 2>&1)
	same "$(xargs <ran)" 'one two three'
	contains "$(xargs <<<"$output")" 'did one did two did three'
	same "$(claw retry all)" 'There is nothing to retry.'
}
