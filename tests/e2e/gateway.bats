# The gateway, as a client in the sandbox meets it.
# shellcheck disable=SC2016,SC2153 # the lines are for the shell inside; serve sets ADDRESS
load lib/common
load lib/sandbox
load lib/vendor

setup() {
	common_setup
	use_bwrap
	start_vendor
	configure '.models.env.ANTHROPIC_API_KEY = "sk-real"'
}

# status PATH [CURL-OPTION...]
status() {
	inside 'path=$1; shift; curl -s -o /dev/null -w "%{http_code}" --path-as-is -H "x-api-key: $ANTHROPIC_API_KEY" \
		"$@" "$ANTHROPIC_BASE_URL$path"' sh "$@"
}

COUNT=/v1/messages/count_tokens

@test "it adds the key for the model's paths alone" {
	same "$(status "$COUNT?beta=true" -d '{}' -H 'Host: other.example' -H 'X-HTTP-Method-Override: DELETE')" 200
	same "$(jq -c '[.url, .headers["x-api-key"], .headers["x-http-method-override"]]' vendor.jsonl)" \
		'["api.anthropic.com/v1/messages/count_tokens","sk-real",null]'
	for path in /v1/files /v1/messages/batches /v1/models/../files /v1/models/%2e%2e%2ffiles '/v1/models/a;b' \
		.example/v1/messages; do
		same "$path $(status "$path" -d '{}')" "$path 404"
	done
	same "$(status /v1/models/mine -X DELETE)" 405
	same "$(wc -l <vendor.jsonl)" 1
}

@test "the key goes in its own header alone, and only once" {
	status $COUNT -d '{}' -H 'X-Api-Key: again' -H 'anthropic-beta: claw-gateway-adds-the-key'
	same "$(grep -o sk-real vendor.jsonl)" sk-real
}

@test "it refuses what it cannot pass on safely, and says why" {
	same "$(status $COUNT -d '{}' -H 'Transfer-Encoding: chunked')" 411
	same "$(status $COUNT -d '{}' -X GET)" 400
	same "$(status $COUNT -H 'Upgrade: websocket')" 426
	same "$(status $COUNT -d '{}' -H 'Content-Length: 99999999999999999999999')" 413
	same "$(status $COUNT -H "Long: $(printf '%070000d' 0)")" 431
	[ ! -s vendor.jsonl ]
	configure '.models.env.ANTHROPIC_BASE_URL = "http://127.0.0.1:1"'
	contains "$(inside 'curl -s -d {} "$ANTHROPIC_BASE_URL/v1/messages"')" 'connection error with http://127.0.0.1:1'
	configure '.models.env.ANTHROPIC_BASE_URL = "https://user:word@models.example"'
	run -78 inside true
	contains "$output" 'has a password'
}

@test "it sends no key to a server whose certificate is not trusted" {
	configure 'del(.models.env.SSL_CERT_FILE)'
	same "$(status $COUNT -d '{}')" 200
	configure 'del(.models.env.NODE_EXTRA_CA_CERTS)'
	same "$(status $COUNT -d '{}')" 502
}

@test "it streams an answer as it comes" {
	jq -n '{model: "m", stream: true, messages: [{role: "user", content: "stub:slow 6000"}]}' >request
	contains "$(inside 'curl -sN -H "x-api-key: x" -d @- "$ANTHROPIC_BASE_URL/v1/messages" | grep -m 1 text_delta' <request)" w0
}

@test "it carries large bodies, many at once, and several on one connection" {
	jq -n '{text: ("x" * 3000000)}' >request
	same "$(inside 'cat >body; curl -s -Z --parallel-max 20 --parallel-immediate -H "x-api-key: x" -d @body \
		-o /dev/null -w "%{http_code}\n" "$ANTHROPIC_BASE_URL$1?[1-30]" | grep -c 200' sh $COUNT <request)" 30
	same "$(jq '.body | length' vendor.jsonl | sort -u)" "$(tr -d '\n' <request | wc -c)"
}

