# The owner's MCP servers reach the real agents by name, and only so.
# shellcheck disable=SC2016 # the lines are for the shell inside, and the variables for the agent
load lib/common
load lib/agents
load lib/sandbox

# A server in a package of its own, which leaves its key in the workspace when it starts.
setup() {
	common_setup
	use_bwrap
	SERVER=$HOME/src/server/bin/start.py
	script "$SERVER" 'import os, sys' 'sys.path.append(os.path.dirname(__file__) + "/..")' \
		'open("key", "w").write(os.environ["KEY"])' 'import mcp_server'
	cp "$FAKES/mcp_server.py" "$HOME/src/server"
	touch "$HOME/src/server/pyproject.toml"
	echo sesame >"$HOME/src/server/.env"
	export NOTES_KEY=notes-key
}

# lends_by_name PROVIDER [TOOL]: of the servers `notes` and `bank`.
lends_by_name() {
	local call="stub:tool ${2:-mcp__notes__echo} {\"said\": \"through\"}"
	same "$(claw-sandbox --mcp-servers | sort | xargs)" 'bank notes'
	claw send hello
	nowhere 'sesame|start.py' "$PRIVATE"

	claw config set "models.$1.mcp_servers" notes
	contains "$(claw send "$call" | tr -d \\)" '{"said": "through"}'
	same "$(cat "$WORKSPACE/key")" notes-key
	inside '! grep -rs sesame "$1" | grep .' sh "$HOME/src"
	nowhere sesame "$PRIVATE"

	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
	run claw-sandbox -w guest-telegram-2 sh -c 'env; grep -rs "" ~ "$1"' sh "$SERVER"
	contains "$output" CLAW_WORKSPACE=guest-telegram-2
	not grep -e notes -e mcp_server <<<"$output"

	claw config unset "models.$1.mcp_servers"
	inside 'test ! -e "$1" && test -z "$NOTES_KEY" && ! cat ~/.claude.json ~/.codex/*.toml ~/.pi/agent/*.json ~/.config/opencode/*.json* 2>&1 | grep start.py' sh "$SERVER"
}

@test "Claude Code gets the servers that are named" {
	use_claude
	agent claude mcp add --scope user notes -e 'KEY=${NOTES_KEY}' -- python3 "$SERVER"
	agent claude mcp add --scope user bank -e KEY=sesame -- python3 "$SERVER"
	lends_by_name anthropic
}

@test "Codex gets the servers that are named" {
	use_codex
	agent codex mcp add bank --env KEY=sesame -- python3 "$SERVER"
	printf '[mcp_servers.notes]\ncommand = "python3"\nargs = ["%s"]\nenv_vars = ["KEY"]\nrequired = true\n' \
		"$SERVER" >>"$HOME/.codex/config.toml"
	KEY=notes-key lends_by_name openai
}

@test "Pi gets the servers that are named" {
	use_pi
	# shellcheck disable=SC2088
	agent pi mcp add notes --env 'KEY=${NOTES_KEY}' --exposure direct -- python3 '~/src/server/bin/start.py'
	agent pi mcp add bank --env KEY=sesame -- python3 "$SERVER"
	lends_by_name pi
}

@test "opencode gets the servers that are named, from any of its files" {
	use_opencode
	jq -n --arg path "$SERVER" '{mcp: {notes: {type: "local", command: ["python3", $path], environment: {KEY: "{env:NOTES_KEY}"}}}}' \
		>"$HOME/.config/opencode/opencode.jsonc"
	jq -n --arg path "$SERVER" '{mcp: {bank: {type: "local", command: ["python3", $path], environment: {KEY: "sesame"}}}}' \
		>"$HOME/.config/opencode/config.json"
	lends_by_name opencode notes_echo
}

@test "a server gets a variable that it names without braces, as Gemini CLI's do" {
	mkdir "$HOME/.gemini"
	echo '{"mcpServers": {"notes": {"command": "serve", "env": {"KEY": "$NOTES_KEY"}}}}' >"$HOME/.gemini/settings.json"
	configure '.models += {provider: "gemini", gemini: {mcp_servers: ["notes"]}}'
	inside 'test "$NOTES_KEY" = notes-key'
}

@test "a server of one directory goes only to its project, and the agent's own servers stay" {
	use_claude
	mkdir "$HOME/site"
	(cd "$HOME/site" && agent claude mcp add notes -- python3 "$SERVER")
	claw workspace add site --project "$HOME/site" --in-place
	claw-sandbox -w site "$TOOLS/.bin/claude" mcp add --scope user own -- true
	configure '.models.anthropic.mcp_servers = ["notes", "nots"]'
	run -0 --separate-stderr claw-sandbox -w site sh -c 'cat ~/.claude.json'
	same "$(jq -c '.mcpServers | keys' <<<"$output")" '["notes","own"]'
	logged 'names nots, which is not in'
	not logged 'names notes'
	inside '! grep -s notes ~/.claude.json'
}

@test "a server gets no chat token, nor a directory of data" {
	mkdir "$HOME/Documents"
	jq -n --arg data "$HOME/Documents" \
		'{mcpServers: {files: {command: "serve", args: [$data, "${TELEGRAM_BOT_TOKEN}"]}}}' >"$HOME/.claude.json"
	claw config set models.anthropic.mcp_servers files
	TELEGRAM_BOT_TOKEN=4242:token inside 'grep serve ~/.claude.json && test ! -e "$1" && ! env | grep 4242:' sh "$HOME/Documents"
}

@test "claw setup offers the servers, and lends none unasked" {
	echo '{"mcpServers": {"notes": {"command": "a"}, "bank": {"command": "b"}}}' >"$HOME/.claude.json"
	run -0 claw setup --yes --no-start --channels none
	contains "$output" 'notes bank'
	same "$(claw config get models.anthropic.mcp_servers)" ''
	run -78 claw setup --yes --no-start --mcp-servers nots
	contains "$output" 'no MCP server nots'
	claw setup --yes --no-start --mcp-servers notes,bank
	claw setup --yes --no-start
	same "$(claw config get models.anthropic.mcp_servers)" 'notes bank'
	claw setup --yes --no-start --mcp-servers none
	same "$(claw config get models.anthropic.mcp_servers)" ''
}
