# What the runner holds stays flat however many workspaces there are.
load lib/common
load lib/sandbox

GUESTS=150

# start_runner [DESCRIPTORS]
start_runner() {
	spawn runner /dev/null /dev/null sh -c 'ulimit -n "$0" && exec claw-run-agent -q' "${1:-1024}"
}

# The agent answers "heard", and has background work once it has been told to build.
setup() {
	common_setup
	script "$CLAW_HOME/drivers/quick" '#!/bin/sh' "echo \$\$ >'$PWD'/\$CLAW_WORKSPACE.pid" \
		"exec jq -c --unbuffered '(select(.text | test(\"build\")) | {type: \"background\", tasks: [\"make\"]}),
			{type: \"done\", text: \"heard\"}'"
	configure '.models.provider = "quick" | .channels.telegram = {owners: [1001], dm_policy: "open"}'
}

# write TEXT ID...: each in their own chat, and so in their own workspace.
write() {
	printf '%s\n' "${@:2}" | jq -c --arg message "$1" \
		'{channel: "telegram", $message, senderId: tostring, chatId: tostring}' | claw-queue put
}

answered() {
	holds "$1" "$QUEUE/outgoing/telegram/new"
}

answers() {
	cat "$QUEUE"/outgoing/telegram/new/*.json | jq -r .message | sort | uniq -c | xargs
}

children() {
	same "$(pgrep -cP "${PID[runner]}")" "$1"
}

ended() {
	gone "$(cat "guest-telegram-$1.pid")"
}

@test "past the cap, the agent that has been idle longest goes" {
	configure '.models.idle_agents = 2'
	start_runner
	local count=0
	for guest in 1 2 1 3; do
		write hello $guest
		eventually answered $((++count))
	done
	eventually ended 2
	not ended 1
	not ended 3
}

@test "150 guests who each write twice are answered within 100 descriptors" {
	write first $(seq $GUESTS)
	write second $(seq $GUESTS)
	write last 1001
	start_runner 100
	WITHIN=200 eventually answered $((2 * GUESTS + 1))
	same "$(answers)" "$((2 * GUESTS + 1)) heard"
	eventually children 4
	not logged 'Too many open files'
}

@test "agents with background work go last, the owner's last of all, and the chat is told" {
	configure '.models.idle_agents = 2'
	start_runner
	write build 1001 && eventually answered 1
	write build 1 && eventually answered 2
	write hello 2 && eventually answered 3
	eventually ended 2
	answered 3
	write build 3 && eventually answered 5
	same "$(jq -r 'select(.message | test("cut short")).chatId' "$QUEUE"/outgoing/telegram/new/*)" 1
}
