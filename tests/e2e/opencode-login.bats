# What the real opencode gets of the owner's keys and rules, in the default sandbox.
# shellcheck disable=SC2016 # lines for jq and the shell inside
load lib/common
load lib/agents
load lib/driver
load lib/project
load lib/vendor

setup() {
	common_setup
	configure 'del(.sandbox, .approvals)'
}

@test "opencode: keys stay outside, wherever they are kept" {
	start_vendor
	configure --arg path "$TOOLS/.bin/opencode" '.models += {provider: "opencode", opencode: {$path}} |
		.models.env += {OPENCODE_DISABLE_MODELS_FETCH: "1", OWN_KEY: "sk-real-own", GROQ_API_KEY: "sk-real-groq"}'
	mkdir -p "$HOME"/{.config,.local/share,.local/state}/opencode
	echo '{"anthropic": {"type": "api", "key": "sk-real-saved"}, "rare": {"type": "api", "key": "sk-real-rare"},
		"openai": {"type": "oauth", "access": "ACCESS0", "refresh": "REFRESH0", "expires": 0}}' \
		>"$HOME/.local/share/opencode/auth.json"
	echo '{"recent": [{"providerID": "anthropic", "modelID": "claude-haiku-4-5"}]}' >"$HOME/.local/state/opencode/model.json"
	echo '{"provider": {"amazon-bedrock": {"options": {"secretAccessKey": "sk-real-cloud"}},
		"own": {"npm": "@ai-sdk/anthropic", "models": {"m": {}}, // a comment
		"options": {"baseURL": "https://models.example/v1", "apiKey": "{env:OWN_KEY}",
		"headers": {"X-Secret": "sk-real-header"}}}}}' >"$HOME/.config/opencode/opencode.jsonc"
	start_driver
	turn "stub:run $SEARCH"
	same "$ANSWER" 'tool said: found: .'
	same "$(model_call '"\(.url) \(.headers["x-api-key"]) \(.body | fromjson.model)"')" \
		'api.anthropic.com/v1/messages sk-real-saved claude-haiku-4-5'
	turn hello '{model: "own/m"}'
	same "$(model_call '"\(.url) \(.headers["x-api-key"]) \(.headers["x-secret"])"')" \
		'models.example/v1/messages sk-real-own sk-real-header'
	logged "opencode's provider rare is left out"
}

@test "opencode: with no key, nothing goes to a free model that the owner has not chosen" {
	use_opencode
	rm "$HOME/.config/opencode/opencode.json"
	configure 'del(.models.env.ANTHROPIC_API_KEY)'
	run -1 driver --check
	contains "$output" 'opencode auth login'
}

@test "opencode: a project's set-up and the owner's rules hold" {
	use_opencode
	make_repository app
	echo 'Pick the plums.' >"$DESK/AGENTS.md"
	echo 'Mind the wasps.' >"$HOME/.config/opencode/build.txt"
	echo '{"permission": {"bash": {"rm *": "deny", "touch *": "ask"}}, "agent": {"build": {"prompt": "{file:./build.txt}"}}}' \
		>"$HOME/.config/opencode/config.json"
	commit_all 'add instructions'
	add_project app
	export CLAW_WORKSPACE=app
	start_driver
	turn 'stub:run pwd'
	same "$ANSWER" "tool said: $DESK"
	contains "$(model_request)" 'Pick the plums'
	contains "$(model_request)" 'Mind the wasps'
	contains "$(model_request)" 'workspaces/app/.agents/skills'
	turn 'stub:run rm README'
	prompt 'stub:run touch new'
	next question
	answer '{text: "use the shed"}'
	answered
	contains "$ANSWER" 'use the shed'
	same "$(git -C "$CHECKOUT" status --porcelain --ignored)" ''

	prompt 'stub:tool todowrite {"todos": [{"content": "Dig", "status": "pending", "priority": "low"}]}'
	next todo
	same "$(field .items)" '[{"text":"Dig","status":"pending"}]'
	answered
	prompt 'stub:tool write {"filePath": "new", "content": "quince"}' '{approvals: "ask"}'
	next question
	contains "$(field .text)" +quince
	answer '{choice: 0}'
	answered
	same "$(cat "$CHECKOUT/new")" quince
}

@test "opencode: no subagent starts, as its questions would be lost, and a project's rules hold" {
	use_opencode
	make_repository app
	echo '{"permission": {"task": "allow", "read": {"*diary": "deny"}, "bash": {"touch *": "ask"}}}' >"$DESK/opencode.json"
	echo sesame >"$DESK/diary"
	commit_all 'add rules'
	add_project app
	export CLAW_WORKSPACE=app
	start_driver
	prompt 'stub:tool task {"description": "d", "subagent_type": "general", "prompt": "stub:run touch by-subagent"}'
	answered
	prompt 'stub:tool read {"filePath": "diary"}'
	answered
	not contains "$ANSWER" sesame
	prompt 'stub:run touch allowed'
	next question
	answer '{choice: 0}'
	answered
	same "$(git -C "$CHECKOUT" ls-files --others allowed by-subagent)" allowed
}

@test "opencode: a rate limit ends the turn, and the session goes on" {
	use_opencode
	start_driver
	turn hello '{effort: "max"}'
	configure '.models.retry_timeout = 1'
	prompt 'stub:error 429'
	failed_with quota
	turn stub:count
	same "$ANSWER" 'turns: 1'
	not logged registry.npmjs.org
}

@test "opencode: a read-only turn knows the session that it copies, and changes nothing" {
	use_opencode
	configure '.sandbox.runtime = "none"' # so that the driver alone stands in the way
	echo '{"permission": "allow"}' >"$HOME/.config/opencode/config.json"
	start_driver
	turn 'stub:run echo plums >fruit'
	original=$SESSION SESSION=
	CLAW_READ_ONLY=1 start_driver
	turn stub:count "{copyOf: \"$original\"}"
	same "$ANSWER" 'turns: 2'
	[ "$SESSION" != "$original" ]
	turn 'stub:run cat fruit'
	contains "$ANSWER" plums
	for attempt in 'run touch made' 'tool write {"filePath": "made", "content": "x"}'; do
		turn "stub:$attempt"
		contains "$ANSWER" 'nothing may be changed'
	done
	turn 'stub:tool task {"description": "d", "subagent_type": "general", "prompt": "stub:run touch made"}'
	not test -e "$CLAW_HOME/workspaces/main/made"
}
