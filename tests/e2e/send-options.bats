# The options and the input of `claw send` and `claw inject`.
# shellcheck disable=SC2016 # lines for another shell
load lib/common
load lib/telegram
load lib/agents
load lib/project

# Runs a shell line with a terminal as its stderr.
at_terminal() {
	python3 -c 'import pty, sys; pty.spawn(["sh", "-c", sys.argv[1]])' "$1" </dev/null
}

@test "an unknown option is an error, and -- or a first word ends the options" {
	use_command cat
	for command in send inject; do
		run -64 claw $command -x hello
		contains "$output" 'unknown option -x'
		run ! claw $command -w nowhere hello
		contains "$output" "no workspace 'nowhere'"
	done
	same "$(claw send -- -w api)" '-w api'
	same "$(claw send explain ls -l)" 'explain ls -l'
	same "$(claw send '- first item')" '- first item'
}

@test "what is piped follows the text, unless -n says to leave it" {
	use_command cat
	same "$(claw send review this <<<+added)" $'review this\n\n+added'
	same "$(echo +added | claw send before - after)" $'before\n\n+added\n after'
	same "$(printf 'a\nb\n' | while read -r line; do claw send -n "$line"; done)" $'a\nb'
}

@test "a silent pipe does not hang claw send, which says what it did" {
	use_command cat
	mkfifo silent
	run --separate-stderr claw send hello 0<>silent
	same "$output" hello
	# shellcheck disable=SC2154
	contains "$stderr" 'the message goes without it'
}

@test "inject and notify tell a person at a terminal that they passed input over" {
	use_command cat
	for command in inject notify; do
		contains "$(at_terminal "echo data | claw $command look")" 'stdin was not read'
		not contains "$(at_terminal "echo data | claw $command look - && echo taken")" 'stdin was not read'
		not contains "$(echo data | claw $command look 2>&1 && echo taken)" 'stdin was not read'
	done
}

@test "inject -w runs in that workspace, and answers in its chat" {
	start_telegram
	use_command 'basename "$PWD"'
	claw workspace add api
	claw inject -w API where
	hear '^api$'
}

@test "--file attaches files, and one that is missing sends nothing" {
	use_command 'cat uploads/*'
	echo plum >'my notes'
	echo pear >other
	same "$(claw send '--file=my notes' -f other read | xargs)" 'plum pear'
	run -66 claw send --file other --file missing read
	contains "$output" missing
	same "$(find "$QUEUE/files" -type f)" ''
}

@test "--provider, --model and --new hold for one message, and --json tells of it" {
	use_claude
	configure '.models.command.run = "echo by command"'
	first=$(claw send --json hello)
	satisfies '(.answer | test("hello")) and .usage.output > 0 and .provider == "anthropic"' <<<"$first"
	own=$(claw send --new --model claude-haiku-4-5 --json stub:count)
	same "$(jq -r '[.answer, .model] | join(" ")' <<<"$own")" 'turns: 0 claude-haiku-4-5'
	jq -se '.[1].session and .[0].session != .[1].session' <<<"$first$own"
	same "$(claw send --provider command hello)" 'by command'
	same "$(claw send --json stub:count | jq -c '[.answer, .session]')" "$(jq -c '["turns: 1", .session]' <<<"$first")"

	run -1 claw send --json --provider nobody hello
	satisfies '.error and (.reason | test("no provider")) and (has("answer") | not)' <<<"$output"
}

@test "--json names the files that the turn changed in a project" {
	configure 'del(.sandbox)'
	use_command sh
	make_repository app
	add_project app
	same "$(claw send -w app --json 'echo more >>README; echo new >"día 1"' | jq -c .changed)" '["README","día 1"]'
	same "$(claw send -w app --json 'echo nothing' | jq -c '[.answer, .changed]')" '["nothing",[]]'
}
