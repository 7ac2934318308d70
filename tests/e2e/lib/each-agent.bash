# The behaviours that every real agent must have. Each agent-NAME.bats runs them all.

each_agent_setup() {
	common_setup
	start_telegram
	"use_$1"
	configure 'del(.sandbox, .approvals)'
	WORKSPACE=$CLAW_HOME/workspaces/main
	claw start
}

model_heard() {
	tail -n 1 model.jsonl | grep -qF -- "$1"
}

sessions_work() {
	say first
	hear 'echo: first'
	say '/name Old' && say /new && say stub:count
	hear 'turns: 0'
	say '/resume old' && say /last && say stub:count
	hear 'echo: first' 2
	hear 'turns: 1'
	say /session
	contains "$(hear 'tokens:')" 'tokens: 200 in, 20 out'
	say /delete
	hear Deleted
	not contains "$(claw resume)" Old
	nowhere 'echo: first' "$CLAW_HOME/state/workspaces/main/home" --include='*.jsonl' \
		--exclude='history.jsonl'
}

abort_ends_tools() {
	say 'stub:run flock held sleep 1000'
	eventually not flock -n "$WORKSPACE/held" true
	say /abort
	hear Stopped
	flock -n "$WORKSPACE/held" true
	say again
	hear 'echo: again'
}

steer_joins_the_turn() {
	say 'stub:run touch begun; until [ -e go ]; do sleep 0.05; done'
	eventually test -e "$WORKSPACE/begun"
	say '/steer turn left'
	hear 'The agent has it'
	touch "$WORKSPACE/go"
	hear 'echo: .*turn left'
	say '/steer nothing runs'
	hear 'echo: nothing runs'
}

approvals_reach_the_chat() {
	configure '.approvals = "ask"'
	say 'stub:run touch allowed'
	asked 'touch allowed'
	not test -e "$WORKSPACE/allowed"
	say yes
	hear 'tool said'
	[ -e "$WORKSPACE/allowed" ]
	configure '.approval_timeout = 1'
	say 'stub:run touch ignored'
	hear 'No answer came in time'
	hear 'tool said' 2
	not test -e "$WORKSPACE/ignored"
}

context_reaches_the_model() {
	say hello
	hear 'echo: hello'
	model_heard 'Channel: telegram'
	echo 'The cat is called Biscuit.' >>"$WORKSPACE/MEMORY.md"
	say '!echo shown-$((6 * 7))' && say '!!echo hidden-$((6 * 7))'
	hear 'hidden-42'
	hear 'shown-42'
	say next
	hear 'echo: next'
	model_heard Biscuit
	model_heard shown-42
	not model_heard hidden-42
	say /new && say afresh
	hear 'echo: afresh'
	model_heard Biscuit
	grep -q 'echo: hello' "$WORKSPACE/history.txt"
}

models_come_from_the_agent() {
	say hello
	hear 'echo: hello'
	model=$(claw model --list | jq -rs 'map(select(.id | test("default|opus") | not))[1].id')
	say 'Model 3 high' && say /model
	hear 'echo: Model 3 high'
	hear 'default model'
	say "/model $model"
	hear ": $model"
	say stub:count
	hear 'turns: '
	not test "$(jq -s 'map(.body.model | values) | first == last' model.jsonl)" = true
}

a_provider_resumes_its_session() {
	provider=$(claw provider | cut -d : -f 1)
	say first
	hear 'echo: first'
	configure '.models.command.run = "tr a-z A-Z"'
	say '/provider command' && say loud
	hear LOUD
	say "/provider $provider" && say stub:count
	hear 'turns: 1'
}

a_dead_agent_is_replaced() {
	say 'stub:run touch begun; sleep 1000'
	eventually test -e "$WORKSPACE/begun"
	runner=$(pgrep -P "$(cat "$CLAW_HOME/state/supervisor")" -f claw-run-agent)
	kill -9 "$(descendants "$runner" | sed -n 3p)"
	hear '/retry'
	say again
	hear 'echo: again'
}

compact_works() {
	say "$(yes 'many words' | head -n 300)"
	hear 'echo: '
	say /compact
	hear 'been compacted|too small|[Nn]othing to compact'
	say after
	hear 'echo: after'
}

compact_with_instructions() {
	say "$(yes 'many words' | head -n 300)"
	hear 'echo: '
	say $' /Compact keep the plums\nand the pears' '{reply_to_message: {text: "/compact forget the figs"}}'
	COMPACTED=$(hear 'been compacted')
	not grep -q figs model.jsonl
}

compact_takes_instructions() {
	compact_with_instructions
	same "$COMPACTED" 'The session has been compacted.'
	grep -qF 'keep the plums\nand the pears' model.jsonl
	say "$(yes 'more words' | head -n 300)"
	hear 'echo: more'
	claw compact keep the quinces
	grep -qF 'keep the quinces' model.jsonl
}

an_outside_session_is_adopted() {
	mkdir desk
	echo 'the word is plum' | (cd desk && agent "$@") >desk.jsonl
	claw resume --import "$(claw-jsonl-extract --session desk.jsonl)"
	say stub:count
	hear 'turns: 1'
}

only_real_images_reach_the_model() {
	telegram file '{"file_id": "page", "text": "<html>no picture</html>"}'
	telegram say '{"caption": "look", "document": {"file_id": "page", "file_name": "a.png", "mime_type": "image/png"}}'
	not contains "$(hear 'echo: .*a\.png')" 'image]'
	telegram file "{\"file_id\": \"dot\", \"encoded\": \"$DOT_PNG\"}"
	telegram say '{"caption": "and this", "document": {"file_id": "dot", "file_name": "a.png"}}'
	hear '1 image]'
	say hi
	hear '^echo: hi$'
	same "$(find "$WORKSPACE/uploads" -name '*a*.png' | wc -l)" 2
}

the_terminal_takes_the_session() {
	echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json" # an owner has used it before
	say 'the word is plum'
	hear plum
	tmux -f /dev/null -S screen new-session -d -x 120 -y 50 claw resume --terminal 3>&-
	eventually not flock -n "$CLAW_HOME/state/workspaces/main/lock" true
	eventually sh -c 'tmux -S screen capture-pane -p | grep -E "plum|API key|[Tt]rust"'
	say stub:count && say /status
	contains "$(hear 'claw: running')" '1 waiting'
	tmux -S screen kill-server
	hear 'turns: 1'
}
