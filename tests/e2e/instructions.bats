# The workspace's AGENTS.md teaches the agent claw's commands, so it must always arrive.
load lib/common
load lib/agents

@test "Claude Code reads AGENTS.md once, also beside a CLAUDE.md" {
	use_claude
	configure 'del(.sandbox, .approvals)'
	main=$(claw workspace add main)
	echo 'Water the quince.' >>"$main/AGENTS.md"
	for import in '' @AGENTS.md; do
		printf 'Pick the plums.\n%s\n' "$import" >"$main/CLAUDE.md"
		claw reset
		claw send hello
		same "$(model_request | grep -o 'the quince\|the plums' | sort | xargs)" 'the plums the quince'
	done
}
