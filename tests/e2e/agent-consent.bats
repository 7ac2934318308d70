# What claw tells a real agent in the owner's name, and which of its tools are off.
load lib/common
load lib/telegram
load lib/agents
load lib/driver

setup() {
	common_setup
	configure 'del(.sandbox, .approvals)'
	WORKSPACE=$CLAW_HOME/workspaces/main
	mkdir -p "$WORKSPACE"
	"use_${BATS_TEST_DESCRIPTION%%:*}"
}

use_mcp_server() {
	cp "$FAKES/mcp_server.py" "$WORKSPACE"
	if [ -d "$HOME/.codex" ]; then
		printf '[mcp_servers.fake]\ncommand = "python3"\nargs = ["mcp_server.py"]\nrequired = true\n' \
			>>"$HOME/.codex/config.toml"
		configure '.models.openai.mcp_servers = ["fake"]'
	else
		configure '.models.anthropic.args = ["--mcp-config",
			({mcpServers: {fake: {command: "python3", args: ["mcp_server.py"]}}} | tojson)]'
	fi
}

plan_file() {
	model_request | grep -oE '/[^ "]*/plans/[a-z-]*\.md' | head -n 1
}

@test "claude: a plan goes to the chat, and nothing is done until the owner allows it" {
	start_telegram
	claw start
	say 'stub:tool EnterPlanMode {}'
	hear 'Entered plan mode'
	say "stub:tool Write {\"file_path\": \"$(plan_file)\", \"content\": \"Pick the plums.\"}"
	hear 'File created'
	say 'stub:tool ExitPlanMode {}'
	contains "$(asked 'this plan|has approved')" $'this plan?\n\nPick the plums.'
	say no
	hear 'tool said: The user said no'
	say "stub:tool Write {\"file_path\": \"$WORKSPACE/early\", \"content\": \"x\"}"
	asked 'Allow this'
	say no
	hear 'tool said: The user said no' 2
	not test -e "$WORKSPACE/early"
	not grep -q 'has approved your plan' model.jsonl
	say 'stub:tool ExitPlanMode {}'
	asked 'this plan' 2
	say yes
	hear 'has approved your plan'
	say 'stub:run touch later'
	eventually test -e "$WORKSPACE/later"
}

@test "claude: silence is not passed on as the user's word" {
	start_driver
	turn 'stub:tool EnterPlanMode {}'
	prompt 'stub:tool ExitPlanMode {}'
	next 'question|done'
	contains "$(field .text)" 'It has written none'
	answer
	answered
	contains "$ANSWER" 'No answer came from the user'
}

@test "claude: a rule that says to ask is obeyed" {
	mkdir "$WORKSPACE/.claude"
	echo '{"permissions": {"ask": ["Bash(touch:*)"]}}' >"$WORKSPACE/.claude/settings.json"
	start_driver
	turn 'stub:run mkdir free; (mkdir too)'
	for command in 'touch a' 'mkdir d; touch b' 'echo x | cat && touch c' '(touch e)'; do
		prompt "stub:run $command"
		next 'question|done'
		contains "$(field .text)" "Bash: $command"
		answer
		answered
	done
	prompt 'stub:run mkdir later' '{approvals: "ask"}'
	next 'question|done'
	contains "$(field .text)" 'Bash: mkdir later'
}

@test "claude: the owner's own --settings hold" {
	configure '.models.anthropic.args = ["--settings", ({permissions: {deny: ["Bash(mkdir:*)"]}} | tojson)]'
	start_driver
	turn 'stub:run mkdir denied'
	contains "$ANSWER" 'has been denied'
}

@test "claude: a command in plan mode goes to the owner" {
	start_driver
	turn 'stub:tool EnterPlanMode {}'
	prompt 'stub:run mkdir early'
	next 'question|done|failed'
	contains "$(field .text)" 'Bash: mkdir early'
}

@test "claude: the failure of work between turns is told" {
	start_driver
	turn 'stub:tool Bash {"command":"until test -e go; do sleep 0.1; done","run_in_background":true}'
	kill "${PID[model]}"
	touch "$WORKSPACE/go"
	answered
	same "$(field .unprompted)" true
	contains "$ANSWER" 'failed in work that it began by itself'
}

@test "pi: a question between turns reaches the user" {
	cat >"$WORKSPACE/late.js" <<-'EOF'
		import { existsSync } from "node:fs";
		const later = (work) => void setTimeout(() => (existsSync("go") ? work() : later(work)), 50);
		export default (pi) => pi.registerCommand("late", { handler: async (_, context) =>
		  later(async () => pi.sendUserMessage(await context.ui.select("Which?", ["tea"]))) });
	EOF
	configure --arg file "$WORKSPACE/late.js" '.models.pi.args = ["-e", $file]'
	start_driver
	turn /late '{command: true}'
	touch "$WORKSPACE/go"
	next question
	answer '{choice: 0}'
	answered
	same "$ANSWER" 'echo: tea'
}

