# A turn in a Slack thread, with all of claw running.
load lib/common
load lib/slack

setup() {
	common_setup
	start_slack
}

shows_only() {
	same "$(slack messages '{progress: true}' | jq -r '.[].text')" "$1"
}

@test "progress is edited in place in its thread, a waiting message is marked, and Stop works there" {
	use_command "[ \$(tail -c 4) = work ] || exec echo done; echo one; until [ -e $PWD/go ]; do sleep 0.05; done; echo two; sleep 600"
	claw start
	slack connected
	ts=$(sl_say plum '{bot_id: "B9"}')
	sl_say work "{thread: $ts}"
	first=$(slack messages '{match: "one", count: 1, progress: true}' | jq -c 'map([.id, .thread])')
	contains "$first" ",$ts]"
	sl_say next
	sl_calls reactions.add 1
	touch go
	same "$(slack messages '{match: "two", count: 1, progress: true}' | jq -c 'map([.id, .thread])')" "$first"
	slack press '{label: "Stop"}'
	same "$(sl_messages Stopped | jq '.[0].thread')" "$ts"
	sl_messages '^done'
	sl_calls reactions.remove 1
	sl_calls chat.delete 1
}

@test "a rate limit on edits does not hold up the answer" {
	use_command "echo one; until [ -e $PWD/go ]; do sleep 0.05; done; echo two; until [ -e $PWD/end ]; do sleep 0.05; done"
	slack fault '{method: "chat.update", status: 429, retry_after: 600}'
	claw start
	slack connected
	sl_say work
	sl_calls chat.postMessage 1
	touch go
	sl_calls chat.update 1
	touch end
	eventually shows_only $'one\ntwo'
}
