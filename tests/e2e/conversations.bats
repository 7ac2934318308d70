# Which agent, model and approvals a message runs with, shown by drivers that say what they got.
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/red" <<-'EOF'
		#!/bin/sh
		[ $# -eq 0 ] || exit 69
		exec jq -c --unbuffered --arg name "${0##*/}" --arg pid $$ '
			select(.type == "prompt") |
			{type: "session", id: (.session // "s\($pid)")},
			if .text == "fail" then {type: "failed", cause: "other", text: "\($name) with \(.model)"} else empty end,
			if .text == "work" then {type: "background", tasks: ["a build"]} else empty end,
			{type: "done", text: "\(.text): \($name) \(.model // "-") \(.effort // "-") \(.approvals) \(.session // "new") pid \($pid)"}'
	EOF
	chmod +x "$CLAW_HOME/drivers/red"
	cp "$CLAW_HOME/drivers/red" "$CLAW_HOME/drivers/blue"
	configure '.models += {provider: "red", red: {model: "ruby"}, blue: {effort: "low"}}'
}

# answer_to TEXT [JQ-OBJECT]: through a runner of its own.
answer_to() {
	record cli "$@" | claw-run-agent | jq -r .message
}

@test "a record chooses the provider, the model or a fresh session for itself alone" {
	contains "$(answer_to one '{provider: " Blue"}')" 'one: blue - low never new'
	contains "$(answer_to two '{provider: "blue", model: "navy"}')" 'two: blue navy low never s'
	contains "$(answer_to three '{model: "rose"}')" 'three: red rose - never new'
	contains "$(answer_to four '{isolated: true}')" 'four: red ruby - never new'
	contains "$(answer_to five)" 'five: red ruby - never s'
}

@test "a record that names no known provider fails, and says which there are" {
	contains "$(answer_to hello '{provider: "../red"}')" "no provider '../red'. Choose one of: anthropic"
}

@test "a guest's record does not choose the agent" {
	configure '.channels.telegram.allow = ["2002"]'
	record telegram hello '{chatId: "2002", senderId: "2002", provider: "blue", model: "navy"}' |
		claw-run-agent >out
	contains "$(jq -r .message out)" 'hello: red ruby'
}
