# Each real agent, with its key wherever owners keep one.
# shellcheck disable=SC2016 # lines for jq and for other shells
load lib/common
load lib/sandbox
load lib/vendor

setup() {
	common_setup
	use_bwrap
	start_vendor
}

# called URL HEADER VALUE
called() {
	same "$(model_call "\"\(.url) \(.headers[\"$2\"])\"")" "$1 $3"
}

# refused WORDS: at the start, before any request.
refused() {
	run -78 claw-sandbox true
	contains "$output" "$1"
	[ ! -s vendor.jsonl ]
}

@test "claude: a key in the environment, in settings.json or from /login" {
	ANTHROPIC_API_KEY=sk-real-env works_with_no_secret
	called api.anthropic.com/v1/messages x-api-key sk-real-env

	echo '{"primaryApiKey": "sk-real-login", "customApiKeyResponses": {"approved": ["sk-real-login"]}}' >"$HOME/.claude.json"
	works_with_no_secret
	called api.anthropic.com/v1/messages x-api-key sk-real-login

	jq -n '{env: {ANTHROPIC_AUTH_TOKEN: "sk-real-settings", ANTHROPIC_BASE_URL: "https://models.example/team/",
		ANTHROPIC_CUSTOM_HEADERS: "X-Team: sk-real-team", OPENAI_API_KEY: "sk-real-other", COLOUR: "red"}}' >"$HOME/.claude/settings.json"
	works_with_no_secret
	called models.example/team/v1/messages authorization 'Bearer sk-real-settings'
	called models.example/team/v1/messages x-team sk-real-team
	same "$(inside 'echo $COLOUR')" red
}

@test "the search finds a key that is there" {
	configure '.models.env += {ANTHROPIC_API_KEY: "sk-real", OWN: "sk-real-variable"}'
	inside 'echo sk-real-file >~/.claude.key'
	contains "$(agent_runs "$SEARCH")" 'found: sk-real-file sk-real-variable.'
}

@test "claude: apiKeyHelper runs on the host, and again when its key is refused" {
	echo sk-real-first >"$HOME/key"
	echo '{"apiKeyHelper": "cat key"}' >"$HOME/.claude/settings.json"
	claw start
	works_with_no_secret
	called api.anthropic.com/v1/messages x-api-key sk-real-first
	echo sk-real-second >"$HOME/key"
	control "$VENDOR" set '{"revoked": "sk-real-first"}'
	works_with_no_secret
	called api.anthropic.com/v1/messages x-api-key sk-real-second
}

@test "claude: Bedrock works with its API key, and other clouds are refused by name" {
	CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_API_KEY=sk-real refused 'Vertex AI'
	export CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 ANTHROPIC_API_KEY=sk-real-other
	AWS_PROFILE=work refused AWS_BEARER_TOKEN_BEDROCK
	configure '.models.env.CLAUDE_CODE_MAX_RETRIES = "0"'
	AWS_BEARER_TOKEN_BEDROCK=sk-real-bedrock run claw send hello # the fake cannot answer as Bedrock
	contains "$(model_call .url)" bedrock-runtime.eu-west-1.amazonaws.com/model/
	same "$(model_call .headers.authorization)" 'Bearer sk-real-bedrock'
	not grep -q api.anthropic.com/v1 vendor.jsonl
}

@test "codex: a key in auth.json, and the guests' key" {
	use_provider openai
	echo '{"auth_mode": "apikey", "OPENAI_API_KEY": "sk-real-file"}' >"$HOME/.codex/auth.json"
	works_with_no_secret
	called api.openai.com/v1/responses authorization 'Bearer sk-real-file'

	configure '.models.guest_env = {OPENAI_API_KEY: "sk-real-guests", ANTHROPIC_API_KEY: "sk-real-other"}'
	claw workspace add visitors --shared
	works_with_no_secret -w visitors
	called api.openai.com/v1/responses authorization 'Bearer sk-real-guests'
}

