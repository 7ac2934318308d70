#!/usr/bin/env bats
# The real agents in a project, in the default sandbox: each follows the project's own set-up.
# shellcheck disable=SC2016 # lines for the shell inside
load lib/common
load lib/agents
load lib/driver
load lib/project

setup() {
	common_setup
	configure 'del(.sandbox, .approvals)'
	"use_${BATS_TEST_DESCRIPTION%%:*}"
	make_repository app
	cp "$FAKES/mcp_server.py" "$DESK"
	export CLAW_WORKSPACE=app
}

# put FILE LINE...: at the desk.
put() {
	mkdir -p "$(dirname "$DESK/$1")"
	printf "%s\n" "${@:2}" >"$DESK/$1"
}

put_skill() {
	put "$1/prune/SKILL.md" --- 'name: prune' 'description: Prune the medlar.' --- 'Cut above a bud.'
}

open_project() {
	commit_all 'set up the agents'
	add_project app
	start_driver
}

sent() {
	contains "$(model_request)" "$1"
}

leaves_the_repository_clean() {
	same "$(
		git -C "$CHECKOUT" status --porcelain --ignored
		find "$CHECKOUT"/* "$CHECKOUT"/.[a-fh-z]* -empty
	)" ''
}

SERVERS='{"mcpServers": {"fake": {"command": "python3", "args": ["mcp_server.py"], "exposure": "direct"}}}'

@test "claude: the project's instructions, skills, commands, servers and rules hold" {
	put CLAUDE.md 'Pick the plums.'
	put AGENTS.md 'Water the quince.'
	put_skill .claude/skills
	put .claude/commands/ship.md 'Ship the pears to $ARGUMENTS.'
	put .mcp.json "$SERVERS"
	put .claude/settings.json '{"permissions": {"deny": ["Bash(rm:*)", "Read(./README)"], "ask": ["Bash(touch:*)"]}}'
	echo '*.local.*' >>"$DESK/.gitignore"
	put .claude/settings.local.json '{"permissions": {"deny": ["Bash(ln:*)"]}, "env": {"KEY": "private"}}'
	put CLAUDE.local.md 'Mind the wasps.'
	open_project
	turn 'stub:run pwd'
	same "$ANSWER" "tool said: $DESK"
	sent 'Pick the plums'
	not grep -q quince model.jsonl # at the desk too, CLAUDE.md wins
	sent 'Mind the wasps'
	sent 'Prune the medlar'
	sent '- browse: '
	turn '/ship Kent' '{command: true}'
	sent 'Ship the pears to Kent'
	turn 'stub:tool mcp__fake__echo {"word": "fig"}'
	contains "$ANSWER" '"word": "fig"'
	turn 'stub:run rm README'
	contains "$ANSWER" denied
	turn "stub:tool Read {\"file_path\": \"$DESK/README\"}"
	contains "$ANSWER" denied
	turn 'stub:run ln -s nowhere link'
	contains "$ANSWER" denied
	turn 'stub:run echo "key=$KEY."'
	contains "$ANSWER" key=.
	prompt 'stub:run touch guarded'
	next 'question|done'
	contains "$(field .text)" 'Bash: touch guarded'
	rm -f "$CHECKOUT/CLAUDE.local.md"
	leaves_the_repository_clean
}

@test "codex: the project's instructions, skills, servers and rules hold" {
	put AGENTS.md 'Water the quince.'
	put_skill .agents/skills
	put .codex/config.toml '[mcp_servers.fake]' 'command = "python3"' 'args = ["mcp_server.py"]' 'required = true'
	put .codex/rules/own.rules 'prefix_rule(pattern = ["unlink"], decision = "forbidden")' \
		'prefix_rule(pattern = ["touch"], decision = "prompt")'
	open_project
	turn 'stub:run pwd'
	contains "$ANSWER" "$DESK"
	sent 'Water the quince'
	sent '- prune'
	sent '- browse'
	turn '/prune the tree' '{command: true}'
	sent 'Cut above a bud'
	turn 'stub:tool mcp__fake__echo {"word": "fig"}'
	contains "$ANSWER" fig
	turn 'stub:run unlink README'
	[ -e "$CHECKOUT/README" ]
	turn 'stub:run mkdir free && rm -rf free && echo made'
	contains "$ANSWER" made
	prompt 'stub:run touch guarded'
	next 'question|done'
	contains "$(field .type) $(field .text)" 'question Allow'
	leaves_the_repository_clean
}

@test "pi: the project's instructions, skills, prompts, servers and extensions hold" {
	put AGENTS.md 'Water the quince.'
	put_skill .agents/skills
	put .pi/prompts/ship.md 'Ship the pears to $1.'
	put .pi/mcp.json "$SERVERS"
	put .pi/extensions/guard.js 'export default (pi) => pi.on("tool_call", ({ input }) =>' \
		'input.command?.startsWith("rm") ? { block: true, reason: "denied" } : undefined);'
	open_project
	turn 'stub:run pwd'
	same "$ANSWER" "tool said: $DESK"
	sent 'Water the quince'
	sent 'Prune the medlar'
	sent '<name>browse'
	turn '/ship Kent' '{command: true}'
	sent 'Ship the pears to Kent'
	turn '/prune the tree' '{command: true}'
	sent 'Cut above a bud'
	turn 'stub:tool mcp__fake__echo {"word": "fig"}'
	contains "$ANSWER" '"word": "fig"'
	turn 'stub:run rm README'
	contains "$ANSWER" denied
	leaves_the_repository_clean
}

reads_instructions_above() {
	put "../$1" 'Oil the shears.'
	put ../../dotfiles/"$1" 'Shut the gate.'
	ln -s "dotfiles/$1" "$HOME/$1"
	put ../diary.md 'Dear diary.'
	ln -s diary.md "$HOME/src/$2"
	open_project
	turn "stub:run echo more >>../$1; cat ../diary.md ../$2"
	sent 'Oil the shears'
	sent 'Shut the gate'
	not grep -q 'Dear diary' model.jsonl
	same "$(cat "$HOME/src/$1")" 'Oil the shears.'
}

@test "claude: instructions above the project are read, and nothing else there" {
	reads_instructions_above CLAUDE.md CLAUDE.local.md
}

@test "pi: instructions above the project are read, and nothing else there" {
	reads_instructions_above AGENTS.md CLAUDE.md
}
