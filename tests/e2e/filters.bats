# The owner's filters between the stages of `claw start`.
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
	mkdir "$CLAW_HOME/filters"
}

# filter incoming|outgoing JQ-FILTER
filter() {
	printf '#!/bin/sh\nexec jq -c --unbuffered %q\n' "$2" >"$CLAW_HOME/filters/$1"
	chmod +x "$CLAW_HOME/filters/$1"
}

@test "filters change and drop records both ways, but not a terminal's" {
	filter incoming 'select(.message | test("^note:") | not) | .message += " please"'
	filter outgoing '.message |= gsub("plum"; "pear")'
	claw start
	say 'note: to self'
	say 'a plum'
	hear 'echo: a pear please'
	same "$(claw send a plum)" 'echo: a plum'
	same "$(turns)" $'a plum please\na plum'
	not contains "$(telegram calls '{"method": "sendMessage", "count": 1}')" plum
	eventually holds 1 "$QUEUE/spool"
}

@test "what a filter dropped does not run after a restart, and without the filter claw asks" {
	filter incoming 'select(.message != "dropped")'
	claw start
	say dropped
	say first
	hear 'echo: first'
	claw restart
	say second
	hear 'echo: second'
	same "$(posted)" $'echo: first\necho: second'
	rm "$CLAW_HOME/filters/incoming"
	claw restart
	hear dropped
	same "$(turns | xargs)" 'first second'
}

@test "an answer that a dying filter took is not lost, and the log has the filter's error" {
	printf '#!/bin/sh\n[ -e %q ] && exec cat\ngrep -q echo:\necho out of cheese >&2\n: >%q\n' \
		"$PWD/died" "$PWD/died" >"$CLAW_HOME/filters/outgoing"
	chmod +x "$CLAW_HOME/filters/outgoing"
	claw start
	say hello
	eventually holds 1 "$QUEUE/failed"
	eventually logged 'filter: out of cheese'
	claw queue retry "$(jq -r .id "$QUEUE"/failed/*.json)"
	hear 'echo: hello'
	same "$(turns)" hello
}

@test "a filter that cannot run is not passed by" {
	filter incoming .
	chmod -x "$CLAW_HOME/filters/incoming"
	say hello
	run claw start
	eventually logged 'cannot run .*filters/incoming: Permission denied'
	same "$(turns)" ''
}
