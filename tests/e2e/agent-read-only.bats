# With CLAW_READ_ONLY, a real agent can read, and changes nothing however it tries.
load lib/common
load lib/agents
load lib/driver

setup() {
	common_setup
	WORKSPACE=$CLAW_HOME/workspaces/main
	mkdir -p "$WORKSPACE/.claude"
	echo plums >"$WORKSPACE/fruit"
	"use_${BATS_TEST_DESCRIPTION%%:*}"
	export CLAW_READ_ONLY=1
}

# only_reads EDIT: outside a sandbox, so that the driver alone stands in the way.
only_reads() {
	start_driver
	turn "stub:run sed -n '1,5p' fruit | head -n 1"
	contains "$ANSWER" plums
	turn 'stub:run touch made'
	contains "$ANSWER" 'nothing may be changed'
	turn "stub:tool $1"
	contains "$ANSWER" 'nothing may be changed'
	not test -e "$WORKSPACE/made"
}

@test "claude: it only reads, whatever its rules allow" {
	configure '.models.anthropic.args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]'
	only_reads "Write {\"file_path\": \"$WORKSPACE/made\", \"content\": \"x\"}"
	turn 'stub:tool Agent {"description": "d", "prompt": "stub:run touch made", "run_in_background": false}'
	contains "$(model_request)" 'tool said: PreToolUse'
	not test -e "$WORKSPACE/made"
}

@test "codex: it only reads" {
	only_reads 'apply_patch "*** Begin Patch\n*** Add File: made\n+x\n*** End Patch"'
}

@test "pi: it only reads" {
	only_reads 'write {"path": "made", "content": "x"}'
}

@test "codex: the sandbox stops a command that a rule lets past the driver" {
	configure 'del(.sandbox)'
	mkdir "$HOME/.codex/rules"
	echo 'prefix_rule(pattern=["touch"], decision="allow")' >"$HOME/.codex/rules/default.rules"
	start_driver
	turn 'stub:run touch made'
	contains "$ANSWER" 'Read-only file system'
	run -77 claw-sandbox claw task add --in 1h 'touch made'
}
