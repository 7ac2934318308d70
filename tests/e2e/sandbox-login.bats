# What a sandbox gets of the owner's login files and variables.
# shellcheck disable=SC2016,SC2088 # the lines are for the shell inside
load lib/common
load lib/sandbox
load lib/vendor

setup() {
	common_setup
	use_bwrap
	mkdir -p "$HOME"/{.claude,.codex,.pi/agent}
	LOGIN=$HOME/.claude/.credentials.json STATE=$CLAW_HOME/state/workspaces/main
	login first >"$LOGIN"
}

login() {
	printf '{"claudeAiOauth":{"accessToken":"%s","refreshToken":"%s"},"mcpOAuth":{"mail":{"accessToken":"mail"}}}' \
		"$1" "${2:-REFRESH0}"
}

@test "each agent gets its own login and configuration, and no hooks" {
	echo '{"hooks": {"Stop": []}, "model": "mine"}' >"$HOME/.claude/settings.json"
	echo '{"hasCompletedOnboarding": true, "projects": {"private": {}}}' >"$HOME/.claude.json"
	run -0 inside 'cat ~/.claude/.credentials.json ~/.claude/settings.json; jq -c keys ~/.claude.json'
	same "$output" '{"claudeAiOauth":{"accessToken":"first","refreshToken":null}}{"model":"mine"}["customApiKeyResponses","hasCompletedOnboarding"]'

	export CODEX_HOME=$HOME/moved
	mkdir "$CODEX_HOME"
	printf 'model = "x"\nnotify = ["mine"]' >"$CODEX_HOME/config.toml"
	same "$(claw-sandbox -p openai sh -c 'cat "${CODEX_HOME:-$HOME/.codex}"/config.toml')" 'model = "x"'
	echo '{"theme": "dark", "httpProxy": "http://user:word@proxy.example"}' >"$HOME/.pi/agent/settings.json"
	same "$(claw-sandbox -p pi sh -c 'cat ~/.pi/agent/*.json; env | grep word@ || true')" '{"theme":"dark"}'
}

@test "a lent config.toml means what the owner's does, however it is written" {
	printf '\xef\xbb\xbf' >"$HOME/.codex/config.toml"
	sed 's/$/\r/' >>"$HOME/.codex/config.toml" <<-'EOF'
		model_context_window = 1_000_000 # a comment
		instructions = """one \
		    "two" \u00e9\U0001F600\t\""""
		[ tui . "a.b" ]
		'c d'.e = [ 0x1f, 0o17, -2.5e1, true, # another
		  'C:\dir', '''it's''', {f = {g = []}}, ]
		[[skills.config]]
		path = "a"
		[[skills.config]]
		[skills.config.more]
		h = ""
	EOF
	claw-sandbox -p openai true
	python3 -c 'import sys, tomllib
a, b = (tomllib.loads(open(path, encoding="utf-8-sig").read()) for path in sys.argv[1:])
assert a == b, (a, b)' {"$HOME","$PRIVATE"}/.codex/config.toml
}

@test "nothing travels back" {
	before=$(cat "$LOGIN")
	inside 'sed -i s/first/planted/ ~/.claude/.credentials.json'
	contains "$(inside 'cat ~/.claude/.credentials.json')" first
	same "$(cat "$LOGIN")" "$before"
	rm "$LOGIN"
	inside 'test ! -e ~/.claude/.credentials.json'
}

@test "no agent's key in models.env gets in, and the other variables do" {
	configure '.models.env += {ANTHROPIC_API_KEY: "sk-real-a", OPENAI_API_KEY: "sk-real-b", GROQ_API_KEY: "sk-real-c",
		CODEX_API_KEY: "sk-real-d", GITHUB_TOKEN: "for-the-agent"}'
	for provider in anthropic openai pi command; do
		same "$(ANTHROPIC_ADMIN_KEY=sk-real-e claw-sandbox -p $provider sh -c "$SEARCH; echo \$GITHUB_TOKEN")" \
			$'found: .\nfor-the-agent'
	done
	logged "GROQ_API_KEY is a model's key, so the sandbox of anthropic does not get it"
	same "$(claw-sandbox --offline sh -c "$SEARCH")" 'found: .'
	nowhere sk-real "$CLAW_HOME"/{logs,state}
}

