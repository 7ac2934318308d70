#!/usr/bin/env bats
# The real agents in a project, through the chat: memory, and sessions between desk and phone.
# shellcheck disable=SC2016 # lines for the shell inside
load lib/common
load lib/telegram
load lib/agents
load lib/project

setup() {
	common_setup
	start_telegram
	AGENT=${BATS_TEST_DESCRIPTION%%:*}
	"use_$AGENT"
	configure 'del(.sandbox, .approvals)'
	make_repository app
	add_project app
	FILES=$CLAW_HOME/workspaces/app
	claw start
	say '/workspace app'
	hear 'now uses'
}

keeps_its_memory_outside() {
	echo 'The cat is Biscuit.' >"$FILES/MEMORY.md"
	say 'stub:run echo Tea is at four. >>"$CLAW_FILES/MEMORY.md"; echo noted-$((6 * 7))'
	hear noted-42
	contains "$(model_request)" "Your workspace is $FILES"
	contains "$(model_request)" 'claw task add'
	contains "$(model_request)" Biscuit
	say /new
	say hello
	hear 'echo: hello'
	contains "$(model_request)" 'Tea is at four'
	grep -q hello "$FILES/history.txt"
	same "$(git -C "$CHECKOUT" status --porcelain --ignored)" ''
}

# at_the_desk DIRECTORY TEXT [ID]: a turn with the owner's own agent.
at_the_desk() (
	cd "$1" || exit
	case $AGENT in
	claude) agent claude -p --output-format stream-json --verbose ${3:+--resume "$3"} ;;
	codex) agent codex exec --json --skip-git-repo-check ${3:+resume "$3"} - ;;
	pi) agent pi --mode json ${3:+--session-id "$3"} ;;
	esac <<<"$2"
)

continues_the_desks_session() {
	at_the_desk "$HOME/src" 'somewhere else' >/dev/null
	id=$(at_the_desk "$DESK" 'the word is plum' | claw-jsonl-extract --session)
	say /resume
	hear 'Which session'
	buttons=$(calls sendMessage | jq -c 'last.params.reply_markup.inline_keyboard | flatten')
	same "$(jq -c 'map(.callback_data)' <<<"$buttons")" "[\"/resume $id\"]"
	contains "$buttons" 'the word is plum (desk, '

	at_the_desk "$DESK" 'the word is quince' "$id" >/dev/null
	say "/resume $id"
	hear 'Resumed: the word is plum'
	say 'stub:run touch made; echo done-$((6 * 7))'
	hear done-42
	contains "$(model_request)" 'is plum'
	contains "$(model_request)" 'is quince'
	[ -e "$CHECKOUT/made" ]
	[ ! -e "$DESK/made" ]
}

passes_to_the_desk_and_back() {
	echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json" # an owner has used it before
	say 'the word is plum'
	hear plum
	tmux -f /dev/null -S screen new-session -d -x 120 -y 50 -c "$DESK" 'claw resume --terminal; read -r _' 3>&-
	eventually sh -c 'tmux -S screen capture-pane -p | grep -E "plum|API key|[Tt]rust"'
	say stub:count
	hear 'open in a terminal'
	telegram press "$(calls sendMessage | jq -c 'last.params.reply_markup.inline_keyboard[0][0] | {data: .callback_data}')"
	hear 'turns: 1'
	eventually sh -c 'tmux -S screen capture-pane -p | grep "taken over"'
	tmux -S screen kill-server
}

@test "claude: memory and claw's instructions stay outside the project" { keeps_its_memory_outside; }
@test "codex: memory and claw's instructions stay outside the project" { keeps_its_memory_outside; }
@test "pi: memory and claw's instructions stay outside the project" { keeps_its_memory_outside; }

@test "claude: /resume continues a session from the desk" { continues_the_desks_session; }
@test "codex: /resume continues a session from the desk" { continues_the_desks_session; }
@test "pi: /resume continues a session from the desk" { continues_the_desks_session; }

@test "claude: the desk continues the phone's session, until the phone takes over" { passes_to_the_desk_and_back; }
@test "codex: the desk continues the phone's session, until the phone takes over" { passes_to_the_desk_and_back; }
@test "pi: the desk continues the phone's session, until the phone takes over" { passes_to_the_desk_and_back; }

@test "pi: a terminal session is a turn, which catches up first, keeps /undo waiting, and can be undone" {
	say hello
	hear 'echo: hello'
	flock "$CLAW_HOME/state/workspaces/app/lock" true
	echo owner >"$DESK/later"
	tmux -f /dev/null -S screen new-session -d -x 120 -y 50 -c "$DESK" 'claw resume --terminal; echo closed; read -r _' 3>&-
	eventually sh -c 'tmux -S screen capture-pane -p | grep hello'
	[ -e "$CHECKOUT/later" ]
	echo agent >"$CHECKOUT/made"
	say /undo
	hear 'open in a terminal'
	telegram press "$(calls sendMessage | jq -c 'last.params.reply_markup.inline_keyboard[0][0] | {data: .callback_data}')"
	eventually sh -c 'tmux -S screen capture-pane -p | grep closed'
	contains "$(claw undo -w app)" '1 file (+1 −0): `made`'
	tmux -S screen kill-server
}
