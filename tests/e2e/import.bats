# claw resume --import, of a session that goes on at the desk.
load lib/common
load lib/agents

# imports_again AGENT 'ARGUMENTS TO BEGIN' 'ARGUMENTS TO GO ON, WITH ID'
# shellcheck disable=SC2086 # the arguments are split
imports_again() {
	"use_$1"
	configure 'del(.sandbox, .approvals)'
	claw start
	mkdir desk
	(cd desk && agent "$1" $2) <<<'the word is plum' >desk.jsonl
	id=$(claw-jsonl-extract --session desk.jsonl)
	claw resume --import "$id"
	claw send 'the word is fig'
	claw name phone

	# Nothing is new at the desk, so the turn through claw stays.
	claw resume --import "$id"
	same "$(claw send stub:count)" 'turns: 2'

	(cd desk && agent "$1" ${3/ID/$id}) <<<'the word is quince'
	claw resume --import "$id"
	claw send hello
	contains "$(model_request)" plum
	contains "$(model_request)" quince

	copy=$(claw resume --json | jq -r '.[] | select(.name == "phone").id')
	same "$(claw resume --import "$copy")" "Resumed: $copy"
	claw send hello
	contains "$(model_request)" fig
	not contains "$(model_request)" quince
}

@test "Claude Code: a second import brings the newer turns, and loses none" {
	imports_again claude '-p --output-format stream-json --verbose' '-p --resume ID'
}

@test "Codex: a second import brings the newer turns, and loses none" {
	imports_again codex 'exec --json --skip-git-repo-check -' 'exec --skip-git-repo-check resume ID -'
}

@test "Pi: a second import brings the newer turns, and loses none" {
	imports_again pi '--mode json' '--mode json --session-id ID'
}
