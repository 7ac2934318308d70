# The real opencode, through the driver for the Agent Client Protocol.
# shellcheck disable=SC2016 # lines for jq and the shell inside
load lib/common
load lib/telegram
load lib/agents
load lib/each-agent

setup() {
	each_agent_setup opencode
}

@test "opencode: sessions work" {
	sessions_work
}

@test "opencode: abort ends tools" {
	abort_ends_tools
}

@test "opencode: approvals reach the chat" {
	approvals_reach_the_chat
}

@test "opencode: context reaches the model" {
	context_reaches_the_model
}

@test "opencode: models come from the agent" {
	models_come_from_the_agent
}

@test "opencode: a provider resumes its session" {
	a_provider_resumes_its_session
}

@test "opencode: a dead agent is replaced" {
	a_dead_agent_is_replaced
}

@test "opencode: compact works" {
	compact_works
}

@test "opencode: only real images reach the model" {
	only_real_images_reach_the_model
}

@test "opencode: the terminal takes the session" {
	the_terminal_takes_the_session
}

@test "opencode: a steer waits for the turn's end, and says so" {
	say 'stub:run touch begun; until [ -e go ]; do sleep 0.05; done'
	eventually test -e "$WORKSPACE/begun"
	say '/steer turn left'
	hear 'opencode cannot be steered'
	touch "$WORKSPACE/go"
	hear 'tool said'
	hear '^echo: turn left'
}

@test "opencode: compact says that it takes no instructions" {
	compact_with_instructions
	contains "$COMPACTED" 'but opencode takes no instructions'
}

@test "opencode: an outside session is adopted, and its copy deleted" {
	mkdir desk
	(cd desk && agent opencode run --format json 'the word is plum' </dev/null) >desk.jsonl
	claw resume --import "$(jq -rs 'first.sessionID' desk.jsonl)"
	say stub:count
	hear 'turns: 1'
	say /delete
	hear Deleted
	same "$(claw-sandbox "$TOOLS/.bin/opencode" session list)" ''
}
