# On Telegram a comment arrives before its forward, so the agent may have begun on it.
load lib/common
load lib/agents
load lib/telegram

# comment TEXT, and then forward TEXT: both were written at the same instant.
comment() {
	WRITTEN=$(date +%s)
	say "$1" "{date: $WRITTEN}"
}

forward() {
	say "$1" "{date: $WRITTEN, forward_origin: {sender_user_name: \"Bo\"}} + ${2:-{\}}"
}

# The model's last request ends with a message that has the comment, the forward and its picture.
asked_together() {
	model_request | satisfies '[(.messages // .input)[] | select(.role == "user")] | last | tojson |
		test("is this true.*Forwarded.*the moon is cheese") and test("image/png")'
}

starts_again() {
	start_telegram
	"use_$1"
	telegram file "{\"file_id\": \"p\", \"encoded\": \"$DOT_PNG\"}"
	claw start
	comment $'stub:slow 3000\nis this true?'
	WITHIN=90 eventually grep -q stub:slow model.jsonl
	forward 'the moon is cheese' '{photo: [{file_id: "p"}]}'
	WITHIN=90 eventually asked_together
	say /abort
	same "$(hear Stopped)" Stopped.
	same "$(posted)" Stopped.
}

@test "claude: an agent that has used no tool starts again with the forward" { starts_again claude; }
@test "codex: an agent that has used no tool starts again with the forward" { starts_again codex; }
@test "pi: an agent that has used no tool starts again with the forward" { starts_again pi; }
@test "opencode: an agent that has used no tool starts again with the forward" { starts_again opencode; }

@test "an agent that has used a tool is steered, and nothing runs twice" {
	start_telegram
	use_claude
	claw start
	comment "stub:run echo x >>'$PWD/ran'; until [ -e '$PWD/go' ]; do sleep .05; done"
	WITHIN=90 eventually test -e ran
	forward 'the moon is cheese'
	eventually logged ': amends '
	touch go
	hear .
	contains "$(model_request)" 'the moon is cheese'
	same "$(cat ran)" x
}
