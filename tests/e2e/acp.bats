# An agent of the user's own that speaks the Agent Client Protocol, and what it may lack.
load lib/common
load lib/agents
load lib/driver

MANIFEST_LINES='title Toy\ndriver acp\nprogram %s\narguments %s\n'

# use_toy [TRAIT...]
use_toy() {
	mkdir -p "$CLAW_HOME/drivers/toy"
	# shellcheck disable=SC2059
	printf "$MANIFEST_LINES" "$FAKES/acp_agent.py" "$*" >"$CLAW_HOME/drivers/toy/manifest"
	claw provider toy
	WORKSPACE=$CLAW_HOME/workspaces/main
}

# The params of each call of that method, through a jq filter.
called() {
	jq -r --arg method "$1" "select(.method == \$method).params | $2" "$WORKSPACE/acp.jsonl" | paste -sd ' '
}

@test "four lines of a manifest make an agent, which setup and doctor know" {
	configure 'del(.sandbox, .approvals)'
	use_toy
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$CLAW_HOME/drivers/toy/manifest"
	contains "$(claw setup --yes --no-start)" 'Toy starts, and is logged in'
	contains "$(claw doctor)" 'ok    agent: Toy starts'
	same "$(claw send hello)" 'echo: hello'
	run -78 claw provider acp
	contains "$output" 'is not one of'
}

@test "a manifest's misspelt key or driver is named" {
	use_toy
	sed -i 's/^arguments/argumnets/' "$CLAW_HOME/drivers/toy/manifest"
	run -78 claw send hello
	contains "$output" "toy/manifest: there is no key 'argumnets'; did you mean arguments?"
	contains "$(claw doctor || true)" "there is no key 'argumnets'"
	echo 'extra_keys argumnets' >>"$CLAW_HOME/drivers/toy/manifest"
	same "$(claw send hello)" 'echo: hello'
	sed -i 's/^driver acp/driver apc/' "$CLAW_HOME/drivers/toy/manifest"
	contains "$(claw doctor || true)" 'drivers/apc: No such file'
}

@test "a user's manifest may have each key that the manual or a shipped one has" {
	mkdir "$CLAW_HOME/drivers"
	for manifest in "$DRIVERS"/*/manifest; do
		install -D "$manifest" "$CLAW_HOME/drivers/${manifest#"$DRIVERS"/}"
	done
	sed -n '/^.Sh THE MANIFEST/,/^.Sh THE LOGIN/p; /^.Sh THE AGENT CLIENT/,/^.Sh EX/p' "$TESTS/../share/man/claw-driver.7" |
		awk '$1 $2 == ".ItCm" && $3 !~ /^(setting|override)$/ { print $3 }' >keys
	grep -qx asks_by_rule keys
	install -D keys "$CLAW_HOME/drivers/all/manifest"
	claw provider
}

@test "a session is loaded without its old answers, or else is reported lost" {
	use_toy load
	start_driver
	turn one
	start_driver
	turn two
	same "$ANSWER $(called session/load .sessionId)" "echo: two $SESSION"
	SESSION=lost prompt three
	failed_with session
	use_toy
	start_driver
	prompt four
	failed_with session
	contains "$EVENT" 'Toy cannot resume a session'
}

@test "a session with an id that claw cannot store lasts while the agent runs" {
	use_toy odd-id
	start_driver
	turn one
	turn two
	same "$(called session/new 1)" 1
	[ -n "$SESSION" ]
}

@test "a permission is chosen by its kind, and never for good" {
	use_toy
	start_driver
	turn 'ask allow_always reject_once allow_once'
	same "$ANSWER" id-allow_once
	turn 'ask allow_always reject_always'
	same "$ANSWER" cancelled
	prompt 'ask allow_always allow_once reject_once' '{approvals: "ask"}'
	next question
	contains "$(field .text)" 'shell: rm -r old'
	answer '{choice: 1}'
	answered
	same "$ANSWER" id-reject_once
	prompt 'ask allow_once reject_once quietly' '{approvals: "ask"}'
	next question
	answer
	answered
	same "$ANSWER" 'The agent stopped when it was told no.'
	prompt 'ask allow_once reject_once' '{approvals: "ask"}'
	next question
	tell '{type: "abort"}'
	failed_with aborted
	same "$(field .said)" cancelled
}

@test "what an agent lacks is said" {
	use_toy
	start_driver
	base64 -d <<<"$DOT_PNG" >dot.png
	prompt look "{images: [{path: \"$PWD/dot.png\", type: \"image/png\"}], model: \"large\"}"
	next note
	same "$(field .text)" 'Toy has no way to choose large'
	next 'done'
	contains "$(field .text)" 'Toy takes no images'
	answered
	tell "{type: \"compact\", session: \"$SESSION\"}"
	answered
	contains "$ANSWER" 'compacts only by itself'
	turn read
	same "$ANSWER" -32601
	for option in --delete --import --terminal; do
		run -69 driver "$option" "$SESSION"
	done
	use_toy delete
	driver --delete old
	same "$(called session/delete .sessionId)" old
}

@test "a missing login, another version and a cut answer are failures" {
	use_toy no-login
	start_driver
	prompt hello
	failed_with login
	use_toy version-2
	run -1 driver --check
	contains "$output" 'Toy speaks version 2'
	use_toy
	start_driver
	prompt 'stop max_tokens'
	failed_with other
	same "$(field .said)" half
}

@test "a model is chosen from the older list too, and given up again" {
	use_toy models load
	same "$(driver --models | jq -r .id | paste -sd ' ')" 'small large'
	start_driver
	turn one '{model: "large"}'
	turn two '{model: "large"}'
	turn three
	same "$(called session/set_model .modelId)" 'large small'
}

@test "a plan is a to-do list, and memory comes again when the context has shrunk" {
	use_toy
	start_driver
	prompt plan
	next todo
	same "$(field .items)" '[{"text":"Dig","status":"pending"}]'
	answered
	for text in 'used 900' 'used 100' after again; do
		turn "$text" '{memory: "Biscuit"}'
	done
	same "$(called session/prompt '.prompt | length')" '1 1 1 2 1'
}

@test "silence ends a turn, as a limit if the agent has named one, but not while a tool runs" {
	use_toy load
	configure '.models += {retry_timeout: 1}'
	start_driver
	prompt limit
	failed_with quota
	contains "$(field .text)" 'Rate limit reached'
	configure '.models += {silence_timeout: 1}'
	prompt hang
	failed_with other
	contains "$(field .text)" 'Toy said nothing for'
	configure '.models += {silence_timeout: 3}'
	prompt tool
	next tool
	sleep 3.5 # past the timeout
	touch "$WORKSPACE/go"
	answered
}