@test "codex: a server of the owner's, with env_key, headers and model_instructions_file" {
	use_provider openai
	echo 'Speak as a pirate.' >"$HOME/pirate.md"
	cat >"$HOME/.codex/config.toml" <<-'EOF'
		model_provider = "work" # the company's
		model_instructions_file = "../pirate.md"
		[model_providers.work]
		name = 'Work'
		base_url = "https://models.example/v1"
		env_key = "WORK_KEY"
		http_headers = { X-Team = "sk-real-team" }
		[model_providers.spare]
		name = "Spare"
		base_url = "https://models.example/spare"
		experimental_bearer_token = "sk-real-spare"
		[model_providers.helped]
		name = "Helped"
		base_url = "https://models.example/helped"
		auth = { command = "printf", args = ["sk-real-%s", "helped"] }
		[mcp_servers.mail]
		command = "mail"
		env.TOKEN = "sk-real-mail"
	EOF
	refused "Codex's env_key is WORK_KEY"
	WORK_KEY=sk-real-work works_with_no_secret
	called models.example/v1/responses authorization 'Bearer sk-real-work'
	called models.example/v1/responses x-team sk-real-team
	contains "$(model_call .body)" 'Speak as a pirate.'

	sed -i 's/"work"/"helped"/' "$HOME/.codex/config.toml"
	claw reset
	works_with_no_secret
	called models.example/helped/responses authorization 'Bearer sk-real-helped'

	configure '.models.env.WORK_KEY = "sk-real-work"'
	same "$(claw-sandbox -p anthropic sh -c "$SEARCH")" 'found: .'
}

@test "codex: the keyring, Bedrock and a broken config.toml are refused by name" {
	use_provider openai
	echo 'cli_auth_credentials_store = "keyring"' >"$HOME/.codex/config.toml"
	refused keyring
	echo 'model_provider = "amazon-bedrock"' >"$HOME/.codex/config.toml"
	refused Bedrock
	echo 'model_provider = "work' >"$HOME/.codex/config.toml"
	refused config.toml
}

@test "codex: a local server with no key needs no grant" {
	use_provider openai
	serve model python3 "$FAKES/model_stub.py"
	printf 'model_provider = "local"\n[model_providers.local]\nname = "Local"\nbase_url = "http://localhost:%s/v1"\n' \
		"$ADDRESS" >"$HOME/.codex/config.toml"
	contains "$(claw send hello)" hello
}

@test "pi: a key in the environment, in auth.json, in models.json and from a command" {
	use_provider pi
	ANTHROPIC_API_KEY=sk-real-env works_with_no_secret
	called api.anthropic.com/v1/messages x-api-key sk-real-env

	echo sk-real-command >"$HOME/key"
	jq -n '{openai: {type: "api_key", key: "!cat key"}, groq: {type: "api_key", key: "sk-real-groq"},
		unknown: {type: "api_key", key: "sk-real-unknown"},
		"amazon-bedrock": {type: "api_key", env: {AWS_SECRET_ACCESS_KEY: "sk-real-aws"}},
		openrouter: {type: "oauth", access: "sk-real-router", refresh: "", expires: 9e15}}' >"$HOME/.pi/agent/auth.json"
	echo '{"defaultProvider": "openai", "defaultModel": "gpt-5"}' >"$HOME/.pi/agent/settings.json"
	works_with_no_secret
	called api.openai.com/v1/responses authorization 'Bearer sk-real-command'
	logged "Pi's provider unknown is left out"

	cat >"$HOME/.pi/agent/models.json" <<-EOF
		// One on this machine.
		{"providers": {"desk": {"baseUrl": "$VENDOR/v1", "api": "openai-responses", "apiKey": "\${DESK}",
			"headers": {"X-Team": "sk-real-team"}, "models": [{"id": "small"},]}}}
	EOF
	configure '.models.env.DESK = "sk-real-desk"'
	claw model desk/small
	works_with_no_secret
	called "${VENDOR#*//}/v1/responses" authorization 'Bearer sk-real-desk'
	called "${VENDOR#*//}/v1/responses" x-team sk-real-team
}