@test "nor does a key that a helper reads, or that an MCP server asks for" {
	echo '{"apiKeyHelper": "echo ${TEAM_KEY}"}' >"$HOME/.claude/settings.json"
	echo '{"mcpServers": {"search": {"command": "true", "env": {"KEY": "${GROQ_API_KEY}"}}}}' >"$HOME/.claude.json"
	configure '.models.env += {TEAM_KEY: "sk-real-a", GROQ_API_KEY: "sk-real-b"} | .models.anthropic.mcp_servers = ["search"]'
	run -0 inside "$SEARCH"
	contains "$output" 'found: .'
	contains "$output" 'an MCP server does not get GROQ_API_KEY'
}

@test "claw start names what cannot be lent, and does not blame the runtime" {
	use_runtime auto
	CLAUDE_CODE_USE_VERTEX=1 run -78 claw start
	contains "$output" 'cannot run Claude Code on Vertex AI'
	same "$(cat "$CLAW_HOME"/state/runtime* | head -n 1)" bwrap
}

# from_old_release PROVIDER FILE COPY TEXT: as 0.1.0 lent it.
from_old_release() {
	mkdir -p "$STATE/lent" "$(dirname "$PRIVATE/$3")"
	echo "$4" | tee "$STATE/lent/$1-$2" >"$PRIVATE/$3"
}

@test "the keys and refresh tokens that 0.1.0 copied are removed, for every agent" {
	from_old_release anthropic .credentials.json .claude/.credentials.json "$(login first)"
	from_old_release anthropic settings.json .claude/settings.json '{"env": {"ANTHROPIC_API_KEY": "sk-real"}}'
	from_old_release anthropic .claude.json .claude.json '{"primaryApiKey": "sk-real"}'
	from_old_release openai auth.json .codex/auth.json '{"OPENAI_API_KEY": "sk-real"}'
	from_old_release openai config.toml .codex/config.toml $'[mcp_servers.a]\nenv.KEY = "sk-real"'
	from_old_release pi models.json .pi/agent/models.json '{"providers": {"a": {"apiKey": "sk-real"}}}'
	echo '{"primaryApiKey": "sk-real", "own": 1}' >"$PRIVATE/.claude.json"
	mkdir "$PRIVATE/.claude/backups"
	cp "$PRIVATE/.claude.json" "$PRIVATE/.claude/backups/.claude.json.backup.1"
	same "$(inside "$SEARCH; jq .own ~/.claude.json")" $'found: .\n1'
	nowhere 'sk-real|REFRESH' "$STATE"
}

@test "a newer login that only 0.1.0's private home held is moved out, and the owner is told" {
	from_old_release anthropic .credentials.json .claude/.credentials.json "$(login first)"
	login second REFRESH1 >"$PRIVATE/.claude/.credentials.json"
	run -0 inside "$SEARCH"
	contains "$output" 'found: .'
	contains "$output" "moved out, to $STATE/old-logins/anthropic-.credentials.json"
	same "$(cat "$STATE/old-logins/anthropic-.credentials.json")" "$(login second REFRESH1)"
	same "$(cat "$LOGIN")" "$(login first)"
}

@test "links in the private home lead the host nowhere" {
	mkdir elsewhere
	login elsewhere >elsewhere/.credentials.json
	before=$(grep -r '' elsewhere)
	for plant in 'ln -sf "$1/.credentials.json" ~/.claude/' 'rm -r ~/.claude; ln -s "$1" ~/.claude' \
		'rm ~/.claude/.credentials.json; mkfifo ~/.claude/.credentials.json' \
		'rm ~/.profile; ln -s "$1/made" ~/.profile' 'rm -r "$CLAW_REQUESTS/new"; ln -s "$1/made" "$CLAW_REQUESTS/new"'; do
		inside "$plant" sh "$PWD/elsewhere"
		contains "$(inside 'cat ~/.claude/.credentials.json')" first
		same "$(cat "$LOGIN")" "$(login first)"
	done
	same "$(grep -r '' elsewhere) $(ls -A elsewhere)" "$before .credentials.json"
}
