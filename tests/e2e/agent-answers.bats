# Plans, lasting permissions, reasons and richer answers, with the real agents in their sandbox.
load lib/common
load lib/agents
load lib/channels

setup() {
	common_setup
	use telegram
	configure 'del(.sandbox, .approvals)'
	WORKSPACE=$CLAW_HOME/workspaces/main
	mkdir -p "$WORKSPACE"
	"use_${BATS_TEST_DESCRIPTION%%:*}"
	claw start
}

# The stub repeats the file as its plan, and so obeys it once the plan is approved.
plans_and_carries_out() {
	echo 'stub:run touch approved' >"$WORKSPACE/idea"
	say '/plan stub:run touch early'
	question 'nothing may be changed'
	contains "$(model_request)" 'wants a plan'
	say 'stub:run cat idea'
	plan=$(question 'touch approved')
	not test -e "$WORKSPACE/early" -o -e "$WORKSPACE/approved"
	act choose Approve "$plan"
	eventually test -e "$WORKSPACE/approved"
	contains "$(model_request)" 'touch early'
}

@test "claude: a plan changes nothing until it is approved" { plans_and_carries_out; }
@test "codex: a plan changes nothing until it is approved" { plans_and_carries_out; }
@test "pi: a plan changes nothing until it is approved" { plans_and_carries_out; }

remembers_and_hears() {
	configure '.approvals = "ask"'
	say 'stub:run echo x >>count'
	act choose 'Allow for the session' "$(question 'Allow this')"
	hear 'tool said'
	say 'stub:run echo x >>count'
	hear 'tool said' 2
	same "$(wc -l <"$WORKSPACE/count")" 2
	say 'stub:run rm count'
	question 'rm count'
	say 'keep it for the audit'
	hear 'The user said no: keep it for the audit'
	[ -e "$WORKSPACE/count" ]
}

@test "claude: a permission lasts, and a reason is heard" { remembers_and_hears; }
@test "codex: a permission lasts, and a reason is heard" { remembers_and_hears; }
@test "pi: a permission lasts, and a reason is heard" { remembers_and_hears; }

@test "claude: a permission for the session covers edits of one file" {
	write() {
		say "stub:tool Write {\"file_path\": \"$WORKSPACE/$1\", \"content\": \"$2\"}"
	}
	configure '.approvals = "ask"'
	write a first
	act choose 'Allow for the session' "$(question 'the same file')"
	hear 'tool said'
	write a second
	eventually grep second "$WORKSPACE/a"
	write b third
	question 'content: third'
	not test -e "$WORKSPACE/b"
}

@test "claude: its questions take several choices, or a photo" {
	local asks='{questions: [{question: $text, header: "Fruit", multiSelect: true,
		options: ["plum", "pear", "fig"] | map({label: ., description: ""})}]}'
	say "stub:tool AskUserQuestion $(jq -cn --arg text 'Which fruit?' "$asks")"
	question 'Which fruit'
	say '1 3'
	contains "$(hear 'tool said')" 'plum, fig'
	say "stub:tool AskUserQuestion $(jq -cn --arg text 'Which else?' "$asks")"
	question 'Which else'
	telegram file "{\"file_id\": \"dot\", \"encoded\": \"$DOT_PNG\"}"
	telegram say '{"photo": [{"file_id": "dot", "width": 1, "height": 1}]}'
	contains "$(hear 'tool said.*Attached')" "$(echo "$WORKSPACE"/uploads/*)"
}

answers_claw_ask_with_a_file() {
	say 'stub:run cat "$(claw ask "Which file?" | sed "s/.Attached: //; s/ (.*//")"'
	question '^Which file'
	act attach notes.txt 'ripe plums' ''
	contains "$(hear 'tool said')" 'ripe plums'
}

@test "codex: it can read a file that answers claw ask" { answers_claw_ask_with_a_file; }
@test "pi: it can read a file that answers claw ask" { answers_claw_ask_with_a_file; }
