# The real agents, as pinned in tests/tools, talking to the model stub.
# shellcheck disable=SC2034 # the tests use it
DOT_PNG=iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==

start_model() {
	serve model python3 "$FAKES/model_stub.py" --log "$PWD/model.jsonl"
	MODEL=http://127.0.0.1:$ADDRESS
}

# use_agent PROVIDER PROGRAM JQ-OBJECT: the last is its variables, and may use $url.
use_agent() {
	[ -n "${MODEL:-}" ] || start_model
	configure --arg provider "$1" --arg path "$TOOLS/.bin/$2" --arg url "$MODEL" \
		".models.provider = \$provider | .models[\$provider].path = \$path | .models.env += $3"
}

use_claude() {
	# shellcheck disable=SC2016 # for jq
	use_agent anthropic claude '{ANTHROPIC_BASE_URL: $url, ANTHROPIC_API_KEY: "dummy",
		CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_MAX_RETRIES: "0"}'
}

use_codex() {
	# shellcheck disable=SC2016 # for jq
	use_agent openai codex '{STUB_KEY: "dummy"}'
	mkdir -p "$HOME/.codex"
	cat >"$HOME/.codex/config.toml" <<-EOF
		model_provider = "stub"
		[model_providers.stub]
		name = "stub"
		base_url = "$MODEL/v1"
		env_key = "STUB_KEY"
		request_max_retries = 0
		stream_max_retries = 0
		[analytics]
		enabled = false
		[features]
		plugins = false
	EOF
}

use_pi() {
	# shellcheck disable=SC2016 # for jq
	use_agent pi pi '{ANTHROPIC_API_KEY: "dummy", PI_OFFLINE: "1"}'
	mkdir -p "$HOME/.pi/agent"
	jq -n --arg url "$MODEL" '{providers: {anthropic: {baseUrl: $url}}}' >"$HOME/.pi/agent/models.json"
	echo '{"retry": {"enabled": false}, "compaction": {"keepRecentTokens": 1}}' \
		>"$HOME/.pi/agent/settings.json"
}

use_opencode() {
	# shellcheck disable=SC2016 # for jq
	use_agent opencode opencode '{ANTHROPIC_BASE_URL: "\($url)/v1", ANTHROPIC_API_KEY: "dummy",
		OPENCODE_DISABLE_MODELS_FETCH: "1"}'
	mkdir -p "$HOME/.config/opencode"
	# Its request for a title would otherwise come at any time.
	echo '{"model": "anthropic/claude-sonnet-4-5", "agent": {"title": {"disable": true}}}' \
		>"$HOME/.config/opencode/opencode.json"
}

# agent NAME ARGUMENT...: outside claw, with the variables that point it at the stub.
agent() {
	local variables
	mapfile -t variables < <(jq -r '.models.env | to_entries[] | "\(.key)=\(.value)"' "$CLAW_HOME/settings.json")
	env "${variables[@]}" "$TOOLS/.bin/$1" "${@:2}" 2>>"$BATS_TEST_TMPDIR/agent.err"
}

# The last request that the model got.
model_request() {
	jq -c 'select(.body.stream) | .body' model.jsonl | tail -n 1
}