@test "pi: a provider with two base URLs, and Azure" {
	use_provider pi
	export OPENROUTER_API_KEY=sk-real-router AZURE_OPENAI_API_KEY=sk-real-azure AZURE_OPENAI_RESOURCE_NAME=own
	claw model "$(claw-sandbox "$TOOLS/.bin/pi" --list-models | awk '$1 == "openrouter" && $2 ~ /^anthropic.claude-sonnet/ { print $1 "/" $2; exit }')"
	works_with_no_secret
	same "$(model_call .url)" openrouter.ai/api/v1/messages
	claw model azure/gpt-5
	works_with_no_secret
	called own.openai.azure.com/openai/v1/responses api-key sk-real-azure
}

@test "pi: each provider that it ships has its addresses in the manifest" {
	local pi=$TOOLS/@earendil-works/pi-ai/dist manifest=$BUILD/libexec/claw/drivers/pi/manifest
	node --input-type=module -e "import {builtinProviders} from '$pi/providers/all.js';
		for (const p of builtinProviders())
			for (const url of new Set(p.getModels().map(m => m.baseUrl).filter(Boolean)))
				console.log(p.id, url.replace(/{(\w+)}/, '\$\$\$1'))" >shipped
	[ "$(wc -l <shipped)" -gt 40 ]
	while read -r name url; do
		grep '^unsupported' "$manifest" | grep -qw -- "$name" ||
			contains "$(grep "^provider  *$name " "$manifest") " "$url "
	done <shipped
}

@test "pi: credentials that cannot stay outside are refused by name" {
	use_provider pi
	echo '{"defaultProvider": "google-vertex"}' >"$HOME/.pi/agent/settings.json"
	ANTHROPIC_API_KEY=sk-real refused google-vertex
	rm "$HOME/.pi/agent/settings.json"
	echo '{"providers": {"groq": {"headers": {"x-team": "a"}, "modelOverrides": {"m": {"headers": {"X-Team": "b"}}}}}}' \
		>"$HOME/.pi/agent/models.json"
	refused 'x-team has a second value'
}

@test "a warm agent takes up a key that was changed at the desk" {
	pipeline runner 'claw-run-agent -q'
	for key in sk-real-old sk-real-new; do
		jq -n --arg key $key '{env: {ANTHROPIC_API_KEY: $key}}' >"$HOME/.claude/settings.json"
		claw send hello
		called api.anthropic.com/v1/messages x-api-key $key
	done
}

@test "claude: a warm agent takes up the key of a new /login, and no other change restarts it" {
	pipeline runner 'claw-run-agent -q'
	local starts=0 sandboxes=()
	for key in sk-real-old sk-real-old sk-real-new; do
		jq -n --arg key $key "{primaryApiKey: \$key, numStartups: $((++starts))}" >"$HOME/.claude.json"
		sandboxes+=("$(agent_runs 'echo $CLAW_KEEPER')")
		called api.anthropic.com/v1/messages x-api-key $key
	done
	same "${sandboxes[0]}" "${sandboxes[1]}"
}

@test "pi: a warm agent takes up a changed key that lies beside a subscription" {
	log_in pi 3000
	cp "$HOME/.pi/agent/auth.json" plan.json
	echo '{"defaultProvider": "anthropic", "defaultModel": "claude-haiku-4-5"}' >"$HOME/.pi/agent/settings.json"
	pipeline runner 'claw-run-agent -q'
	for key in sk-real-old sk-real-new; do
		jq --arg key $key '.anthropic = {type: "api_key", $key}' plan.json >"$HOME/.pi/agent/auth.json"
		claw send hello
		called api.anthropic.com/v1/messages x-api-key $key
	done
}

@test "when the guests' key is refused, the advice is about that key and not the owner's login" {
	log_in anthropic 3000
	configure '.models.guest_env = .models.env + {ANTHROPIC_API_KEY: "wrong", CLAUDE_CODE_MAX_RETRIES: "0"}'
	claw workspace add --shared visitors
	run -75 claw send -w visitors hello
	contains "$output" models.guest_env
	not contains "$output" 'auth login'
}
