# What a sandbox gets of Gemini CLI's and Qwen Code's keys. The programs themselves are not needed.
# shellcheck disable=SC2016 # lines for the shell inside
load lib/common
load lib/sandbox
load lib/vendor

setup() {
	common_setup
	use_bwrap
	start_vendor
}

@test "gemini: its key stays outside, and it is told to read claw's instructions" {
	mkdir "$HOME/.gemini"
	echo '{"context": {"fileName": "OWN.md"}, "tools": {"sandbox": "docker"}}' >"$HOME/.gemini/settings.json"
	export GEMINI_API_KEY=sk-real GOOGLE_GEMINI_BASE_URL=https://models.example
	same "$(claw-sandbox -p gemini sh -c "$SEARCH"'
		curl -so /dev/null -H "X-Goog-Api-Key: $GEMINI_API_KEY" "$GOOGLE_GEMINI_BASE_URL/v1beta/models/a:b"')" 'found: .'
	same "$(jq -r '.headers["x-goog-api-key"]' vendor.jsonl)" sk-real
	same "$(jq -c . "$PRIVATE/.gemini/settings.json")" '{"context":{"fileName":["OWN.md","AGENTS.md"]},"tools":{}}'
}

@test "qwen: the keys in its settings stay outside, and each goes to its own server" {
	mkdir "$HOME/.qwen"
	echo '{"env": {"PLAN": "sk-real-plan"}, "model": {"name": "m", "baseUrl": "https://models.example/plan"},
		"security": {"auth": {"apiKey": "sk-real-old", "baseUrl": "https://models.example/old"}},
		"modelProviders": {"openai": [{"id": "m", "envKey": "PLAN", "baseUrl": "https://models.example/plan"}]}}' \
		>"$HOME/.qwen/settings.json"
	same "$(claw-sandbox -p qwen sh -c "$SEARCH"'
		call() { curl -so /dev/null -H "Authorization: Bearer $1" "$2/chat/completions"; }
		call "$PLAN" "$(jq -r .model.baseUrl ~/.qwen/settings.json)"
		call "$OPENAI_API_KEY" "$OPENAI_BASE_URL"')" 'found: .'
	same "$(jq -r '"\(.url) \(.headers.authorization)"' vendor.jsonl | paste -sd ' ')" \
		'models.example/plan/chat/completions Bearer sk-real-plan models.example/old/chat/completions Bearer sk-real-old'
}

@test "gemini: the key for Vertex AI stays outside too, and Vertex AI is refused by name" {
	configure '.models.env.GOOGLE_API_KEY = "sk-real-google"'
	for provider in gemini anthropic; do
		same "$(claw-sandbox -p $provider sh -c "$SEARCH")" 'found: .'
	done
	GOOGLE_GENAI_USE_VERTEXAI=True run -78 claw-sandbox -p gemini true
	contains "$output" 'on Vertex AI'
}