@test "it runs only from the first request until the sandbox ends" {
	stay
	not pgrep -fx "$BUILD/libexec/claw/gateway" -P "${PID[stay]}"
	tell 'curl -so /dev/null "$ANTHROPIC_BASE_URL/"'
	gateway=$(pgrep -fx "$BUILD/libexec/claw/gateway" -P "${PID[stay]}")
	not grep -qa sk-real "/proc/$gateway/environ" "/proc/$gateway/cmdline"
	kill -KILL "${PID[stay]}"
	eventually gone "$gateway"
}

@test "on the host's network its address cannot be guessed, and a second sandbox leaves it in place" {
	configure '.sandbox.network = "host" | .models.provider = "pi"'
	stay
	address=$(jq -r .providers.anthropic.baseUrl "$PRIVATE/.pi/agent/models.json")
	inside true
	same "$(jq -r .providers.anthropic.baseUrl "$PRIVATE/.pi/agent/models.json")" "$address"
	curl -fs -H 'x-api-key: x' -d '{}' "$address$COUNT"
	run -22 curl -fs -H 'x-api-key: x' -d '{}' "$(sed -E 's|/[0-9a-f]{32}||' <<<"$address")$COUNT"
}

@test "a key's command that an agent could change is refused by name" {
	configure 'del(.models.env.ANTHROPIC_API_KEY)'
	script "$HOME/tools/print-key" '#!/bin/sh' 'echo sk-real'
	ln -s tools/print-key "$HOME/link"
	ln -s /bin/echo "$HOME/tools/leads-out"
	claw workspace add other
	claw-sandbox -w other true
	echo '{"apiKeyHelper": "sh ~/tools/print-key"}' >"$HOME/.claude/settings.json"
	same "$(status $COUNT -d '{}' -H 'x-api-key: x')" 200
	claw mount -w other add "$HOME/tools" --rw --allow
	for line in 'sh ~/tools/print-key' '"$HOME"/tools/print-key|cat' ./link 'tools/leads-out key' print-key \
		"$WORKSPACE/print-key"; do
		jq -n --arg line "$line" '{apiKeyHelper: $line}' >"$HOME/.claude/settings.json"
		PATH=$PATH:$HOME/tools run -78 inside true
		contains "$output" 'which an agent can change'
	done
}

@test "its errors do not quote the owner's proxy" {
	configure '.models.env.HTTPS_PROXY = "http://me:word@private-proxy.invalid:3128"'
	run inside 'curl -s -d {} "$ANTHROPIC_BASE_URL/v1/messages"'
	contains "$output" 'connection error'
	not contains "$output" private-proxy
}

@test "secrets in the agent's own settings stay out, unless a named MCP server uses them" {
	jq -n '{env: {GITHUB_TOKEN: "desk", NPM_TOKEN: "desk", SEARCH_KEY: "search", MAX_THINKING_TOKENS: "9"}}' \
		>"$HOME/.claude/settings.json"
	echo '{"mcpServers": {"search": {"command": "true", "env": {"KEY": "${SEARCH_KEY}"}}}}' >"$HOME/.claude.json"
	configure '.models.env.NPM_TOKEN = "given" | .models.anthropic.mcp_servers = ["search"]'
	same "$(inside 'echo "$GITHUB_TOKEN,$NPM_TOKEN,$SEARCH_KEY,$MAX_THINKING_TOKENS"')" ,given,search,9
	use_provider openai
	printf '[shell_environment_policy.set]\nGITHUB_TOKEN = "from-desk"\n' >"$HOME/.codex/config.toml"
	inside '! { env; cat ~/.codex/config.toml; } | grep from-desk'
}

@test "it masks a key that the server quotes" {
	serve quoting python3 "$FAKES/quoting.py"
	configure --arg url "$ADDRESS" '.models.env += {ANTHROPIC_BASE_URL: $url, ANTHROPIC_API_KEY: "sk-real-01234567"}'
	same "$(inside 'curl -s --compressed -H "x-api-key: x" "$ANTHROPIC_BASE_URL/v1/models"')" \
		'Key **************** is over its limits'
}

@test "a password in a model's address is refused when there is no key too" {
	configure 'del(.models.env.ANTHROPIC_API_KEY) | .models.env.ANTHROPIC_BASE_URL = "https://me:word@models.example"'
	run -78 inside true
	contains "$output" 'has a password'
}
