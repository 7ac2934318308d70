# Workspaces: their files, memory and keys, and the chats that are bound to them.
# shellcheck disable=SC2016 # the agent's shell expands these
load lib/common
load lib/agents

OWNER='chatId: 1001, senderId: 1001'
GROUP='chatId: -5, senderId: 1001, group: true'

setup() {
	common_setup
	MAIN=$CLAW_HOME/workspaces/main
	configure '.channels.telegram = {owners: [1001], groups: [-5]}'
}

use_sandbox() {
	configure '.sandbox.runtime = "bwrap" | .models.guest_env = {KEY: "for-guests"} | .models.env.KEY = "own"'
	use_command 'echo "$CLAW_WORKSPACE $KEY"'
}

# tell FIELDS TEXT: prints the reply.
tell() {
	record telegram "$2" "{$1}" | claw-run-agent --no-keep | jq -r .message
}

@test "a workspace is furnished once, listed, and removed without loss" {
	path=$(claw workspace add Garden)
	ls "$path"/{AGENTS,SOUL,MEMORY,heartbeat}.md "$path/notes"
	rm "$path/SOUL.md"
	echo roses >"$path/MEMORY.md"
	claw workspace add garden
	[ ! -e "$path/SOUL.md" ]
	claw workspace add --shared club
	same "$(claw workspace list --json | jq -r '"\(.name):\(.shared)"' | xargs)" 'main:false club:true garden:false'
	claw workspace rm garden
	not contains "$(claw workspace)" garden
	same "$(cat "$CLAW_HOME"/removed/garden.*/files/MEMORY.md)" roses
}

@test "bad names, main, and a workspace in use are refused" {
	for name in ../x a/b .x '' guest-telegram-1 default; do
		run -65 claw workspace add "$name"
	done
	run -65 claw workspace rm main
	run -65 claw workspace rm ..
	run -65 claw workspace add --shared main
	claw workspace add busy
	run -75 flock "$CLAW_HOME/state/workspaces/busy/lock" claw workspace rm busy
}

@test "a chat or a topic is bound, and unbound when the workspace goes" {
	use_sandbox
	contains "$(tell "$OWNER, threadId: 7" '/workspace Garden')" 'topic now uses the workspace `garden`'
	same "$(tell "$OWNER, threadId: 7" hi)" 'garden own'
	same "$(tell "$OWNER" hi)" 'main own'
	tell "$OWNER" '/workspace shed'
	same "$(tell "$OWNER, threadId: 8" hi)" 'shed own'
	contains "$(claw workspace list)" telegram:1001/7
	same "$(record telegram /workspace "{$OWNER}" | claw-run-agent --no-keep | jq -r '.buttons[].label' | xargs)" 'main garden'
	tell "$OWNER" '/workspace default'
	claw workspace rm garden
	same "$(tell "$OWNER, threadId: 7" hi)" 'main own'
}

@test "a group is never bound to main or to a workspace that has had the login" {
	use_sandbox
	claw workspace add used
	claw-sandbox -w used true
	tell "$OWNER, threadId: 7" '/workspace promised'
	for name in main MAIN used promised; do
		contains "$(tell "$GROUP" "/workspace $name")" 'is private'
	done
	same "$(tell "$GROUP" hi)" 'group-telegram--5 for-guests'
	claw workspace add fresh
	tell "$GROUP" '/workspace fresh'
	configure '.channels.telegram.open_groups = [-5]'
	tell "$GROUP, senderId: 666" '/workspace other'
	same "$(tell "$GROUP, senderId: 666" hi)" 'fresh for-guests'
	claw workspace rm fresh
	contains "$(claw workspace add fresh 2>&1)" 'stays so'
}

@test "a binding does not follow an owner who becomes a guest" {
	use_sandbox
	tell "$OWNER" '/workspace garden'
	configure '.channels.telegram = {allow: [1001]}'
	same "$(tell "$OWNER" hi)" 'guest-telegram-1001 for-guests'
}

@test "voice and memory reach a new session, capped, and never through a link" {
	claw workspace add main
	echo 'Speak like a pirate.' >"$MAIN/SOUL.md"
	{ echo 'The cat is Tom.' && head -c 100000 /dev/zero | tr '\0' x && echo tail-end; } >"$MAIN/MEMORY.md"
	use_claude
	claw send hello
	contains "$(model_request)" 'like a pirate'
	contains "$(model_request)" 'The cat is Tom'
	not grep -q tail-end model.jsonl
	echo 'the secret sauce' >secret
	ln -sf "$PWD/secret" "$MAIN/MEMORY.md"
	rm "$MAIN/SOUL.md" && mkfifo "$MAIN/SOUL.md"
	claw reset
	claw send hello
	not grep -q 'secret sauce' model.jsonl
}

@test "the history can be searched, stays bounded, and is not written through a link" {
	use_command 'echo fine'
	claw send $'the word\nis plum'
	grep -q '^20.*: the word$' "$MAIN/history.txt"
	grep -q $'^\tis plum$' "$MAIN/history.txt"
	truncate -s 9M "$MAIN/history.txt"
	claw send more
	[ "$(wc -c <"$MAIN/history.txt")" -lt 1000 ]
	grep -aq plum "$MAIN/history.old.txt"
	: >outside
	ln -sf "$PWD/outside" "$MAIN/history.txt"
	same "$(claw send again)" fine
	[ ! -s outside ]
}

@test "a deploy key lasts, and is where ssh looks inside the sandbox" {
	use_sandbox
	key=$(claw ssh-key)
	same "$(claw ssh-key main)" "$key"
	same "$(claw-sandbox sh -c 'ssh-keygen -y -f ~/.ssh/id_ed25519')" "$key"
	contains "$(claw-sandbox ssh -G example.invalid)" 'stricthostkeychecking accept-new'
	run -65 claw ssh-key nowhere

	claw workspace add other
	mkdir outside "$CLAW_HOME/state/workspaces/other/home"
	ln -s "$PWD/outside" "$CLAW_HOME/state/workspaces/other/home/.ssh"
	run -73 claw ssh-key other
	same "$(ls outside)" ''
}

@test "all three agents find AGENTS.md and the browsing skill" {
	configure 'del(.sandbox)'
	local -A listing=([claude]='Use a headless web browser' [codex]='- browse:' [pi]='Use a headless web browser')
	for agent in claude codex pi; do
		"use_$agent"
		claw send hello
		contains "$(model_request)" 'claw notify --file PATH'
		contains "$(model_request)" "${listing[$agent]}"
	done
}

@test "the skill's own recipe takes a screenshot in the sandbox" {
	command -v chromium || skip 'needs chromium'
	use_sandbox
	claw workspace add main
	echo '<body><script>document.write("drawn " + 6 * 7)</script>' >"$MAIN/page.html"
	recipe=$(sed -n '/^browse() {/,/^}/p' "$MAIN/.agents/skills/browse/SKILL.md")
	run -0 claw-sandbox sh -c "$recipe"'
		browse --dump-dom "file://$PWD/page.html" && browse --screenshot="$PWD/shot.png" "file://$PWD/page.html"'
	contains "$output" 'drawn 42'
	contains "$(head -c 4 "$MAIN/shot.png")" PNG
}
