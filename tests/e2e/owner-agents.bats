# The owner's instructions, skills, commands and sub-agents reach the real agents in the sandbox.
# shellcheck disable=SC2016,SC2088 # the lines are for the shell inside, and ~ is for the agent
load lib/common
load lib/agents
load lib/sandbox

setup() {
	common_setup
	use_bwrap
	DOTFILES=$HOME/dotfiles
}

# write PATH LINE...
write() {
	mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
}

# linked PATH: is now in the dotfiles, behind a relative link.
linked() {
	mkdir -p "$DOTFILES"
	mv "$1" "$DOTFILES"
	ln -sr "$DOTFILES/${1##*/}" "$1"
}

# described PATH NAME: a skill or a sub-agent, which the model hears of as mark-NAME.
described() {
	write "$1" --- "name: $2" "description: mark-$2" --- "mark-$2-body"
}

# The marks in the model's last request, each as often as it is there.
marks() {
	model_request | grep -o 'mark-[a-z-]*' | sort | xargs
}

@test "Claude Code gets what it gets at the desk, through links and imports" {
	use_claude
	write "$HOME/.claude/CLAUDE.md" mark-instructions '@beside.md and @~/notes/my\ style.md#top' \
		"@$HOME/notes/absolute.md" '`see @~/notes/quoted.md here`'
	linked "$HOME/.claude/CLAUDE.md"
	write "$DOTFILES/beside.md" mark-beside @deeper/more.md
	write "$DOTFILES/deeper/more.md" mark-deeper
	write "$HOME/notes/my style.md" mark-style
	write "$HOME/notes/absolute.md" mark-absolute
	write "$HOME/notes/quoted.md" mark-quoted
	write "$HOME/.claude/rules/one.md" mark-rule
	described "$HOME/.claude/skills/plain/SKILL.md" plain
	described "$HOME/.claude/skills/stowed/SKILL.md" stowed
	linked "$HOME/.claude/skills/stowed/SKILL.md"
	described "$HOME/.claude/agents/helper.md" helper
	linked "$HOME/.claude/agents"
	described "$HOME/.claude/commands/team/ship.md" ship

	agent claude -p hello </dev/null
	at_desk=$(marks)
	same "$at_desk" "$(printf 'mark-%s\n' absolute beside deeper helper instructions plain rule ship stowed style | xargs)"
	claw send hello
	same "$(marks)" "$at_desk"
	claw send 'stub:tool Skill {"skill": "stowed"}'
	contains "$(marks)" mark-stowed-body
	inside 'test ! -e "$1"' sh "$HOME/notes/quoted.md"
}

@test "Codex gets its instructions, skills and sub-agents, and keeps its rules" {
	use_codex
	write "$HOME/.codex/AGENTS.md" mark-instructions
	linked "$HOME/.codex/AGENTS.md"
	described "$HOME/.codex/skills/own/SKILL.md" mark-own
	described "$HOME/.agents/skills/common/SKILL.md" mark-common
	linked "$HOME/.agents/skills/common"
	write "$HOME/.codex/agents/helper.toml" 'name = "helper"' 'description = "mark-helper"' \
		'developer_instructions = "Help."'
	write "$HOME/.codex/rules/default.rules" 'prefix_rule(pattern = ["touch", "no"], decision = "forbidden")'
	claw send 'stub:run touch no'
	same "$(marks)" 'mark-common mark-helper mark-instructions mark-own'
	[ ! -e "$WORKSPACE/no" ]
	claw send 'stub:run touch yes'
	[ -e "$WORKSPACE/yes" ]
}

@test "Pi gets its instructions, skills and prompts" {
	use_pi
	write "$HOME/.pi/agent/AGENTS.md" mark-instructions
	write "$HOME/.pi/agent/APPEND_SYSTEM.md" mark-appended
	described "$HOME/.pi/agent/skills/own/SKILL.md" own
	described "$HOME/.agents/skills/common/SKILL.md" common
	write "$HOME/.pi/agent/prompts/ship.md" mark-ship
	linked "$HOME/.pi/agent/prompts"
	claw-sandbox "$TOOLS/.bin/pi" -p /ship </dev/null
	same "$(marks)" 'mark-appended mark-common mark-instructions mark-own mark-ship'
}

@test "the set-up is read-only, follows the owner's, and leaves the agent's own alone" {
	write "$HOME/.claude/CLAUDE.md" owners
	write "$HOME/.claude/skills/old/SKILL.md" old
	inside '! echo more >>~/.claude/CLAUDE.md && ! touch ~/.claude/skills/old/more' 2>/dev/null
	inside 'cd ~/.claude && mkdir skills/mine && rm CLAUDE.md && echo agents >CLAUDE.md'
	mv "$HOME"/.claude/skills/{old,new}
	same "$(inside 'cd ~/.claude; ls skills; cat CLAUDE.md CLAUDE.md.replaced-*' | xargs)" 'mine new owners agents'
}

@test "no link or import brings credentials or the home, and a shared workspace gets nothing" {
	for file in .ssh/config .claude/history.jsonl .claude/skills/one/{.env,.git/config} dotfiles/other; do
		write "$HOME/$file" sesame
	done
	write "$HOME/.claude/.credentials.json" '{"mcpOAuth": {"token": "sesame"}}'
	write "$HOME/.claude/CLAUDE.md" mark-owner @~/.ssh/config @~/.claude/.credentials.json @~/dotfiles @~/.claw/settings.json
	linked "$HOME/.claude/CLAUDE.md"
	ln -s "$HOME" "$HOME/.claude" "$HOME/.ssh" "$HOME/.claude/skills/one" "$HOME/.claude/skills/one/"
	run inside 'grep -rs -e sesame -e mark-owner -e approvals "$1"' sh "$HOME"
	same "${output##*:}" mark-owner
	same "${#lines[@]}" 1

	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
	run claw-sandbox -w guest-telegram-2 grep -Rs mark-owner "$HOME"
	same "$output" ''
}

@test "an agent cannot write the set-up through a mount" {
	write "$HOME/.claude/CLAUDE.md" '@~/notes/style.md'
	write "$HOME/notes/style.md" style
	contains "$(claw mount add --write "$HOME/notes")" "read-only  $HOME/notes: the host runs or trusts"
}

@test "Claude Code keeps the owner's rules that deny and ask, and none that allow" {
	use_claude
	write "$HOME/notes/diary" sesame
	claw mount add "$HOME/notes"
	write "$HOME/.claude/settings.json" '{"permissions": {"deny": ["Bash(touch no)", "Read(~/notes/diary)"],
		"ask": ["Bash(touch maybe)"], "allow": ["Bash"], "defaultMode": "bypassPermissions"}}'
	configure '.approvals = "auto" | .approval_timeout = 1'
	for name in no maybe yes; do
		claw send "stub:run touch $name" </dev/null || true
	done
	[ -e "$WORKSPACE/yes" ] && [ ! -e "$WORKSPACE/no" ] && [ ! -e "$WORKSPACE/maybe" ] || false
	contains "$(claw send "stub:tool Read {\"file_path\": \"$HOME/notes/diary\"}")" denied

	inside 'echo {} >~/.claude/settings.json'
	same "$(inside 'cat ~/.claude/settings.json' | jq -c '.permissions | keys')" '["ask","deny"]'
}
