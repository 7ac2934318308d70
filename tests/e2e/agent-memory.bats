# Memory and voice, when a real agent compacts its conversation by itself.
load lib/common
load lib/telegram
load lib/agents
load lib/each-agent

setup() {
	each_agent_setup "${BATS_TEST_DESCRIPTION%%:*}"
}

# times_in_request WORDS: how often the model's last request held them.
times_in_request() {
	model_request | grep -oF -- "$1" | wc -l | xargs
}

outlive_a_compaction() {
	say first
	hear 'echo: first'
	# Files near their limit, written after the agent has started.
	seq -f 'Speak in manner %g, é.' 1200 >"$WORKSPACE/SOUL.md"
	seq -f 'Cat %g is called Biscuit.' 1100 >"$WORKSPACE/MEMORY.md"
	say 'stub:run echo tool-$((6 * 7))'
	hear tool-42
	same "$(times_in_request Biscuit)" 1100

	# Codex keeps its newest messages through a compaction, so push that one out of them.
	claw send "$(seq -f 'Word %g.' 10000)" >/dev/null
	claw send $'stub:run true\nstub:full'
	same "$(times_in_request '"echo: first"')" 0 # it has compacted, in the middle of that turn
	same "$(times_in_request 'is called Biscuit.') $(times_in_request ', é.')" '1100 1200'

	claw restart
	say last
	hear 'echo: last'
	same "$(times_in_request 'is called Biscuit.') $(times_in_request ', é.')" '1100 1200'
}

@test "claude: memory and voice outlive a compaction" { outlive_a_compaction; }
@test "codex: memory and voice outlive a compaction" { outlive_a_compaction; }
@test "pi: memory and voice outlive a compaction" { outlive_a_compaction; }
