# The real agents at their vendors' real addresses, which the owner's proxy leads to a fake.
# shellcheck disable=SC2016,SC2034 # lines for jq and the shell inside; variables for the tests

VENDOR_HOSTS='api.anthropic.com platform.claude.com api.openai.com auth.openai.com chatgpt.com
	models.example openrouter.ai api.groq.com bedrock-runtime.eu-west-1.amazonaws.com own.openai.azure.com'

start_vendor() {
	local key=(-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes) names
	# shellcheck disable=SC2086
	names=$(printf 'DNS:%s,' $VENDOR_HOSTS)
	openssl req "${key[@]}" -subj /CN=authority -keyout ca.key -out "$HOME/ca.pem" 2>/dev/null
	openssl req "${key[@]}" -subj /CN=vendor -CA "$HOME/ca.pem" -CAkey ca.key -keyout - \
		-addext basicConstraints=CA:FALSE -addext "subjectAltName=${names%,}" >vendor.pem 2>/dev/null
	serve vendor python3 "$FAKES/vendor.py" vendor.pem vendor.jsonl
	VENDOR=$ADDRESS
	mkdir -p "$HOME"/{.claude,.codex,.pi/agent}
	configure --arg proxy "$VENDOR" --arg ca "$HOME/ca.pem" --arg bin "$TOOLS/.bin" '.models += {
		anthropic: {path: "\($bin)/claude"}, openai: {path: "\($bin)/codex"}, pi: {path: "\($bin)/pi"}} |
		.models.env = {HTTPS_PROXY: $proxy, SSL_CERT_FILE: $ca, NODE_EXTRA_CA_CERTS: $ca,
			CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", PI_OFFLINE: "1"}'
}

use_provider() {
	configure --arg provider "$1" '.models.provider = $provider'
}

# log_in PROVIDER SECONDS [GENERATION]: with the vendor's tokens, which expire after that long.
log_in() {
	local n=${3:-0} jwt expires=$((($(date +%s) + $2) * 1000))
	jwt=$(python3 -c "import vendor; print(vendor.jwt('ACCESS$n', $2))")
	use_provider "$1"
	case $1 in
	anthropic)
		jq -n "{claudeAiOauth: {accessToken: \"sk-ant-oat01-ACCESS$n\", refreshToken: \"REFRESH$n\", expiresAt: $expires,
			scopes: [\"user:inference\", \"user:profile\"], subscriptionType: \"max\"}}" >"$HOME/.claude/.credentials.json"
		;;
	openai)
		jq -n --arg jwt "$jwt" --arg refresh "REFRESH$n" '{auth_mode: "chatgpt", OPENAI_API_KEY: null, last_refresh: (now | todate),
			tokens: {id_token: $jwt, access_token: $jwt, refresh_token: $refresh, account_id: "a"}}' >"$HOME/.codex/auth.json"
		;;
	pi)
		jq -n --arg jwt "$jwt" "{\"openai-codex\": {type: \"oauth\", access: \$jwt, refresh: \"REFRESH$n\",
			expires: $expires, accountId: \"a\"}}" >"$HOME/.pi/agent/auth.json"
		;;
	esac
}

# The last request for a model, through a jq filter.
model_call() {
	jq -rcs "map(select(.url | test(\"messages$|responses$|completions$|invoke\")) | select(.status != 426)) | last | $1" vendor.jsonl
}

# The status of each refresh so far.
refreshes() {
	jq -r 'select(.url | endswith("oauth/token")).status' vendor.jsonl | paste -sd ' '
}

# For the agent to run. It lists each key and refresh token that can be found from inside.
SEARCH='echo found: $({ env; cat /proc/*/environ /proc/*/cmdline; env grep -rah . ~; } 2>/dev/null | env grep -aoE "sk-rea[l][a-z-]*|REFRES[H][0-9]" | sort -u).'

# agent_runs LINE [OPTION...]: prints the answer. The stub cannot tell Pi's shell tool from Codex's.
agent_runs() {
	if [ "$(claw config get models.provider)" = pi ]; then
		claw send "${@:2}" "stub:tool bash $(jq -cn --arg command "$1" '{$command}')"
	else
		claw send "${@:2}" "stub:run $1"
	fi
}

# The agent answers through the vendor, and finds no secret.
works_with_no_secret() {
	same "$(agent_runs "$SEARCH" "$@" | grep -o 'found:[^$]*\.')" 'found: .'
}