@test "claude: it has no reminders that would die with it, and keeps the owner's own limits" {
	configure '.models.anthropic.args = ["--disallowedTools", "WebSearch"]'
	start_driver
	turn hello
	same "$(model_request | grep -oE '"ScheduleWakeup"|nCronCreate|nWebSearch')" ''
	turn 'stub:tool CronCreate {"cron": "0 9 * * *", "prompt": "tea"}'
	contains "$ANSWER" 'No such tool'
}

@test "claude: a tool gets its arguments unchanged" {
	use_mcp_server
	start_driver
	turn 'stub:tool mcp__fake__echo {"at": 1798840800000000, "text": "a\u0000b"}'
	contains "$ANSWER" '{"at": 1798840800000000, "text": "a\u0000b"}'
}

@test "codex: a request shows a tool's arguments, and the tool gets them unchanged" {
	use_mcp_server
	start_driver
	prompt 'stub:tool mcp__fake__echo {"at": 1798840800000000, "to": "ann"}' '{approvals: "ask"}'
	next 'question|done'
	contains "$(field .text)" '"to":"ann"'
	answer '{choice: 0}'
	answered
	contains "${ANSWER//\\/}" '"at": 1798840800000000,'
}

@test "codex: a request shows where the command will run" {
	start_driver
	prompt 'stub:tool exec_command {"cmd": "touch x", "workdir": "/tmp"}' '{approvals: "ask"}'
	next question
	grep -x 'cwd: /tmp' <<<"$(field .text)"
}

declines_a_form() {
	use_mcp_server
	start_driver
	prompt 'stub:tool mcp__fake__form {}' '{approvals: "ask"}'
	next question
	answer '{choice: 0}'
	answered
	contains "$ANSWER" 'was told no'
	contains "$ANSWER" 'Which account?'
	answered
	not contains "$ANSWER" accept
}

@test "claude: a form is declined, and the chat is told" { declines_a_form; }
@test "codex: a form is declined, and the chat is told" { declines_a_form; }

@test "pi: a long request is shown whole" {
	start_telegram
	configure '.approvals = "ask"'
	claw start
	spawn send /dev/null send.out claw send "stub:run : $(printf 'word %.0s' {1..3000}); touch the-end"
	asked 'touch the-end' >/dev/null
	say yes
	eventually test -e "$WORKSPACE/the-end"
}

@test "pi: a turn that fails keeps what the agent had said" {
	start_telegram
	claw start
	control "$MODEL" hold
	say 'stub:slow 3'
	eventually grep -q stub:slow model.jsonl
	say '/steer stub:error 400'
	hear 'The agent has it'
	control "$MODEL" release
	contains "$(hear 'The agent failed')" 'w1 w2'
}

# The proxy is the model stub, which opens no tunnel. So the log shows only that it tried.
@test "claude: the account's connectors are off until the owner turns them on" {
	mkdir "$HOME/.claude"
	jq -n '{claudeAiOauth: {accessToken: "sk-ant-oat01-dummy", refreshToken: "dummy", expiresAt: 4e12,
		scopes: ["user:inference", "user:profile", "user:mcp_servers"], subscriptionType: "max"}}' \
		>"$HOME/.claude/.credentials.json"
	configure --arg proxy "$MODEL" 'del(.models.env.ANTHROPIC_API_KEY) |
		.models.env += {HTTPS_PROXY: $proxy, NO_PROXY: "127.0.0.1"} |
		.models.anthropic.args = ["--debug-file", "debug.log"]'
	claw send hello
	not grep -F 'claudeai-mcp] Fetching' "$WORKSPACE/debug.log"
	claw config set models.connectors on
	claw send hello
	grep -F 'claudeai-mcp] Fetching' "$WORKSPACE/debug.log"
}

@test "codex: the account's connectors are off until the owner turns them on" {
	local claims token
	claims='{"exp": 4000000000, "https://api.openai.com/auth": {"chatgpt_account_id": "a", "chatgpt_plan_type": "plus"}}'
	token=e30.$(printf %s "$claims" | base64 | tr -d '=\n' | tr +/ -_).x
	jq -n --arg token "$token" '{auth_mode: "chatgpt", last_refresh: (now | todate),
		tokens: {id_token: $token, access_token: $token, refresh_token: "", account_id: "a"}}' >"$HOME/.codex/auth.json"
	sed -i.old "1i\\
chatgpt_base_url = \"$MODEL/backend-api\"" "$HOME/.codex/config.toml"
	claw send hello
	not grep -F /ps/mcp model.jsonl
	claw config set models.connectors on
	claw send hello
	grep -qF /ps/mcp model.jsonl
}
