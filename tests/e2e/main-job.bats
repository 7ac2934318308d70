# An installed claw, the real Claude Code and a fake Telegram hold a conversation.
load lib/common
load lib/telegram
load lib/agents

setup() {
	common_setup
	make -s -C "$TESTS/.." B="$BUILD" install PREFIX="$PWD/a prefix"
	PATH="$PWD/a prefix/bin:${PATH#*:}"
	start_telegram
	use_claude
	configure 'del(.sandbox, .approvals)'
}

converse() {
	say 'the word is plum'
	hear 'echo: .*the word is plum'
	say 'stub:run echo from-a-tool'
	hear 'tool said: from-a-tool'
	say 'stub:count'
	hear 'turns: 3'
}

@test "a conversation through a pipeline" {
	pipeline claw claw-tg-recv claw-run-agent claw-send
	converse
	eventually holds 0 "$QUEUE"/spool
}

@test "a conversation under claw start, which survives a restart" {
	claw start
	converse
	claw restart
	say 'stub:count'
	hear 'turns: 4'
}

@test "the terminal and the chat share one conversation, resumed by id" {
	claw start
	say 'hello'
	hear 'echo'
	# A newer session in the same directory, which "continue" would pick.
	(cd "$CLAW_HOME/workspaces/main" && ANTHROPIC_BASE_URL=$MODEL ANTHROPIC_API_KEY=dummy \
		CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 "$TOOLS/.bin/claude" -p 'by hand' </dev/null)
	claw stop
	same "$(claw send stub:count)" 'turns: 1'
	claw reset
	same "$(claw send stub:count)" 'turns: 0'
}

@test "an @path in a message does not send that file to the model" {
	echo 'the secret sauce' >"$CLAW_HOME/../recipe"
	mkdir -p "$CLAW_HOME/workspaces/main"
	cp "$HOME/recipe" "$CLAW_HOME/workspaces/main"
	claw send "look at @$HOME/recipe and @recipe"
	not grep -q 'secret sauce' model.jsonl
}

@test "a missing login and a spent quota are explained, and keep the session" {
	claw send hello
	run -75 claw send 'stub:error 429'
	contains "$output" 'has reached a limit'
	claw limit now
	run -75 claw send 'stub:error 401'
	contains "$output" 'not logged in'
	contains "$output" 'claude auth login'
	contains "$(claw send stub:count)" 'turns: 1'
}

@test "a session that Claude Code no longer knows gives a new one, and says so" {
	claw send hello
	echo 0b7c3e52-0000-4000-8000-000000000000 >"$CLAW_HOME/state/workspaces/main/sessions/anthropic"
	run -0 claw send stub:count
	contains "$output" 'could not be resumed'
	contains "$output" 'turns: 0'
	same "$(claw send stub:count)" 'turns: 1'
}
